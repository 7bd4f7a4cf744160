#pragma once

#include "wire/extension.hpp"

#include <vector>

/// The private verbs by which a queue manager gives clients their multicast addresses and keys, and gets statistics.
namespace orchard::wire::extension {

/// A put option that says that the publication has already been sent by multicast.
constexpr std::int32_t multicastCopyOption = 0x40000000;

/// MCPROP.
enum class Propagation : std::int32_t { All, Reply, User, None };

/// The multicast settings for the topics beneath one topic object, down to the next topic objects. Each zone has its
/// own key, because authority is granted by topic object.
struct Zone {
    /// The topic object's string.
    std::string top;
    /// MCAST(ONLY).
    bool isExclusive = false;
    std::string key;
    /// The multicast address, in numbers.
    std::string group;
    std::int32_t port = 0;
    /// The queue manager's network interface, by name or address. Empty if the routing table chooses.
    std::string interface;
    std::int32_t hops = 1;
    /// 0 for no limit.
    std::int64_t bytesPerSecond = 0;
    std::int64_t historyBytes = 0;
    bool givesHistory = false;
    std::int32_t heartbeatMillis = 2000;
    /// 0 for no reports.
    std::int32_t reportSeconds = 0;
    Propagation propagation = Propagation::All;
    /// These two are 0 for ASPUB.
    std::int32_t ccsid = 0;
    std::int32_t encoding = 0;
    /// An Ed25519 pair, set where a subscriber may lack the authority to publish. Subscribers get only the first.
    std::string verifyingKey;
    std::string signingKey;

    void fields(auto f) {
        f(top, isExclusive, key, group, port, interface, hops, bytesPerSecond, historyBytes, givesHistory,
          heartbeatMillis, reportSeconds, propagation, ccsid, encoding, verifyingKey, signingKey);
    }
    bool operator==(const Zone&) const = default;
};

/// Notice: what the handle in the call header may use from now on. It comes before the reply that gives the handle,
/// and again when definitions change.
struct Grant {
    static constexpr Verb verb = Verb::Grant;
    /// Rises with each grant of this queue manager, across restarts too.
    std::uint64_t number = 0;
    /// The whole topic string.
    std::string topic;
    /// For a publisher: the context of its messages, the default priority and the longest message.
    std::string user;
    std::string application;
    std::int32_t applicationType = 0;
    std::int32_t priority = 0;
    std::int64_t maxLength = 0;
    /// A publisher has one at most.
    std::vector<Zone> zones;
    /// For a publisher: the ids of the present subscribers, as in Terms::listener.
    std::vector<std::uint64_t> listeners;

    void fields(auto f) { f(number, topic, user, application, applicationType, priority, maxLength); }
};

void write(Writer& writer, Grant grant);
/// After readVerb().
Grant readGrant(Reader& reader);

/// Notice: a multicast subscriber has joined or left a zone in which the conversation publishes.
struct SubscriberPresence {
    static constexpr Verb verb = Verb::SubscriberPresence;
    std::string top;
    std::uint64_t listener = 0;
    bool isPresent = false;
    void fields(auto f) { f(top, listener, isPresent); }
};

/// Totals for the handle in the call header, every MONINT and before it closes. Not answered.
struct MulticastReport {
    static constexpr Verb verb = Verb::MulticastReport;
    /// Sent or taken through this handle.
    std::uint64_t messages = 0;
    /// Messages that reached the subscriber or did not. A publisher adds up what its subscribers say.
    std::uint64_t arrived = 0;
    std::uint64_t lost = 0;
    /// Datagrams that were retransmitted; that were forged, damaged or replayed; and that had an unknown key.
    std::uint64_t repaired = 0;
    std::uint64_t rejected = 0;
    std::uint64_t foreign = 0;

    void fields(auto f) { f(messages, arrived, lost, repaired, rejected, foreign); }
};

} // namespace orchard::wire::extension
