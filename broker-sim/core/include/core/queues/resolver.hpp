#pragma once

#include "core/queues/queues.hpp"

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

/// Where the names of a queue and of its queue manager lead, through remote queues and queue manager aliases.
struct Resolution {
    /// The name at the end. Unless it is remote, such a queue may not exist.
    std::string queue;
    /// These three are set for another queue manager. The definition is the first that was used. Defaults come from it,
    /// and authority is checked on it.
    std::optional<Remote> remote;
    std::shared_ptr<Queue> transmission;
    const Definition* definition = nullptr;
};

/// The local queue on which a message for some name is placed.
struct Target {
    std::shared_ptr<Queue> queue;
    /// Set if that is a transmission queue.
    std::optional<Remote> remote;
    /// The object that was named. PUT and authority are checked on it.
    const Definition* named = nullptr;

    /// Throws Refusal unless the queue can take this message.
    void requireRoomFor(std::size_t size) const;
};

/// Resolves the names of queues, as MQOPEN does. Methods throw Refusal.
class Resolver {
public:
    Resolver(const Environment& env, const Objects& objects, const Queues& queues)
        : env_(env), objects_(objects), queues_(queues) {}

    /// Follows remote queues and queue manager aliases. `owner` is the queue manager, and may be blank.
    Resolution resolve(std::string_view queue, std::string_view owner) const;
    /// Follows alias queues too.
    Target findTarget(std::string_view queue, std::string_view owner) const;
    /// The local queue that is the object, or that it is an alias of. Null if there is none.
    std::shared_ptr<Queue> baseQueueOf(const Definition& named) const;
    /// The queue that leads to that queue manager under its own name.
    std::shared_ptr<Queue> transmissionQueueFor(std::string_view owner) const;
    std::shared_ptr<Queue> requireTransmissionQueue(std::string_view name) const;

    /// Set by the network. Gives null unless that queue manager is a known member of a cluster.
    std::function<std::shared_ptr<Queue>(std::string_view member)> clusterQueueFor;

private:
    std::shared_ptr<Queue> chooseTransmission(std::string_view owner, std::string_view named) const;

    const Environment& env_;
    const Objects& objects_;
    const Queues& queues_;
};

/// Throws Refusal if the object has PUT(DISABLED).
void requireMayPut(const Definition& queue);

} // namespace orchard::core
