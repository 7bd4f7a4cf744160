#pragma once

#include "core/queues/unit_of_work.hpp"

namespace orchard::core {

/// Keeps what one consumer brings to a unit of work within its messages' Entry::batchLimit, so that a batch which
/// keeps failing shrinks until the bad message is alone.
///
/// The consumer sees an empty queue until it commits or rolls back. One that would wait for ever to fill its batch
/// gets more after a while.
class BatchLimiter {
public:
    BatchLimiter(Clock& clock, Queue& queue, const UnitOfWork& work, const std::deque<Queue::Held>& lent)
        : clock_(clock), work_(work), lent_(lent), retry_(clock.alarms, [&queue] { queue.wakeConsumers(); }) {}

    /// For a consumer whose latest message need not be the one that it works on. Only a suspect that is alone in its
    /// unit of work can be blamed for a crash.
    void isolateSuspects() { isolatesSuspects_ = true; }
    bool hasLimit() const { return limit_ != noLimit; }
    bool admits(const Entry& next) { return (limitOf(next) == 0 && !hasLimit()) || admitsLimited(next); }
    /// Before the consumer is given the message.
    void noteGiven(const Entry& entry);
    /// Before the message joins the unit of work.
    void noteJoining();
    /// A message has been settled alone.
    void noteLeaving();
    /// How many of the consumer's messages the unit of work has.
    std::size_t inWork() const { return workId_ == work_.id() ? inWork_ : 0; }

private:
    static constexpr std::size_t noLimit = SIZE_MAX;

    std::size_t limitOf(const Entry& entry) const { return isolatesSuspects_ && entry.suspect ? 1 : entry.batchLimit; }
    bool admitsLimited(const Entry& next);
    void followWork();
    void tighten(const Entry& entry);

    const Clock& clock_;
    const UnitOfWork& work_;
    const std::deque<Queue::Held>& lent_;
    std::uint64_t workId_ = 0;
    std::size_t inWork_ = 0;
    std::size_t limit_ = noLimit;
    std::optional<Millis> withheldSince_;
    bool isLifted_ = false;
    bool isolatesSuspects_ = false;
    /// How often in a row the limit was lifted because the consumer went on waiting.
    std::size_t lifts_ = 0;
    Alarm retry_;
};

} // namespace orchard::core
