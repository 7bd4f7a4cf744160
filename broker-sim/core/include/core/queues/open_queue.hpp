#pragma once

#include "core/queues/queue.hpp"

namespace orchard::core {

/// Counts a use of a queue for as long as it lives, and points to the queue. An empty one points to none.
class OpenQueue {
public:
    struct Use {
        bool input = false;
        bool exclusive = false;
        bool output = false;
        /// Without this, the use shows only in IPPROCS, and does not keep the queue from being deleted.
        bool isHandle = true;
    };

    OpenQueue() = default;
    /// Throws Refusal if the queue is open for input, and either use is exclusive.
    OpenQueue(std::shared_ptr<Queue> queue, Use use);
    OpenQueue(OpenQueue&&) = default;
    OpenQueue& operator=(OpenQueue other) noexcept {
        std::swap(queue_, other.queue_);
        std::swap(use_, other.use_);
        return *this;
    }
    ~OpenQueue();

    Queue* get() const { return queue_.get(); }
    Queue* operator->() const { return queue_.get(); }
    Queue& operator*() const { return *queue_; }
    explicit operator bool() const { return queue_ != nullptr; }

private:
    std::shared_ptr<Queue> queue_;
    Use use_;
};

} // namespace orchard::core
