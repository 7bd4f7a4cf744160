#include "core/queues/depth_events.hpp"

#include "wire/pcf_ids.hpp"

#include <limits>

namespace orchard::core {
namespace {

namespace pcf = wire::pcf;

std::int32_t clamped(std::uint64_t number) {
    return static_cast<std::int32_t>(std::min<std::uint64_t>(number, std::numeric_limits<std::int32_t>::max()));
}

} // namespace

void DepthEvents::follow(const Definition& queue) {
    const auto hundredths = [&queue](Attr percent) {
        return static_cast<std::size_t>(queue.number(Attr::MAXDEPTH) * queue.number(percent));
    };
    highFrom_ = queue.is(Attr::QDPHIEV, "ENABLED") ? (hundredths(Attr::QDEPTHHI) + 99) / 100
                                                   : std::numeric_limits<std::size_t>::max();
    lowBelow_ = queue.is(Attr::QDPLOEV, "ENABLED") ? hundredths(Attr::QDEPTHLO) / 100 + 1 : 0;
}

DepthEvents::Statistics DepthEvents::reset(const QueueStatus& status, Millis now) {
    const std::uint64_t puts = status.puts.messages();
    const std::uint64_t gets = status.gets.messages();
    return {std::max<Millis>(now - std::exchange(since_, now), 0) / 1000,
            std::max(std::exchange(highest_, status.depth), status.depth), puts - std::exchange(putsBefore_, puts),
            gets - std::exchange(getsBefore_, gets)};
}

Event DepthEvents::raise(std::int32_t reason, Definition& queue, const QueueStatus& status, Millis now) {
    const Statistics figures = reset(status, now);
    Event event{eventQueue::performance,
                pcf::command::performanceEvent,
                reason,
                {{pcf::id::baseObjectName, queue.name},
                 {pcf::id::timeSinceReset, clamped(static_cast<std::uint64_t>(figures.seconds))},
                 {pcf::id::highDepth, clamped(figures.highestDepth)},
                 {pcf::id::enqueued, clamped(figures.puts)},
                 {pcf::id::dequeued, clamped(figures.gets)}}};

    // Each event switches itself off and those that can follow it on, so that a queue near a limit reports it once.
    if (reason == pcf::event::depthLow) {
        queue.set(Attr::QDPHIEV, "ENABLED");
    } else if (reason == pcf::event::depthHigh) {
        queue.set(Attr::QDPHIEV, "DISABLED");
    }
    queue.set(Attr::QDPLOEV, reason == pcf::event::depthLow ? "DISABLED" : "ENABLED");
    queue.set(Attr::QDPMAXEV, reason == pcf::event::queueFull ? "DISABLED" : "ENABLED");
    follow(queue);
    return event;
}

} // namespace orchard::core
