#pragma once

#include "support/wait.hpp"

#include <api/descriptor.hpp>

#include <QByteArray>

#include <array>
#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

namespace orchard::test {

/// A service manager's end of NOTIFY_SOCKET.
class NotifySocket {
public:
    explicit NotifySocket(const std::string& name) {
        sockaddr_un address{.sun_family = AF_UNIX};
        const std::size_t size = name.copy(address.sun_path, sizeof address.sun_path);
        if (name.starts_with('@')) {
            address.sun_path[0] = '\0';
        }
        if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + size)) {
            throw std::runtime_error("cannot bind " + name);
        }
    }

    /// Empty if nothing is waiting.
    QByteArray take() const {
        std::array<char, 256> bytes{};
        return {bytes.data(), std::max<ssize_t>(0, recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT))};
    }

    QByteArray await() const {
        QByteArray state;
        return waitUntil([&] { return !(state = take()).isEmpty(); }) ? state : "nothing";
    }

private:
    api::Descriptor socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
};

} // namespace orchard::test
