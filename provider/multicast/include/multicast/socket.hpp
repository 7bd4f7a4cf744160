#pragma once

#include "multicast/sink.hpp"

#include <net/socket.hpp>
#include <wire/multicast.hpp>

#include <functional>

/// UDP over IPv4. Addresses are in network order, and failures throw net::NetworkError.
namespace orchard::multicast {

/// The longest datagram, whatever the interface allows.
constexpr std::size_t largestDatagram = 8972;

struct Group {
    std::uint32_t address = 0;
    std::uint16_t port = 0;

    /// `host` is a name or an address. A name is looked up, which waits.
    static Group resolve(const std::string& host, std::uint16_t port);
    static Group of(const wire::extension::Zone& zone) {
        return resolve(zone.group, static_cast<std::uint16_t>(zone.port));
    }
    std::string host() const;
    auto operator<=>(const Group&) const = default;
};

struct Interface {
    std::string name;
    int index = 0;
    std::uint32_t address = 0;

    /// By its name, or by one of its addresses.
    static Interface named(const std::string& nameOrAddress);
    /// The one that the routes give for the group, else the first that can multicast, else loopback.
    static Interface toward(const Group& group);
    auto operator<=>(const Interface&) const = default;
};

class Socket {
public:
    struct Received {
        char* bytes;
        std::size_t size;
        ReturnAddress from;
        /// How long it lay in the socket. Known to a sender's socket only.
        Duration wait;
    };

    /// Sends to the group from a port of its own, at which it takes answers.
    static Socket forSending(const Group& group, const Interface& interface, int hops);
    /// Joins the group.
    static Socket forListening(const Group& group, const Interface& interface);

    int descriptor() const { return socket_.get(); }
    /// The longest datagram that the interface sends whole.
    std::size_t datagramSize() const { return datagramSize_; }

    /// False if there is no room just now.
    bool sendToGroup(std::string_view bytes);
    /// An answer that cannot be sent counts as lost on the way.
    void answer(ReturnAddress to, std::string_view bytes);
    /// Passes on a bounded number of the datagrams that wait. One that is too long is given as empty.
    void receive(const std::function<void(const Received&)>& take);

private:
    Socket(const Group& group, const Interface& interface);
    void require(int result, const char* attempt) const;
    template <class Value>
    void set(int level, int option, const Value& value, const char* attempt);

    net::Descriptor socket_;
    Group group_;
    std::string interface_;
    std::size_t datagramSize_ = 0;
};

} // namespace orchard::multicast
