#include "core/queues/shared_frame.hpp"

#include "core/messages/put.hpp"

namespace orchard::core {

SharedFrame::SharedFrame(QueueServices& services, const wire::Frame& frame, const wire::FrameSummary& summary,
                         std::string_view topic)
    : services_(services),
      sender_(services.journal.author() != nullptr ? services.journal.author()->shared_from_this() : nullptr),
      putAt_(services.env.now()), summary_(summary),
      cost_(heapCost(sizeof(SharedFrame)) + heapCost(topic.size() + frame.header.size() + frame.items.size()) +
            heapCost(summary.count * (sizeof(Totals) + sizeof(MessageRef)))) {
    bytes_.reserve(topic.size() + frame.header.size() + frame.items.size());
    const std::string_view bytes = bytes_.append(topic).append(frame.header).append(frame.items);
    topic_ = bytes.substr(0, topic.size());
    frame_ = {frame.descriptor, bytes.substr(topic.size(), frame.header.size()),
              bytes.substr(topic.size() + frame.header.size())};
    totals_.reserve(summary.count + 1);
    totals_.emplace_back();
    for (std::string_view items = frame_.items; !items.empty();) {
        const wire::FrameItem item = wire::FrameItem::take(items);
        totals_.push_back({static_cast<std::uint32_t>(totals_.back().itemBytes + item.size()),
                           static_cast<std::uint32_t>(totals_.back().dataBytes + frame_.dataSize(item))});
    }
    services_.env.memory.take(cost_);
    services_.frames.bytes += std::max(cost_, summary_.bytes);
}

SharedFrame::~SharedFrame() {
    services_.env.memory.giveBack(cost_);
    services_.frames.bytes -= std::max(cost_, summary_.bytes);
}

std::string_view SharedFrame::items(std::size_t first, std::size_t beyond) const {
    return frame_.items.substr(totals_[first].itemBytes, totals_[beyond].itemBytes - totals_[first].itemBytes);
}

Tally SharedFrame::tally(std::size_t first, std::size_t beyond) const {
    return {beyond - first, totals_[beyond].dataBytes - totals_[first].dataBytes};
}

Entry SharedFrame::unpack(std::size_t index) {
    unpacked_.resize(summary_.count);
    MessageRef& message = unpacked_[index];
    if (!message) {
        std::string_view bytes = items(index, index + 1);
        const wire::FrameItem item = wire::FrameItem::take(bytes);
        wire::Descriptor descriptor = frame_.descriptor;
        descriptor.messageId = item.messageId;
        frame_.unpack(item, services_.frames.unpacked);
        const Journal::OnBehalfOf sender(services_.journal, sender_.get());
        message = services_.messages.add(services_.messages.compose(descriptor, topic_, services_.frames.unpacked));
        setKeys(*message, descriptor);
    }
    return {.message = message, .priority = static_cast<std::uint8_t>(frame_.descriptor.priority)};
}

} // namespace orchard::core
