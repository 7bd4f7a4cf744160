#pragma once

#include <orchard/jms/connection_factory.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace orchard::test {

/// Relays from a free loopback port to another, and breaks the links on demand. Safe from any thread.
/// Each fault is in force when its method returns.
class Proxy {
public:
    enum class Way { ToBroker = 1, ToClient = 2, Both = 3 };

    /// What one read gave. It fits an IP packet.
    struct Packet {
        /// Counts from 0.
        std::uint16_t link = 0;
        bool fromClient = false;
        std::string bytes;
    };

    explicit Proxy(std::uint16_t brokerPort);
    ~Proxy();

    std::uint16_t port() const;
    /// The factory, aimed at this proxy.
    jms::ConnectionFactory through(jms::ConnectionFactory factory) const;

    // These act on the links that exist now. Later ones work.

    /// Closes both ends. What is held back is lost.
    void cut();
    /// Closes the client's end only, so that the broker believes that the client is still there.
    void orphan();
    /// Holds back what travels that way, and the news that its sender has closed.
    void stall(Way way = Way::Both);
    /// Stalls each link once this much more has passed that way.
    void stallAfter(std::size_t bytes, Way way);
    void resume();

    /// While it is set, new links are closed at once.
    void setRefusing(bool refusing);

    /// Those whose client has not closed.
    std::size_t links() const;
    /// All that was ever read for that way, held back or not.
    std::size_t bytes(Way way) const;
    std::size_t heldBack(Way way) const;

    /// Keeps all that is read from now on. A real capture would need privileges.
    void startRecording();
    std::vector<Packet> recording() const;

private:
    class Relay;
    std::unique_ptr<Relay> relay_;
};

} // namespace orchard::test
