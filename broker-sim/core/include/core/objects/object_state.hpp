#pragma once

#include "core/base/alarm.hpp"
#include "core/objects/attribute_values.hpp"
#include "core/objects/sparse.hpp"
#include "wire/bytes.hpp"

#include <vector>

namespace orchard::core {

/// What a subscription has besides if it was made by a RegSub command of queued publish/subscribe.
struct Registration {
    /// The key of its subscriber. Empty for any other subscription.
    SharedText identity;
    SharedText manager;
    /// The RegOpt bits.
    std::int64_t options = 0;
    bool informsIfRetained = false;
    /// Of its copies. Absent when they keep the publication's.
    std::optional<std::int64_t> persistence;
    /// The lengths of the stream and the subscription point that start its topic. Its subscriber sees neither.
    std::int64_t streamLength = 0;
    std::int64_t pointLength = 0;
    /// The SubIdentity of each application that has joined it.
    std::vector<std::string> members;
    bool isExclusive = false;

    bool operator==(const Registration&) const = default;
};

/// The part of an ObjectState that most queues and subscriptions do without.
struct RareState {
    // Of a local queue.
    /// The user who made this dynamic queue.
    SharedText creator;
    /// An encoded wire::SetAside, on the queue that a replaced subscription has left.
    SharedText setAside;

    // Of a subscription.
    /// Topics that had WILDCARD(BLOCK) when the subscription was made, and hide their subtrees from it.
    std::vector<std::string> blockedTopics;
    /// For noLocal: publications from this connection or client id are left out.
    SharedText excludedOrigin;
    /// Hashes of its former names, by which messages that were set aside know it.
    std::vector<std::int64_t> formerNames;
    /// The options that applications last asked for, where those are not the defaults.
    AttributeValues requested;
    /// Hashes of the selectors and options that its clones have asked for, oldest first, and the one in force.
    std::vector<std::int64_t> versions;
    std::int64_t version = 0;
    /// Identifies a consumer that can receive by multicast.
    std::int64_t multicastListener = 0;
    /// For a proxy subscription.
    SharedText cluster;
    Registration registration;

    /// Of a user: a PasswordHash as text.
    SharedText passwordHash;
    /// Of a channel: an MCAUSER that no administrator chose. With authentication on, it takes a login or a CHLAUTH.
    SharedText guestUser;

    bool operator==(const RareState&) const = default;
};

/// What the queue manager stores with an object. MQSC does not show it, LIKE does not copy it, and ALTER keeps it.
struct ObjectState {
    // Of a local queue.
    std::int64_t queueId = 0;
    /// It belongs to a subscription, a cluster channel or the multicast bridge, and goes with that.
    bool isManaged = false;

    // Of a subscription.
    /// MQSO_GROUP_SUB: subscriptions with one queue and DESTCORL share one copy of a publication.
    bool isGrouped = false;
    bool requestedGrouping = false;
    /// It is a shared subscription of JMS 2.
    bool isShared = false;
    bool newPublicationsOnly = false;
    /// It is a proxy that is passed on for a third queue manager.
    bool isRelayed = false;
    /// How much of its name comes before the factory's BROKERPUBQ. Release 1.0 stored none.
    std::uint16_t jmsNameLength = 0;
    /// The topic object's string and TOPICSTR, joined.
    SharedText topic;
    Millis createdAt = 0;
    /// 0 while it has a consumer, or no IDLETIME.
    Millis idleSince = 0;

    Sparse<RareState> rare;

    /// Members are stored among the attributes, under names that start with `_`, unless they have their default.
    void write(wire::Writer& writer, std::string_view objectName) const;
    /// Takes one of them. It does nothing for a name that it does not know.
    void read(std::string_view name, std::string_view value);
    bool operator==(const ObjectState&) const = default;
};

} // namespace orchard::core
