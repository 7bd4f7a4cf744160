#pragma once

#include "core/topics/subscriptions.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// Sets messages aside, with a wire::SetAside that says why and from where: on a backout queue, on the dead-letter
/// queue, or on the queue that a replaced subscription leaves. MessageCommands::replay() sends them back.
class DeadLetters final : public BackoutPolicy {
public:
    /// BOTHRESH and BOQNAME for one message.
    struct Rule {
        std::int64_t threshold = 0;
        std::string_view queue;
    };

    DeadLetters(Environment& env, MessagePool& messages, const Objects& objects, Queues& queues,
                const Resolver& resolver, TopicTree& topics, const Subscriptions& subscriptions)
        : env_(env), messages_(messages), objects_(objects), queues_(queues), resolver_(resolver), topics_(topics),
          subscriptions_(subscriptions) {}

    /// The rule for all the messages of a queue. For a managed queue, its subscription's values go first.
    Rule ruleFor(const Queue& queue) const { return ruleOf(queue, ownerOf(queue)); }
    std::int64_t thresholdFor(const Queue& queue, const Entry& entry) override;
    std::optional<BatchNumber> backOutIfDue(const Queue& queue, const Entry& entry) override;
    std::string describeFailure(const Queue& queue, const Entry& entry) override;
    /// IBM's client retries a listener's message without telling us, and then moves it itself. If `put` is such a move,
    /// this records where its message came from.
    void recogniseBackout(const UnitOfWork& work, const wire::Id& messageId, Staged& put);

    /// These two stage a message that could not reach that queue on the dead-letter queue. False if none takes it.
    bool stage(UnitOfWork& work, const Entry& entry, const Remote& destination, Reason reason,
               std::string_view subscription = {});
    bool stage(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data, const Remote& destination,
               Reason reason);
    /// The same for a report or reply that the queue manager has made. It has no queue on which to wait, so a
    /// persistent one goes to SYSTEM.DEAD.LETTER.QUEUE if no DEADQ takes it.
    bool stageOwn(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data,
                  const Remote& destination, Reason reason);

    /// The name under which retire() would keep that subscription's backlog.
    static std::string retiredName(const Subscription& subscription);
    /// Keeps the managed queue of a subscription that ends, with all its messages set aside. Nothing is copied, so what
    /// sessions still hold or have staged ends up there too.
    void retire(const Subscription& subscription, Queue& queue);

private:
    /// The subscription whose managed queue it is, if any.
    const Subscription* ownerOf(const Queue& queue) const;
    /// Null for a message that is no subscription's copy.
    const Subscription* subscriptionOf(const Queue& queue, const Entry& entry);
    static Rule ruleOf(const Queue& queue, const Subscription* subscription);
    wire::SetAside backoutOf(const Queue& queue, const Subscription* subscription, std::int64_t failures) const;
    std::optional<Content> contentOf(const Entry& entry);
    /// Returns why that queue does not take it; empty if it does.
    std::string stageBackout(UnitOfWork& work, const Queue& from, std::string_view to, const Entry& entry,
                             const wire::SetAside& aside);
    /// `original` is null for a message that was on no queue.
    bool stageLetter(UnitOfWork& work, std::string_view to, wire::Descriptor descriptor, std::string_view data,
                     std::string_view topic, const Entry* original, const wire::SetAside& aside);

    Environment& env_;
    MessagePool& messages_;
    const Objects& objects_;
    Queues& queues_;
    const Resolver& resolver_;
    TopicTree& topics_;
    const Subscriptions& subscriptions_;
};

} // namespace orchard::core
