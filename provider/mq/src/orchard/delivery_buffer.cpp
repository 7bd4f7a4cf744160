#include "orchard/delivery_buffer.hpp"

namespace orchard::mq {

void DeliveryBuffer::add(const wire::Delivery& delivery) {
    const wire::Descriptor& descriptor = delivery.descriptor;
    append(
        {descriptor,
         {delivery.token, descriptor.messageId, delivery.prefix.index, static_cast<std::uint32_t>(delivery.data.size()),
          descriptor.expiry > 0 ? Clock::now() + std::chrono::milliseconds{100} * descriptor.expiry : never,
          descriptor.persistence == wire::persistence::yes},
         0});
    bytes_ += delivery.data;
}

void DeliveryBuffer::add(const wire::extension::DeliveryFrame& first, const wire::Frame& frame) {
    const auto length = static_cast<std::uint32_t>(frame.header.size() + frame.items.size());
    append({frame.descriptor, {wire::tokenOf(first.key), {}, first.index, length, never, false}, frame.header.size()});
    bytes_.append(frame.header).append(frame.items);
}

void DeliveryBuffer::clear() {
    constexpr std::size_t largestKept = 8 << 20;
    bytes_.clear();
    if (bytes_.capacity() > largestKept) {
        bytes_.shrink_to_fit();
    }
}

DeliveryBuffer& DeliveryBuffer::Reader::clear() {
    buffer_.clear();
    read_ = 0;
    items_ = {};
    return buffer_;
}

void DeliveryBuffer::Reader::next() {
    Head& head = record_.first;
    if (!items_.empty()) {
        ++head.index;
        head.token = wire::tokenOf(wire::keyInToken(head.token) + 1);
    } else {
        std::memcpy(&record_, buffer_.bytes_.data() + read_, sizeof record_);
        const std::string_view data(buffer_.bytes_.data() + read_ + sizeof record_, head.length);
        read_ += sizeof record_ + data.size();
        if (record_.headerLength == 0) {
            item_.body = data;
            return;
        }
        items_ = data.substr(record_.headerLength);
        frames_.begin({record_.descriptor, data.substr(0, record_.headerLength), items_});
    }
    item_ = wire::FrameItem::take(items_);
    head.messageId = item_.messageId;
    head.length = static_cast<std::uint32_t>(record_.headerLength + item_.properties.size() + item_.body.size());
}

jms::Message DeliveryBuffer::Reader::decode() {
    return record_.headerLength == 0 ? decoder_.decode(record_.descriptor, item_.body) : frames_.decode(item_);
}

} // namespace orchard::mq
