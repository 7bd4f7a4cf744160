#pragma once

#include "core/queues/filling.hpp"

namespace orchard::core {

/// A Filling that goes from front to back, so that consumers may follow it.
class GradualFilling {
public:
    /// The sequence numbers that are left.
    struct Range {
        std::int64_t next = 0;
        std::int64_t count = 0;
    };

    GradualFilling(const std::shared_ptr<Queue>& queue, std::size_t count)
        : GradualFilling(queue, Range{queue->lastSequence() + 1, static_cast<std::int64_t>(count)}) {}
    /// For a range that was reserved before.
    GradualFilling(std::shared_ptr<Queue> queue, Range range) : queue_(std::move(queue)), range_(range) {
        letConsumersFollow();
    }

    Queue& queue() const { return *queue_; }
    Range range() const { return range_; }
    /// Asks for no room. Once the range is used up, entries go to the end of the queue.
    EntryKey place(Entry entry) {
        queue_->reserve(entry);
        if (range_.count == 0) {
            return queue_->place(std::move(entry));
        }
        --range_.count;
        return filling_->place(std::move(entry), range_.next++);
    }
    /// They may take what has been placed so far.
    void letConsumersFollow() { filling_.emplace(queue_, range_.next, range_.count); }

private:
    std::shared_ptr<Queue> queue_;
    Range range_;
    std::optional<Filling> filling_;
};

} // namespace orchard::core
