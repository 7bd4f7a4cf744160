#pragma once

#include <core/queue_manager.hpp>

#include <deque>

namespace orchard::console {

/// The recent past of a queue manager's totals, so that a chart is full when its page opens. Lives on its thread.
class History {
public:
    struct Sample {
        core::Millis time = 0;
        /// These four count from the start.
        std::uint64_t puts = 0;
        std::uint64_t publications = 0;
        std::uint64_t copies = 0;
        std::uint64_t gets = 0;
        /// Of all queues, less the retained publications and the events.
        std::size_t depth = 0;
    };

    explicit History(core::QueueManager& manager);

    core::Millis startedAt() const { return startedAt_; }
    /// The oldest first.
    const std::deque<Sample>& samples() const { return samples_; }

private:
    void takeSample();

    core::QueueManager& manager_;
    core::Millis startedAt_;
    std::deque<Sample> samples_;
    core::Alarm alarm_;
};

} // namespace orchard::console
