#pragma once

#include "core/authority.hpp"
#include "core/router.hpp"

#include <span>

/// The ways to other queue managers.
namespace orchard::core {

/// The names that one queue manager uses to address another one itself. No such queues exist, and no application can
/// send to them; authority to put to them is what lets a channel take part in a hierarchy or cluster.
namespace networkQueue {
constexpr std::string_view publications = "SYSTEM.INTER.QMGR.PUBS";
constexpr std::string_view subscriptions = "SYSTEM.INTER.QMGR.FANREQ";
constexpr std::string_view hierarchy = "SYSTEM.INTER.QMGR.CONTROL";
constexpr std::string_view cluster = "SYSTEM.CLUSTER.COMMAND.QUEUE";

constexpr bool isOne(std::string_view name) {
    return name == publications || name == subscriptions || name == hierarchy || name == cluster;
}
} // namespace networkQueue

/// Starts the name of every proxy subscription, and of no other.
constexpr std::string_view proxyPrefix = "SYSTEM.PROXY.";

/// A publication that may leave for other queue managers.
struct Passage {
    std::string_view topic;
    /// Empty if it was published here.
    std::string_view journey;
    bool isRetained = false;
    bool isReplay = false;
};

struct Crossing {
    Subscription* proxy;
    std::string journey;
};

/// The network, as the core sees it.
class Outside {
public:
    virtual ~Outside() = default;

    /// Null unless that queue manager is a known member of a cluster.
    virtual std::shared_ptr<Queue> clusterQueueFor(std::string_view member) = 0;
    /// Of the proxy subscriptions that match, those that get a copy.
    virtual std::vector<Crossing> chooseCrossings(std::span<Subscription* const> proxies, const Passage& passage) = 0;
    /// The last word before an object is defined, altered or deleted; either may be null. Throws Refusal.
    virtual void prepareChange(const Definition* before, const Definition* after) = 0;
    virtual void noteSubscription(const Subscription& subscription, bool exists) = 0;
};

/// Where the names of a queue and of its queue manager lead, through remote queues and queue manager aliases.
struct Way {
    /// The name at the end. Unless it is remote, such a queue may not exist.
    std::string queue;
    /// These three are set for another queue manager. The definition is the first that was used: it gives the
    /// defaults, and is what authority is needed on.
    std::optional<Remote> remote;
    std::shared_ptr<Queue> transmission;
    const Definition* definition = nullptr;
};

/// The local queue on which a message for some name is placed.
struct Target {
    std::shared_ptr<Queue> queue;
    /// Set if that is a transmission queue.
    std::optional<Remote> remote;
    /// What was named: it gives PUT, and is what authority is needed on.
    const Definition* named = nullptr;

    /// Throws Refusal unless the queue can take this message.
    void requireRoomFor(const Message& message) const;
};

// All of these throw Refusal.
/// Follows aliases and remote queues.
Target findTarget(QueueManager& manager, std::string_view queue, std::string_view owner);
Way findWay(QueueManager& manager, std::string_view queue, std::string_view owner);
/// The queue that leads to that queue manager under its own name.
std::shared_ptr<Queue> transmissionQueueFor(QueueManager& manager, std::string_view owner);
std::shared_ptr<Queue> requireTransmissionQueue(QueueManager& manager, std::string_view name);

void requireFitsManager(const QueueManager& manager, std::size_t size);
TopicNode& reachForPublishing(QueueManager& manager, const Principal& principal, const std::string& topic);
/// Puts, publishes or passes on a message that a channel has brought, with its descriptor as it is.
void stageArrival(QueueManager& manager, UnitOfWork& work, const Principal& principal, const Remote& destination,
                  Put put);

} // namespace orchard::core
