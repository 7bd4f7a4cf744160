#include "transport/trace_file.hpp"

#include "transport/common.hpp"

#include <api/descriptor.hpp>

#include <atomic>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace orchard::mq {

std::unique_ptr<wire::Trace> openTrace(const api::Settings& factory) {
    static std::atomic<std::uint64_t> socketCount = 0;
    const std::string path = factory.text(api::Property::TraceFile);
    if (path.empty()) {
        return nullptr;
    }
    const auto file =
        std::make_shared<api::Descriptor>(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!*file) {
        fail(Reason::ClientConnError, "cannot open TRACEFILE {}: {}", path, std::generic_category().message(errno));
    }
    // Each line is one write, so that sockets and processes can share the file. A full disk must not stop messages.
    const auto append = [file](const std::string& line) {
        std::ignore = ::write(file->get(), (line + '\n').data(), line.size() + 1);
    };
    return std::make_unique<wire::Trace>(append, ++socketCount);
}

} // namespace orchard::mq
