#include "core/queues/framed_part.hpp"

#include "core/queues/consumer.hpp"

namespace orchard::core {
namespace {

/// Frames cannot be paged out, and all queues share the room for them. So a slow consumer does not keep any.
constexpr Millis longestInFrame = 200;
/// Its two lists.
constexpr std::size_t framedPartCost = 2048;

} // namespace

FramedPart::FramedPart(Queue& queue, Consumer& consumer)
    : queue_(queue), consumer_(consumer), services_(queue.services()),
      alarm_(services_.env.clock.alarms, [this] { keepTime(); }), memory_(services_.env.memory, framedPartCost) {
    alarm_.set(services_.env.now() + longestInFrame);
}

bool FramedPart::suits(const Queue& queue) {
    const Consumer::Feed* feed = queue.consumers_.size() == 1 ? queue.consumers_.front()->feed() : nullptr;
    return feed != nullptr && feed->takesFrames() && queue.consumers_.front()->seeker().takesEverything() &&
           !queue.paged_ && queue.settings().canGet && !queue.settings().aside && queue.restingCount() == 0 &&
           queue.depthEvents_.areOff();
}

std::size_t FramedPart::place(Queue& queue, const std::shared_ptr<SharedFrame>& frame) {
    if (suits(queue)) {
        if (!queue.framed_) {
            queue.framed_ = std::make_unique<FramedPart>(queue, *queue.consumers_.front());
        }
        const std::size_t most = queue.services().frames.messages + frame->summary().count;
        queue.framed_->add(frame);
        return most - queue.services().frames.messages;
    }
    for (std::size_t index = 0; index < frame->summary().count; ++index) {
        Entry entry = frame->unpack(index);
        queue.reserve(entry);
        queue.place(std::move(entry));
    }
    return frame->summary().count;
}

void FramedPart::add(const std::shared_ptr<SharedFrame>& frame) {
    const std::size_t count = frame->summary().count;
    const EntryKey key = queue_.keyFor(frame->frame().descriptor.priority, queue_.lastSequence_ + 1);
    queue_.lastSequence_ += static_cast<std::int64_t>(count);
    if (!waiting_.empty() && waiting_.back().key > key) {
        unpack(); // It overtakes them.
    }
    const Tally tally = waiting_.emplace_back(FrameRange{frame, 0, count, key}).tally();
    QueueStatus& status = queue_.status();
    status.puts.nonPersistent += tally;
    status.lastPut = services_.env.wallNow();
    status.depth += count;
    status.bytes += static_cast<std::int64_t>(tally.bytes);
    services_.totalDepth += count;
    services_.frames.messages += count;
    queue_.depthEvents_.reaches(status.depth);
    queue_.wakeConsumers();

    // No more than can be unpacked in one turn.
    const MemoryBudget& memory = services_.env.memory;
    const auto areTooMany = [&] {
        return services_.frames.messages > memory.mostResident() || services_.frames.bytes > memory.forFrames();
    };
    if (areTooMany()) {
        unpackLent();
    }
    while (areTooMany() && !waiting_.empty()) {
        unpackFirstWaiting();
    }
}

FrameRange FramedPart::takeFront(Ranges& ranges, std::size_t most) {
    FrameRange& front = ranges.front();
    if (most < front.size()) {
        FrameRange part{front.frame, front.first, front.first + most, front.key};
        front.first += most;
        front.key += most;
        return part;
    }
    FrameRange whole = std::move(front);
    ranges.pop_front();
    return whole;
}

const FrameRange& FramedPart::lend(std::size_t most) {
    const FrameRange& range = lent_.emplace_back(takeFront(waiting_, most));
    lentTally_ += range.tally();
    queue_.status().held += range.size();
    queue_.status().lastGet = services_.env.now();
    return range;
}

FrameRange FramedPart::takeLent(std::size_t most) {
    FrameRange range = takeFront(lent_, most);
    lentTally_ -= range.tally();
    services_.frames.messages -= range.size();
    return range;
}

void FramedPart::settle(std::size_t count) {
    Tally tally;
    while (tally.messages < count) {
        tally += takeLent(count - tally.messages).tally();
    }
    QueueStatus& status = queue_.status();
    status.gets.nonPersistent += tally;
    services_.env.counters.gets.nonPersistent += tally;
    status.held -= count;
    status.depth -= count;
    status.bytes -= static_cast<std::int64_t>(tally.bytes);
    services_.totalDepth -= count;
}

void FramedPart::unpackLent(std::size_t count) {
    while (count > 0 && !lent_.empty()) {
        const FrameRange range = takeLent(count);
        count -= range.size();
        for (std::size_t offset = 0; offset < range.size(); ++offset) {
            consumer_.adoptLent(queue_.adoptHeld(range.key + offset, range.frame->unpack(range.first + offset)));
        }
    }
}

void FramedPart::unpackFirstWaiting() {
    const FrameRange range = takeFront(waiting_, SIZE_MAX);
    services_.frames.messages -= range.size();
    for (std::size_t offset = 0; offset < range.size(); ++offset) {
        queue_.adopt(range.key + offset, range.frame->unpack(range.first + offset));
    }
}

void FramedPart::unpack() {
    unpackLent();
    while (!waiting_.empty()) {
        unpackFirstWaiting();
    }
}

void FramedPart::keepTime() {
    const Ranges& oldest = lent_.empty() ? waiting_ : lent_;
    if (const Millis due = oldest.empty() ? 0 : oldest.front().frame->putAt() + longestInFrame;
        due > services_.env.now()) {
        alarm_.set(due);
    } else {
        queue_.unpackFrames();
    }
}

} // namespace orchard::core
