#pragma once

#include "net/address.hpp"

#include <chrono>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

/// Sockets for the client and the queue manager. All are non-blocking and closed on exec, and none raises SIGPIPE.
namespace orchard::net {

class NetworkError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

/// A connected socket.
class Stream {
public:
    explicit Stream(Descriptor socket) : socket_(std::move(socket)) {}

    int descriptor() const { return socket_.get(); }
    /// 0 when nothing is waiting. Throws NetworkError once the stream has ended.
    std::size_t read(std::span<char> into);
    /// 0 when there is no room. Throws NetworkError.
    std::size_t write(std::string_view bytes);

private:
    Descriptor socket_;
};

using Deadline = std::chrono::steady_clock::time_point;

/// Tries each address of the host in turn. A `source` with port 0 leaves the port to the system.
Descriptor connectTcp(const Address& address, Deadline deadline, const std::optional<Address>& source = std::nullopt);
/// Connects to the local socket of a queue manager on this machine.
Descriptor connectLocal(std::string_view queueManager);

/// Port 0 picks a free one.
Descriptor listenTcp(const Address& address);
Descriptor listenLocal(std::string_view queueManager);
/// Empty when nobody is waiting. Throws NetworkError when descriptors have run out.
Descriptor accept(const Descriptor& listener);

/// Numeric. The host of a local socket is "local".
Address localAddress(int socket);
Address peerAddress(int socket);
bool isLoopback(const Address& numeric);

} // namespace orchard::net
