#include "orchard/frame_writer.hpp"

#include <wire/frame.hpp>

namespace orchard::mq {

bool FrameWriter::write(std::int32_t handle, const EncodedMessage& message, const wire::PutOptions& options) {
    Link& link = conversation_.link();
    const wire::FrameItem item{message.descriptor.messageId, message.properties, message.body};
    // With room to spare, the queue manager can pass the frame on in one segment too.
    constexpr std::size_t roomForHeads = 128 + sizeof(wire::Descriptor);
    const std::size_t most = std::min(link.framing().maxSegment, wire::Frame::mostBytes) - roomForHeads;
    if (options.version != 1 || message.header.empty() || item.messageId.isZero() ||
        message.header.size() + item.size() > most) {
        return false;
    }
    descriptor_.messageId = item.messageId;
    wire::SegmentWriter* frame = link.openSegmentOf(conversation_);
    if (frame == nullptr || size_ + item.size() > most ||
        unpackedSize_ + message.size() > wire::Frame::mostUnpackedBytes || handle != handle_ ||
        options.options != options_ || message.header != header_ ||
        std::memcmp(&message.descriptor, &descriptor_, sizeof descriptor_) != 0) {
        frame = &conversation_.sendOpen(wire::SegmentType::Spi, handle_ = handle);
        wire::extension::write(*frame, wire::extension::PutFrame{options_ = options.options});
        writeFrameHead(*frame, descriptor_ = message.descriptor, header_ = message.header);
        size_ = header_.size();
        unpackedSize_ = 0;
    }
    item.write(frame->buffer());
    size_ += item.size();
    unpackedSize_ += message.size();
    return true;
}

} // namespace orchard::mq
