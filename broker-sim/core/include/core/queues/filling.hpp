#pragma once

#include "core/queues/queue.hpp"

namespace orchard::core {

/// A range of a queue's sequence numbers that is filled over several turns. While this lives, consumers get nothing
/// from the start of the range on, so they find all of it there, and in front of what was put later.
class Filling {
public:
    /// Reserves the next `count` numbers.
    Filling(std::shared_ptr<Queue> queue, std::int64_t count) : Filling(queue, queue->lastSequence() + 1, count) {}
    /// For a range that was reserved before. From 0, it keeps consumers from the whole queue.
    Filling(std::shared_ptr<Queue> queue, std::int64_t first, std::int64_t count)
        : queue_(std::move(queue)), first_(first) {
        queue_->beginFilling(first, count);
    }
    Filling(const Filling&) = delete;
    Filling& operator=(const Filling&) = delete;
    ~Filling() { queue_->endFilling(first_); }

    Queue& queue() const { return *queue_; }
    std::int64_t first() const { return first_; }
    /// The queue must have reserved room for the entry.
    EntryKey place(Entry entry, std::int64_t sequence) { return queue_->place(std::move(entry), sequence); }

private:
    std::shared_ptr<Queue> queue_;
    std::int64_t first_;
};

} // namespace orchard::core
