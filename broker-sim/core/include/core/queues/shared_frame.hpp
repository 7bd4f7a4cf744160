#pragma once

#include "core/queues/queue_services.hpp"
#include "wire/frame.hpp"

namespace orchard::core {

/// A frame that a client has put, in one buffer for all the queues that it goes to. Its messages are not persistent,
/// and have no expiry, delay or message group.
class SharedFrame {
public:
    /// The frame's descriptor is complete, and its items are checked. `topic` is empty for a put on a queue.
    SharedFrame(QueueServices& services, const wire::Frame& frame, const wire::FrameSummary& summary,
                std::string_view topic);
    SharedFrame(const SharedFrame&) = delete;
    SharedFrame& operator=(const SharedFrame&) = delete;
    ~SharedFrame();

    const wire::Frame& frame() const { return frame_; }
    const wire::FrameSummary& summary() const { return summary_; }
    Millis putAt() const { return putAt_; }
    /// These two are of the messages from `first` and below `beyond`.
    std::string_view items(std::size_t first, std::size_t beyond) const;
    Tally tally(std::size_t first, std::size_t beyond) const;
    /// An ordinary entry for one of its messages. All the queues get the same Message.
    Entry unpack(std::size_t index);

private:
    /// Of the messages in front of one.
    struct Totals {
        std::uint32_t itemBytes = 0;
        std::uint32_t dataBytes = 0;
    };

    QueueServices& services_;
    const std::shared_ptr<Footprint> sender_;
    const Millis putAt_;
    /// The topic, the header and the items.
    std::string bytes_;
    std::string_view topic_;
    wire::Frame frame_;
    const wire::FrameSummary summary_;
    std::vector<Totals> totals_;
    std::vector<MessageRef> unpacked_;
    const std::size_t cost_;
};

/// Consecutive messages of a frame, on one queue.
struct FrameRange {
    std::shared_ptr<SharedFrame> frame;
    std::size_t first = 0;
    std::size_t beyond = 0;
    /// Of the first. The others have those that follow.
    EntryKey key = 0;

    std::size_t size() const { return beyond - first; }
    Tally tally() const { return frame->tally(first, beyond); }
    std::string_view items() const { return frame->items(first, beyond); }
};

} // namespace orchard::core
