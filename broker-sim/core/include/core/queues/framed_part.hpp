#pragma once

#include "core/queues/shared_frame.hpp"

#include <deque>

namespace orchard::core {

class Consumer;

/// The messages of a queue that are still in their frames, on their way to its only consumer. They count in its depth
/// and have their keys, but no entries. Whatever needs more of them than lending and acknowledging unpacks them first.
class FramedPart {
public:
    FramedPart(Queue& queue, Consumer& consumer);
    FramedPart(const FramedPart&) = delete;
    FramedPart& operator=(const FramedPart&) = delete;

    /// Whether the queue could keep a frame as it is.
    static bool suits(const Queue& queue);
    /// Puts all of a frame's messages on a queue that has room for them, as entries if it must. Returns how many
    /// entries that has made.
    static std::size_t place(Queue& queue, const std::shared_ptr<SharedFrame>& frame);

    /// The first of those that wait for the consumer, or null.
    const FrameRange* waiting() const { return waiting_.empty() ? nullptr : &waiting_.front(); }
    /// Lends the consumer up to `most` of that range. The result lasts until the next change.
    const FrameRange& lend(std::size_t most);
    /// They are the last that the consumer was lent.
    const Tally& lent() const { return lentTally_; }
    /// Removes the first `count` that are lent, because they were acknowledged.
    void settle(std::size_t count);
    /// Gives the consumer entries for the first `count` that are lent.
    void unpackLent(std::size_t count = SIZE_MAX);
    /// Gives all of them entries.
    void unpack();

private:
    using Ranges = std::deque<FrameRange>;

    static FrameRange takeFront(Ranges& ranges, std::size_t most);
    void add(const std::shared_ptr<SharedFrame>& frame);
    FrameRange takeLent(std::size_t most);
    void unpackFirstWaiting();
    void keepTime();

    Queue& queue_;
    Consumer& consumer_;
    QueueServices& services_;
    /// In the order of their keys.
    Ranges waiting_;
    Ranges lent_;
    Tally lentTally_;
    Alarm alarm_;
    MemoryShare memory_;
};

} // namespace orchard::core
