#pragma once

#include "core/queues/consumer.hpp"
#include "core/queues/open_queue.hpp"
#include "core/sessions/logical_order.hpp"
#include "core/topics/topic_tree.hpp"
#include "wire/calls.hpp"

namespace orchard::core {

/// An open queue, topic, subscription or queue manager.
struct Handle {
    std::int32_t number = 0;
    /// Of the object that was named.
    ObjectKind kind = ObjectKind::QueueManager;
    std::string name;
    /// What it counts for in the memory budget.
    std::uint32_t cost = 0;
    /// wire::openOption bits.
    std::int32_t options = 0;
    /// These two are as they were when it was opened.
    wire::ObjectDefaults defaults;
    std::int32_t defaultPriority = 0;

    OpenQueue queue;
    /// Set if the queue is a transmission queue on the way there.
    std::optional<Remote> remote;
    /// A temporary queue ends with the handle that made it.
    bool createdQueue = false;
    /// For input and browsing.
    std::unique_ptr<Consumer> consumer;
    std::optional<EntryKey> browsed;
    /// Null until it has met a group, a segment or a call in logical order.
    std::unique_ptr<LogicalOrder> order;

    /// For a topic, or an alias of one.
    OpenTopic node;
    std::string topic;
    /// The topic object and the string that `topic` is made of, so that it can follow when that object moves.
    std::string anchor;
    std::string given;
    std::uint64_t publications = 0;
    Millis lastPublishedAt = 0;

    std::shared_ptr<Subscription> subscription;
    /// For a topic or a subscription's queue, if its client can use multicast.
    std::shared_ptr<MulticastUse> multicast;

    LogicalOrder& editOrder() { return *(order = order ? std::move(order) : std::make_unique<LogicalOrder>()); }
};

} // namespace orchard::core
