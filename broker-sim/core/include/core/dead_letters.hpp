#pragma once

#include "core/authority.hpp"
#include "core/filter.hpp"
#include "core/unit_of_work.hpp"

namespace orchard::core {

/// Sets messages aside, with a wire::SetAside that says why and from where: on a backout queue, on the dead-letter
/// queue, or on the queue that a replaced subscription leaves. replay() sends them back.
class DeadLetters {
public:
    /// BOTHRESH and BOQNAME for one message.
    struct Rule {
        std::int64_t threshold = 0;
        std::string_view queue;
    };

    explicit DeadLetters(QueueManager& manager) : manager_(manager) {}

    /// Its subscription's values, where that has them, else its queue's.
    Rule ruleFor(const Queue& queue, const Entry& entry);
    /// The same for all the messages of a queue, as a client that inquires is to see it.
    Rule ruleFor(const Queue& queue);
    /// IBM's client retries a listener's message without a word, and then moves it itself. Gives the copy that such a
    /// put makes on `to` its origin.
    void recogniseBackout(const UnitOfWork& work, const Queue& to, const wire::Id& messageId, Entry& copy);
    /// Copies a message that has reached its threshold to its backout queue or the dead-letter queue. False if it has
    /// not, or neither takes it.
    bool backOutIfDue(const Queue& queue, const Entry& entry);
    /// For the log, as in "message ID:… of subscription 'a' has failed 6 times".
    std::string describeFailure(const Queue& queue, const Entry& entry);

    /// These two stage a message that could not reach that queue on the dead-letter queue. False if none takes it.
    bool stage(UnitOfWork& work, const Entry& entry, const Remote& destination, Reason reason,
               std::string_view subscription = {});
    bool stage(UnitOfWork& work, const wire::Descriptor& descriptor, std::string_view data, const Remote& destination,
               Reason reason);

    /// The name under which retire() would keep that subscription's backlog.
    static std::string retiredName(const Subscription& subscription);
    /// Keeps the managed queue of a subscription that ends, with all its messages set aside. Nothing is copied, so what
    /// sessions still hold or have staged ends up there too.
    void retire(const Subscription& subscription, Queue& queue);

private:
    /// Null for a message that is no subscription's copy.
    const Subscription* subscriptionOf(const Queue& queue, const Entry& entry);
    static Rule ruleOf(const Queue& queue, const Subscription* subscription);
    wire::SetAside backoutOf(const Queue& queue, const Entry& entry);
    std::optional<Content> contentOf(const Entry& entry);
    /// Returns why that queue does not take it; empty if it does.
    std::string stageBackout(UnitOfWork& work, const Queue& from, std::string_view to, const Entry& entry,
                             const wire::SetAside& aside);
    /// `original` is null for a message that was on no queue.
    bool stageLetter(UnitOfWork& work, wire::Descriptor descriptor, std::string_view data, std::string_view topic,
                     const Entry* original, const wire::SetAside& aside);

    QueueManager& manager_;
};

struct Replayed {
    std::size_t sent = 0;
    /// Those that match but cannot go back now, and the cause for the first of them.
    std::size_t left = 0;
    std::string obstacle;
};

/// Sends the set-aside messages of a queue that match back to where each came from. Throws Refusal.
Replayed replay(QueueManager& manager, const Principal& principal, Queue& queue, const Filter& filter);

} // namespace orchard::core
