#include <api/conversions.hpp>
#include <api/message_data.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <climits>

namespace orchard::jms {
namespace {

using api::MessageAccess;

const Value& current(StreamMessage& message) {
    const auto& stream = MessageAccess::readableBody(message, BodyType::Stream).stream;
    const std::size_t position = MessageAccess::cursor(message).position;
    if (position >= stream.size()) {
        throw MessageEOFException{fmt::format("all {} values of the stream have been read", stream.size())};
    }
    return stream[position];
}

/// Advances only if the conversion succeeds, so that the value can be read again as another type.
template <class Convert>
auto read(StreamMessage& message, Convert convert) {
    const Value& value = current(message);
    const auto cursor = MessageAccess::cursor(message);
    if (cursor.insideField) {
        throw MessageFormatException{"a bytes value is partly read; call readBytes() until it returns less than the "
                                     "buffer's size"};
    }
    auto result = convert(value, std::string_view{});
    ++cursor.position;
    return result;
}

} // namespace

void StreamMessage::reset() {
    MessageAccess::resetBody(*this);
}

Value StreamMessage::readObject() {
    return read(*this, [](const Value& value, std::string_view) { return value; });
}

void StreamMessage::writeObject(Value value) {
    MessageAccess::writableBody(*this, bodyType).stream.push_back(std::move(value));
}

std::optional<std::string> StreamMessage::readString() {
    return read(*this, api::valueAsString);
}

void StreamMessage::writeString(std::optional<std::string_view> value) {
    writeObject(api::stringValue(value));
}

int StreamMessage::readBytes(ByteBuffer buffer) {
    const Bytes* field = api::valueAsBytes(current(*this), {});
    const auto cursor = MessageAccess::cursor(*this);
    const bool exhausted = field == nullptr || (cursor.insideField && cursor.fieldOffset == field->size());
    std::size_t count = 0;
    if (!exhausted) {
        count = std::min({buffer.size(), field->size() - cursor.fieldOffset, std::size_t{INT_MAX}});
        std::copy_n(field->data() + cursor.fieldOffset, count, buffer.data());
    }
    cursor.insideField = !exhausted && !field->empty() && count == buffer.size();
    cursor.fieldOffset = cursor.insideField ? cursor.fieldOffset + count : 0;
    cursor.position += cursor.insideField ? 0 : 1;
    return exhausted ? -1 : static_cast<int>(count);
}

void StreamMessage::writeBytes(ByteView bytes) {
    writeObject(api::toBytes(bytes.chars()));
}

void StreamMessage::writeBytes(ByteView bytes, std::int64_t offset, std::int64_t length) {
    writeBytes(api::slice(bytes.chars(), offset, length));
}

bool StreamMessage::readBoolean() {
    return read(*this, api::valueAs<bool>);
}

void StreamMessage::writeBoolean(bool value) {
    writeObject(value);
}

std::int8_t StreamMessage::readByte() {
    return read(*this, api::valueAs<std::int8_t>);
}

void StreamMessage::writeByte(std::int8_t value) {
    writeObject(value);
}

std::int16_t StreamMessage::readShort() {
    return read(*this, api::valueAs<std::int16_t>);
}

void StreamMessage::writeShort(std::int16_t value) {
    writeObject(value);
}

char16_t StreamMessage::readChar() {
    return read(*this, api::valueAs<char16_t>);
}

void StreamMessage::writeChar(char16_t value) {
    writeObject(value);
}

std::int32_t StreamMessage::readInt() {
    return read(*this, api::valueAs<std::int32_t>);
}

void StreamMessage::writeInt(std::int32_t value) {
    writeObject(value);
}

std::int64_t StreamMessage::readLong() {
    return read(*this, api::valueAs<std::int64_t>);
}

void StreamMessage::writeLong(std::int64_t value) {
    writeObject(value);
}

float StreamMessage::readFloat() {
    return read(*this, api::valueAs<float>);
}

void StreamMessage::writeFloat(float value) {
    writeObject(value);
}

double StreamMessage::readDouble() {
    return read(*this, api::valueAs<double>);
}

void StreamMessage::writeDouble(double value) {
    writeObject(value);
}

} // namespace orchard::jms
