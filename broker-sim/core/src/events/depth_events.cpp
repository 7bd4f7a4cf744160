// The part of Queue that raises performance events.

#include "core/queue.hpp"
#include "wire/pcf_ids.hpp"

#include <limits>

namespace orchard::core {
namespace {

namespace pcf = wire::pcf;

std::int32_t clamped(std::uint64_t number) {
    return static_cast<std::int32_t>(std::min<std::uint64_t>(number, std::numeric_limits<std::int32_t>::max()));
}

} // namespace

void Queue::setDepthMarks() {
    const auto hundredths = [this](std::string_view percent) {
        return settings_.maxDepth * static_cast<std::size_t>(definition_.number(percent));
    };
    depthWatch_.highFrom = definition_.is("QDPHIEV", "ENABLED") ? (hundredths("QDEPTHHI") + 99) / 100
                                                                : std::numeric_limits<std::size_t>::max();
    depthWatch_.lowBelow = definition_.is("QDPLOEV", "ENABLED") ? hundredths("QDEPTHLO") / 100 + 1 : 0;
}

void Queue::noteRefused(Reason reason) {
    if (reason == Reason::QFull && definition_.is("QDPMAXEV", "ENABLED")) {
        raiseDepthEvent(pcf::event::queueFull);
    }
}

void Queue::raiseDepthEvent(std::int32_t reason) {
    if (!context_.events.enabled().performance || deleted_) {
        return;
    }
    DepthWatch& watch = depthWatch_;
    const Millis elapsed = std::max<Millis>(context_.now - watch.since, 0);
    context_.events.raise({eventQueue::performance,
                           pcf::command::performanceEvent,
                           reason,
                           {{pcf::id::baseObjectName, name()},
                            {pcf::id::timeSinceReset, clamped(static_cast<std::uint64_t>(elapsed / 1000))},
                            {pcf::id::highDepth, clamped(std::max(watch.highest, status_.depth))},
                            {pcf::id::enqueued, clamped(status_.puts.messages() - watch.putsBefore)},
                            {pcf::id::dequeued, clamped(status_.gets.messages() - watch.getsBefore)}}});
    watch = {.since = context_.now,
             .highest = status_.depth,
             .putsBefore = status_.puts.messages(),
             .getsBefore = status_.gets.messages()};

    // Each event switches itself off and those that can follow it on, so that a queue near a limit reports it once.
    if (reason == pcf::event::depthLow) {
        definition_.set("QDPHIEV", "ENABLED");
    } else if (reason == pcf::event::depthHigh) {
        definition_.set("QDPHIEV", "DISABLED");
    }
    definition_.set("QDPLOEV", reason == pcf::event::depthLow ? "DISABLED" : "ENABLED");
    definition_.set("QDPMAXEV", reason == pcf::event::queueFull ? "DISABLED" : "ENABLED");
    setDepthMarks();
    context_.events.noteSwitched(shared_from_this());
}

} // namespace orchard::core
