#include "mapping/frame_decoder.hpp"

namespace orchard::mq {

void FrameDecoder::begin(const wire::Frame& frame) {
    frame_ = frame;
    std::string_view others = frame.items;
    wire::FrameItem::take(others);
    prototype_ = others.empty() ? std::nullopt : decodeHeaders();
}

std::optional<jms::Message> FrameDecoder::decodeHeaders() const {
    static constexpr wire::Chars<8> textFormat = wire::format::text, noFormat;
    const auto header = wire::Reader(frame_.header, wire::ByteOrder::Big).read<wire::Rfh2Header>();
    if (header.ccsid != wire::utf8 || (header.format != textFormat && header.format != noFormat)) {
        return std::nullopt;
    }
    jms::Message message = decoder_.decode(frame_.descriptor, frame_.header);
    const api::MessageData& data = api::MessageAccess::data(message);
    const jms::BodyType type = message.getBodyType();
    const bool hasFlatBody =
        type == jms::BodyType::Text || type == jms::BodyType::Bytes || type == jms::BodyType::Object;
    // With MSGBODY(MQ) the headers are in the body, and with MDREAD a property has the message's id.
    return hasFlatBody && data.body.empty() && data.properties.empty() ? std::optional(std::move(message))
                                                                       : std::nullopt;
}

std::optional<jms::Message> FrameDecoder::copyPrototype(const wire::FrameItem& item) try {
    const bool isText = prototype_->getBodyType() == jms::BodyType::Text;
    if (isText && api::findInvalidUtf8(item.body) != std::string_view::npos) {
        return std::nullopt;
    }
    jms::Message message = *prototype_;
    api::MessageData& data = api::MessageAccess::edit(message);
    data.messageId = std::bit_cast<api::RawId>(item.messageId);
    data.body = std::string(item.body);
    data.bodySet = isText ? data.bodySet : !item.body.empty();
    if (!item.properties.empty()) {
        userFolder_.read(item.properties, data.properties);
    }
    return message;
} catch (const wire::WireError&) {
    return std::nullopt;
}

jms::Message FrameDecoder::decode(const wire::FrameItem& item) {
    if (std::optional<jms::Message> message = prototype_ ? copyPrototype(item) : std::nullopt) {
        return std::move(*message);
    }
    frame_.descriptor.messageId = item.messageId;
    frame_.unpack(item, unpacked_);
    return decoder_.decode(frame_.descriptor, unpacked_);
}

} // namespace orchard::mq
