#include <api/message_data.hpp>

namespace orchard::jms {
namespace {

using api::MessageAccess;

void setWholeBody(Message& message, BodyType type, std::string body) {
    api::MessageData& data = MessageAccess::writableBody(message, type);
    data.body = std::move(body);
    data.bodySet = true;
}

} // namespace

TextMessage::TextMessage(std::string text) : TextMessage{} {
    setText(std::move(text));
}

std::string TextMessage::getText() const {
    return MessageAccess::readableBody(*this, bodyType).body;
}

bool TextMessage::hasText() const noexcept {
    const api::MessageData& data = MessageAccess::data(*this);
    return data.bodySet || !data.body.empty();
}

void TextMessage::setText(std::string text) {
    setWholeBody(*this, bodyType, std::move(text));
}

ObjectMessage::ObjectMessage(ByteView serialized) : ObjectMessage{} {
    setObject(serialized);
}

std::optional<Bytes> ObjectMessage::getObject() const {
    return getBody<std::optional<Bytes>>();
}

void ObjectMessage::setObject(ByteView serialized) {
    setWholeBody(*this, bodyType, std::string{serialized.chars()});
}

} // namespace orchard::jms
