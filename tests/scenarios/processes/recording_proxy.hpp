#pragma once

#include <net/socket.hpp>

#include <mutex>
#include <thread>

namespace orchard::test {

/// Relays loopback connections to a port, and keeps what passes. A real capture would need privileges.
class RecordingProxy {
public:
    /// What one read gave.
    struct Packet {
        std::uint16_t connection = 0;
        bool fromClient = false;
        std::string bytes;
    };

    explicit RecordingProxy(std::uint16_t target);

    std::uint16_t port() const;
    std::vector<Packet> packets() const;

private:
    void relay(const std::stop_token& stop, net::Descriptor accepted, std::uint16_t connection);

    std::uint16_t target_;
    net::Descriptor listener_;
    mutable std::mutex mutex_;
    std::vector<Packet> packets_;
    std::jthread acceptor_; // Last, so that it is joined first.
};

/// The content of a pcap file, in which the server's port is 1414.
std::string toPcap(const std::vector<RecordingProxy::Packet>& packets);

} // namespace orchard::test
