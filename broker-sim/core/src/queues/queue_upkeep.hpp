#pragma once

#include "core/queues/long_jobs.hpp"

namespace orchard::core {

/// Does what time asks of one queue: it wakes postponed messages and discards expired ones. Of a deleted queue it
/// erases all that no consumer holds, and keeps the queue alive until then.
class QueueUpkeep final : public LongJob {
public:
    explicit QueueUpkeep(std::shared_ptr<Queue> queue) : queue_(std::move(queue)), env_(queue_->services().env) {}

    State goOn(Effort& effort) override;

private:
    /// These four return false if they must go on in another slice.
    bool wakePostponed(Effort& effort);
    bool discardExpired(Effort& effort);
    bool handlePages(Effort& effort);
    bool eraseUnheld(Effort& effort);
    /// An expiry report needs the message's body.
    bool mayExpire(Queue::Position position, Effort& effort) const;
    /// If it is not, the queue's alarm rings by then.
    bool isDue(Millis time);

    std::shared_ptr<Queue> queue_;
    const Environment& env_;
};

} // namespace orchard::core
