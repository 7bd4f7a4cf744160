#pragma once

#include "core/messages/put.hpp"
#include "core/queues/long_jobs.hpp"
#include "core/routing/copier.hpp"
#include "core/topics/subscriptions.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// The retained publications. Each lies on SYSTEM.RETAINED.PUB.QUEUE, and its topic's node has its key.
class RetainedPublications {
public:
    RetainedPublications(Environment& env, Queues& queues, TopicTree& topics, const Subscriptions& subscriptions,
                         const Copier& copier)
        : env_(env), queues_(queues), topics_(topics), subscriptions_(subscriptions), copier_(copier) {}

    /// Null if the topic has none.
    const Entry* find(const TopicNode& node) const;
    /// At the commit, the publication takes the place of the topic's earlier one. Throws Refusal.
    void stage(UnitOfWork& work, const std::string& topic, const Entry& published, const Put& put);
    /// Makes a message that is staged for the retained queue the retained publication of that topic.
    std::shared_ptr<PutObserver> replacementFor(std::string topic);
    BatchNumber clear(TopicNode& node);

    struct Sent {
        std::size_t count = 0;
        /// There are more topics to look at, in later turns.
        bool goesOn = false;

        bool isNone() const { return count == 0 && !goesOn; }
    };
    /// Gives the subscription a copy of each one that it takes. The first slice is all or none, and throws Refusal if
    /// the queue has no room for it. What an earlier call has not yet sent gives way to this one.
    Sent send(Subscription& subscription);
    /// Stages the copies of that first slice. Throws likewise.
    void stageCopies(UnitOfWork& work, Subscription& subscription);
    /// Gives it the one of this topic, if it takes that and has room.
    void sendOne(Subscription& subscription, const std::string& topic);
    /// Tells of each subscription that starts with the retained publications.
    Signal<Subscription&> sentToNew;

    /// Frees, in slices, the nodes whose retained publications have expired or been taken.
    void forgetLost();
    /// The same, if the queue's depth shows that there are any.
    void forgetLostIfAny();
    /// Their queue is being deleted.
    void forgetAll();
    /// Finds the topics of the recovered ones, and takes up the deliveries that the last run did not finish.
    void restore();

private:
    class Replacement;
    class Walk;
    class Delivery;

    std::optional<Queue::Position> positionOf(const TopicNode& node) const;
    BatchNumber replace(std::string_view topic, EntryKey key);
    void forget(TopicNode& node);
    void sweep();

    Environment& env_;
    Queues& queues_;
    TopicTree& topics_;
    const Subscriptions& subscriptions_;
    const Copier& copier_;
    /// The nodes that have a key.
    std::size_t marked_ = 0;
    std::uint32_t epoch_ = 0;
    Alarm sweeping_{env_.clock.alarms, [this] { sweep(); }};
    /// They enter and leave it themselves.
    std::map<const Subscription*, Delivery*> deliveries_;
    LongJobs jobs_{queues_.services()};
};

} // namespace orchard::core
