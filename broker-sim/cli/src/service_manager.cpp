#include "serve.hpp"

#include <api/descriptor.hpp>
#include <api/text.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <system_error>

#include <sys/socket.h>
#include <sys/un.h>

namespace orchard::cli {
namespace {

/// Returns the cause of a failure, or an empty string.
std::string sendDatagram(std::string_view name, std::string_view text) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if ((!name.starts_with('/') && !name.starts_with('@')) || name.size() >= sizeof address.sun_path) {
        return fmt::format("it must start with / or @, and have at most {} bytes", sizeof address.sun_path - 1);
    }
    name.copy(address.sun_path, name.size());
    if (name.starts_with('@')) {
        address.sun_path[0] = '\0';
    }
    const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size());
    const api::Descriptor socket{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    // The send waits for a service manager that is busy, but not for ever.
    const timeval timeout{.tv_sec = 5};
    const bool isSent = socket && setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
                        sendto(socket.get(), text.data(), text.size(), MSG_NOSIGNAL,
                               reinterpret_cast<const sockaddr*>(&address), size) >= 0;
    return isSent ? "" : std::generic_category().message(errno);
}

} // namespace

void notifyServiceManager(std::string_view state, const core::Log& log) {
    const char* name = std::getenv("NOTIFY_SOCKET");
    if (name == nullptr || *name == '\0') {
        return;
    }
    if (const std::string cause = sendDatagram(name, state); !cause.empty()) {
        log(core::Severity::Warning,
            fmt::format("cannot send {} to NOTIFY_SOCKET {}: {}", state, api::quote(name), cause));
    }
}

} // namespace orchard::cli
