#pragma once

#include "core/messages/put.hpp"
#include "core/routing/copier.hpp"
#include "core/topics/subscriptions.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// The retained publications. Each lies on SYSTEM.RETAINED.PUB.QUEUE, and its topic's node has its key.
class RetainedPublications {
public:
    RetainedPublications(Environment& env, const Queues& queues, TopicTree& topics, const Subscriptions& subscriptions,
                         const Copier& copier)
        : env_(env), queues_(queues), topics_(topics), subscriptions_(subscriptions), copier_(copier) {}

    /// Null if the topic has none.
    const Entry* find(const TopicNode& node) const;
    /// At the commit, the publication takes the place of the topic's earlier one. Throws Refusal.
    void stage(UnitOfWork& work, const std::string& topic, const Entry& published, const Put& put);
    BatchNumber clear(TopicNode& node);

    /// Stages a copy of each one that the subscription takes. Throws Refusal if its queue has no room for them.
    void stageCopies(UnitOfWork& work, Subscription& subscription);
    /// Gives the subscription those copies, all or none, and returns their number.
    std::size_t send(Subscription& subscription);

    /// Frees, in slices, the nodes whose retained publications have expired or been taken.
    void forgetLost();
    /// The same, if the queue's depth shows that there are any.
    void forgetLostIfAny();
    /// Their queue is being deleted.
    void forgetAll();
    /// Finds the topics of the recovered ones.
    void restore();

private:
    class Replacement;
    BatchNumber replace(std::string_view topic, EntryKey key);
    void forget(TopicNode& node);
    void sweep();

    Environment& env_;
    const Queues& queues_;
    TopicTree& topics_;
    const Subscriptions& subscriptions_;
    const Copier& copier_;
    /// The nodes that have a key.
    std::size_t marked_ = 0;
    std::uint32_t epoch_ = 0;
    Alarm sweeping_{env_.clock.alarms, [this] { sweep(); }};
};

} // namespace orchard::core
