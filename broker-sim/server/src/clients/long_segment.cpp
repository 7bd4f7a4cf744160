#include "clients/long_segment.hpp"

namespace orchard::server {

LongSegment::LongSegment(const wire::Framing& framing, const wire::SegmentHeader& header,
                         const wire::Delivery& delivery, const core::Outgoing& message, std::size_t length)
    : framing_(framing), header_(header), prefix_(delivery.prefix) {
    wire::Writer writer(front_, framing.order);
    writeDeliveryHead(writer, delivery, length);
    front_.erase(0, sizeof(wire::DeliveryPrefix));
    endFrontWith(message, length);
}

LongSegment::LongSegment(const wire::Framing& framing, const wire::SegmentHeader& call, const wire::CallHeader& result,
                         std::string_view structures, const core::Outgoing& message, std::size_t length)
    : framing_(framing), header_(call) {
    header_.type = replyTo(call.type);
    wire::SegmentWriter(front_, framing, header_, result).finish();
    front_.erase(0, headerSize(header_.kind));
    front_ += structures;
    endFrontWith(message, length);
    wire::Writer(front_, framing.order).patch(0, headerSize(wire::HeaderKind::Plain) + size_, wire::ByteOrder::Big);
}

void LongSegment::endFrontWith(const core::Outgoing& message, std::size_t length) {
    dataStart_ = front_.size();
    size_ = dataStart_ + length;
    front_.append(message.head, 0, length);
    message_ = message.source;
    if (!message.rest.empty()) {
        startInBody_ = static_cast<std::size_t>(message.rest.data() - message.content.bytes()->data());
    }
}

void LongSegment::writePart(std::string& out, std::string_view body) {
    const std::size_t room =
        framing_.maxSegment - headerSize(header_.kind) - (prefix_ ? sizeof(wire::DeliveryPrefix) : 0);
    const std::size_t end = std::min(size_, written_ + room);
    header_.flags =
        static_cast<std::uint8_t>((written_ == 0 ? wire::flag::first : 0) | (end == size_ ? wire::flag::last : 0));
    wire::SegmentWriter writer(out, framing_, header_);
    if (prefix_) {
        prefix_->partLength = static_cast<std::int32_t>(end - std::clamp(dataStart_, written_, end));
        writer.write(*prefix_);
        ++prefix_->partIndex;
    }
    const std::size_t frontEnd = std::clamp(front_.size(), written_, end);
    if (written_ < frontEnd) {
        writer.bytes(std::string_view(front_).substr(written_, frontEnd - written_));
    }
    if (frontEnd < end) {
        writer.bytes(body.substr(startInBody_ + frontEnd - front_.size(), end - frontEnd));
    }
    writer.finish();
    written_ = end;
}

} // namespace orchard::server
