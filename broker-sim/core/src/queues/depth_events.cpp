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

Event DepthEvents::raise(std::int32_t reason, Definition& queue, const QueueStatus& status, Millis now) {
    const Millis elapsed = std::max<Millis>(now - since_, 0);
    Event event{eventQueue::performance,
                pcf::command::performanceEvent,
                reason,
                {{pcf::id::baseObjectName, queue.name},
                 {pcf::id::timeSinceReset, clamped(static_cast<std::uint64_t>(elapsed / 1000))},
                 {pcf::id::highDepth, clamped(std::max(highest_, status.depth))},
                 {pcf::id::enqueued, clamped(status.puts.messages() - putsBefore_)},
                 {pcf::id::dequeued, clamped(status.gets.messages() - getsBefore_)}}};
    since_ = now;
    highest_ = status.depth;
    putsBefore_ = status.puts.messages();
    getsBefore_ = status.gets.messages();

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
