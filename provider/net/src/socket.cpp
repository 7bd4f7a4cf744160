#include "system.hpp"

#include <api/fork.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace orchard::net {

AddressList resolve(const Address& address) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
        throw NetworkError(fmt::format("cannot find the host {}: {}", address.host, gai_strerror(error)));
    }
    return {found, &freeaddrinfo};
}

Descriptor makeSocket(int family) {
    return api::openUninherited([family] { return ::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0); });
}

void enable(const Descriptor& socket, int level, int option) {
    const int on = 1;
    setsockopt(socket.get(), level, option, &on, sizeof on);
}

namespace {

/// A name in the abstract namespace, which leaves no file behind and reaches as far as loopback does.
struct LocalName {
    sockaddr_un address{.sun_family = AF_UNIX};
    socklen_t size = offsetof(sockaddr_un, sun_path) + 1;

    explicit LocalName(std::string_view queueManager) {
        const std::string name = "orchard/" + std::string(queueManager);
        size += static_cast<socklen_t>(name.copy(address.sun_path + 1, sizeof address.sun_path - 1));
    }
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }
};

Address addressBy(int socket, int (*ask)(int, sockaddr*, socklen_t*)) {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    if (ask(socket, address, &size) == 0 && storage.ss_family == AF_UNIX) {
        return {"local", 0};
    }
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    if (getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return {"unknown", 0};
    }
    return {host.data(), static_cast<std::uint16_t>(std::stoi(port.data()))};
}

} // namespace

Descriptor connectLocal(std::string_view queueManager) {
    const LocalName name(queueManager);
    Descriptor socket = makeSocket(AF_UNIX);
    if (!socket || ::connect(socket.get(), name.get(), name.size) != 0) {
        const int error = errno;
        throw NetworkError(fmt::format("cannot connect to the local socket of {}: {}", queueManager, textOf(error)));
    }
    return socket;
}

Descriptor listenTcp(const Address& address) {
    const AddressList own = resolve(address);
    Descriptor socket = makeSocket(own->ai_family);
    enable(socket, SOL_SOCKET, SO_REUSEADDR);
    if (::bind(socket.get(), own->ai_addr, own->ai_addrlen) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
        const int error = errno;
        throw NetworkError(fmt::format("cannot listen on {}: {}", address.toString(), textOf(error)));
    }
    return socket;
}

Descriptor listenLocal(std::string_view queueManager) {
    const LocalName name(queueManager);
    Descriptor socket = makeSocket(AF_UNIX);
    if (::bind(socket.get(), name.get(), name.size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
        const int error = errno;
        throw NetworkError(fmt::format("cannot listen on the local socket of {}: {}", queueManager, textOf(error)));
    }
    return socket;
}

Descriptor accept(const Descriptor& listener) {
    Descriptor socket =
        api::openUninherited([&] { return accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC); });
    if (socket) {
        enable(socket, IPPROTO_TCP, TCP_NODELAY);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
        const int error = errno;
        throw NetworkError("cannot accept a connection: " + textOf(error));
    }
    return socket;
}

void keepAlive(int socket) {
    const auto set = [socket](int level, int option, int value) {
        setsockopt(socket, level, option, &value, sizeof value);
    };
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

void pollUntil(std::span<pollfd> wanted, Deadline deadline) {
    using Clock = Deadline::clock;
    constexpr Deadline never = Deadline::max();
    timespec limit{};
    if (deadline != never) {
        const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
        limit = {.tv_sec = left.count() / 1'000'000'000, .tv_nsec = left.count() % 1'000'000'000};
    }
    ppoll(wanted.data(), wanted.size(), deadline != never ? &limit : nullptr, nullptr);
}

Address localAddress(int socket) {
    return addressBy(socket, getsockname);
}

Address peerAddress(int socket) {
    return addressBy(socket, getpeername);
}

bool isOwnUsersSocket(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return localAddress(socket).host == "local" && getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

bool isLoopback(const Address& numeric) {
    const std::string& host = numeric.host;
    return host == "local" || host == "::1" || host.starts_with("127.") || host.starts_with("::ffff:127.");
}

} // namespace orchard::net
