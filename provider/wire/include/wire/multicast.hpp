#pragma once

#include "wire/extension.hpp"

#include <vector>

/// The private verbs by which a queue manager hands out multicast groups, and hears how they fare.
namespace orchard::wire::extension {

/// Marks the queue manager's copy of a publication that has gone to the group already.
constexpr std::int32_t multicastCopyOption = 0x40000000;

/// MCPROP.
enum class Propagation : std::int32_t { All, Reply, User, None };

/// The topics from one topic object down to the next ones. Authority is given by topic object, so each has its key.
struct Zone {
    /// The topic object's string.
    std::string top;
    /// MCAST(ONLY).
    bool isExclusive = false;
    std::string key;
    /// Numeric.
    std::string group;
    std::int32_t port = 0;
    /// The one that the queue manager uses, by name or address. Empty if it leaves the choice to the routes.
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
    /// For a publisher: those who subscribe now.
    std::vector<std::uint64_t> listeners;

    void fields(auto f) { f(number, topic, user, application, applicationType, priority, maxLength); }
};

void write(Writer& writer, Grant grant);
/// After readVerb().
Grant readGrant(Reader& reader);

/// Notice: a subscriber has come to a zone in which the conversation publishes, or has gone.
struct Attendance {
    static constexpr Verb verb = Verb::Attendance;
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
    /// Datagrams: sent again or received so; forged, damaged or replayed; under a key that the handle lacks.
    std::uint64_t repaired = 0;
    std::uint64_t rejected = 0;
    std::uint64_t foreign = 0;

    void fields(auto f) { f(messages, arrived, lost, repaired, rejected, foreign); }
};

} // namespace orchard::wire::extension
