#pragma once

#include <api/settings.hpp>
#include <net/address.hpp>

namespace orchard::mq {

/// The most that a channel can be set to carry.
constexpr std::int32_t longestMessage = 100 << 20;

/// One address of a queue manager, and the channel settings to propose there.
struct Route {
    /// Empty for the local socket.
    std::optional<net::Address> address;
    /// The name that it must have; empty for any.
    std::string queueManager;
    std::string channel;
    /// In LOCALADDRESS's form.
    std::string localAddress;
    std::vector<std::string> compression;
    int heartbeatSeconds = 30;
    int conversations = 10;
    int maxMessage = longestMessage;
    api::ReconnectOption reconnect = api::ReconnectOption::Disabled;
    /// These two are the CCDT's, and count where the factory has no SSLCIPHERSUITE or SSLPEERNAME.
    std::string cipherSpecification;
    std::string peerName;

    /// The queue manager whose local socket is used.
    std::string localName() const { return queueManager.empty() ? "QM1" : queueManager; }
    std::string describe() const { return address ? address->toString() : "the local socket of " + localName(); }
};

/// The routes that a factory names, in the order to try them. Never empty. Throws JMSException.
std::vector<Route> planRoutes(const api::Settings& factory);

} // namespace orchard::mq
