#include <api/conversions.hpp>
#include <api/message_data.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>

void orchard::api::NumberEncoding::requireIeee() const {
    if ((word >> 8 & 0xF) == 3) {
        throw jms::MessageFormatException{fmt::format(
            "encoding {} has System/390 floating point, which Orchard does not convert; use readBytes or writeBytes",
            word)};
    }
}

namespace orchard::jms {
namespace {

using api::MessageAccess;

constexpr std::size_t maxUtfBytes = 0xFFFF;

std::string_view unread(BytesMessage& message) {
    const std::string_view body = MessageAccess::readableBody(message, BodyType::Bytes).body;
    return body.substr(std::min(MessageAccess::cursor(message).position, body.size()));
}

std::string_view peek(BytesMessage& message, std::size_t count) {
    const std::string_view rest = unread(message);
    if (rest.size() < count) {
        throw MessageEOFException{fmt::format("cannot read {} bytes: the body has {} left", count, rest.size())};
    }
    return rest.substr(0, count);
}

void advance(BytesMessage& message, std::size_t count) {
    MessageAccess::cursor(message).position += count;
}

template <class T>
T peekNumber(BytesMessage& message, std::endian order = std::endian::big) {
    std::array<char, sizeof(T)> bytes{};
    std::ranges::copy(peek(message, sizeof(T)), bytes.begin());
    if (order != std::endian::native) {
        std::ranges::reverse(bytes);
    }
    return std::bit_cast<T>(bytes);
}

template <class T>
T readNumber(BytesMessage& message) {
    constexpr bool floating = std::is_floating_point_v<T>;
    const api::NumberEncoding encoding = MessageAccess::data(message).encoding;
    if constexpr (floating) {
        encoding.requireIeee();
    }
    const T number = peekNumber<T>(message, encoding.reverses(floating) ? std::endian::little : std::endian::big);
    advance(message, sizeof(T));
    return number;
}

template <class T>
void writeBigEndian(BytesMessage& message, T number) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(number);
    if constexpr (std::endian::native == std::endian::little) {
        std::ranges::reverse(bytes);
    }
    message.writeBytes(bytes);
}

template <class T>
void writeNumber(BytesMessage& message, T number) {
    writeBigEndian(message, number);
    if constexpr (sizeof(T) > 1) {
        api::MessageData& data = MessageAccess::edit(message);
        data.numbers.push_back({data.body.size() - sizeof(T), sizeof(T), std::is_floating_point_v<T>});
    }
}

} // namespace

BytesMessage::BytesMessage(ByteView bytes) : BytesMessage{} {
    writeBytes(bytes);
}

void BytesMessage::reset() {
    MessageAccess::resetBody(*this);
}

std::int64_t BytesMessage::getBodyLength() const {
    return std::ssize(MessageAccess::readableBody(*this, bodyType).body);
}

int BytesMessage::readBytes(ByteBuffer buffer) {
    const std::string_view rest = unread(*this);
    if (rest.empty()) {
        return -1;
    }
    const std::size_t count = rest.copy(buffer.data(), std::min(buffer.size(), std::size_t{INT_MAX}));
    advance(*this, count);
    return static_cast<int>(count);
}

int BytesMessage::readBytes(ByteBuffer buffer, std::int64_t length) {
    return readBytes({buffer.data(), api::slice({buffer.data(), buffer.size()}, 0, length).size()});
}

void BytesMessage::writeBytes(ByteView bytes) {
    MessageAccess::writableBody(*this, bodyType).body.append(bytes.chars());
}

void BytesMessage::writeBytes(ByteView bytes, std::int64_t offset, std::int64_t length) {
    writeBytes(api::slice(bytes.chars(), offset, length));
}

std::string BytesMessage::readUTF() {
    const std::size_t total = sizeof(std::uint16_t) + peekNumber<std::uint16_t>(*this);
    const auto units = api::fromModifiedUtf8(peek(*this, total).substr(sizeof(std::uint16_t)));
    auto text = units ? api::utf16ToUtf8(*units) : std::nullopt;
    if (!text) {
        throw MessageFormatException{"the next bytes of the body are not a string that writeUTF wrote"};
    }
    advance(*this, total);
    return std::move(*text);
}

void BytesMessage::writeUTF(std::string_view text) {
    const auto units = api::utf8ToUtf16(text);
    if (!units) {
        throw MessageFormatException{fmt::format("writeUTF needs valid UTF-8, which {} is not", api::quote(text))};
    }
    const std::string bytes = api::toModifiedUtf8(*units);
    if (bytes.size() > maxUtfBytes) {
        throw MessageFormatException{
            fmt::format("writeUTF holds at most 65535 bytes, not {}; use writeBytes", bytes.size())};
    }
    writeBigEndian(*this, static_cast<std::uint16_t>(bytes.size()));
    writeBytes(bytes);
}

void BytesMessage::writeObject(const Value& value) {
    const auto write = [this]<class Held>(const Held& held) {
        if constexpr (std::same_as<Held, std::monostate>) {
            throw NullPointerException{"a bytes body cannot hold a null"};
        } else if constexpr (std::same_as<Held, std::string>) {
            writeUTF(held);
        } else if constexpr (std::same_as<Held, Bytes>) {
            writeBytes(held);
        } else {
            writeNumber(*this, held);
        }
    };
    std::visit(write, value);
}

int BytesMessage::readUnsignedByte() {
    return readNumber<std::uint8_t>(*this);
}

int BytesMessage::readUnsignedShort() {
    return readNumber<std::uint16_t>(*this);
}

bool BytesMessage::readBoolean() {
    return readByte() != 0;
}

void BytesMessage::writeBoolean(bool value) {
    writeNumber(*this, value);
}

std::int8_t BytesMessage::readByte() {
    return readNumber<std::int8_t>(*this);
}

void BytesMessage::writeByte(std::int8_t value) {
    writeNumber(*this, value);
}

std::int16_t BytesMessage::readShort() {
    return readNumber<std::int16_t>(*this);
}

void BytesMessage::writeShort(std::int16_t value) {
    writeNumber(*this, value);
}

char16_t BytesMessage::readChar() {
    return readNumber<char16_t>(*this);
}

void BytesMessage::writeChar(char16_t value) {
    writeNumber(*this, value);
}

std::int32_t BytesMessage::readInt() {
    return readNumber<std::int32_t>(*this);
}

void BytesMessage::writeInt(std::int32_t value) {
    writeNumber(*this, value);
}

std::int64_t BytesMessage::readLong() {
    return readNumber<std::int64_t>(*this);
}

void BytesMessage::writeLong(std::int64_t value) {
    writeNumber(*this, value);
}

float BytesMessage::readFloat() {
    return readNumber<float>(*this);
}

void BytesMessage::writeFloat(float value) {
    writeNumber(*this, value);
}

double BytesMessage::readDouble() {
    return readNumber<double>(*this);
}

void BytesMessage::writeDouble(double value) {
    writeNumber(*this, value);
}

} // namespace orchard::jms
