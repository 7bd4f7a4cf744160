#pragma once

#include "core/objects/events.hpp"
#include "core/queues/queue_status.hpp"

namespace orchard::core {

/// The performance events of one queue: depth high, depth low and full.
class DepthEvents {
public:
    explicit DepthEvents(Millis now) : since_(now) {}

    void follow(const Definition& queue);
    /// Notes the depth after a put, and says whether it calls for a high event.
    bool reaches(std::size_t depth) {
        highest_ = std::max(highest_, depth);
        return depth >= highFrom_;
    }
    bool isLow(std::size_t depth) const { return depth < lowBelow_; }
    bool areOff() const { return highFrom_ == SIZE_MAX && lowBelow_ == 0; }
    /// The figures since the last event or reset.
    struct Statistics {
        std::int64_t seconds;
        std::size_t highestDepth;
        std::uint64_t puts;
        std::uint64_t gets;
    };
    Statistics reset(const QueueStatus& status, Millis now);
    /// Makes the event, and changes the queue's event switches.
    Event raise(std::int32_t reason, Definition& queue, const QueueStatus& status, Millis now);

private:
    std::size_t highFrom_ = 0;
    std::size_t lowBelow_ = 0;
    /// An event reports the figures since the last one.
    Millis since_;
    std::size_t highest_ = 0;
    std::uint64_t putsBefore_ = 0;
    std::uint64_t getsBefore_ = 0;
};

} // namespace orchard::core
