#include "mapping/codec.hpp"

#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <bit>

namespace orchard::amqp {
namespace {

template <class Number>
void storeBigEndian(char* place, Number value) {
    const auto bits = static_cast<std::uint64_t>(value);
    for (std::size_t index = 0; index < sizeof value; ++index) {
        place[index] = static_cast<char>(bits >> 8 * (sizeof value - 1 - index));
    }
}

} // namespace

void Writer::code(std::uint8_t formatCode) {
    ++count_;
    out_ += static_cast<char>(formatCode);
}

template <class Number>
void Writer::number(std::uint8_t formatCode, Number value) {
    code(formatCode);
    out_.append(sizeof value, '\0');
    storeBigEndian(&out_[out_.size() - sizeof value], value);
}

void Writer::sized(std::uint8_t shortCode, std::string_view bytes) {
    bytes.size() <= 0xFF ? number(shortCode, static_cast<std::uint8_t>(bytes.size()))
                         : number(shortCode + 0x10, static_cast<std::uint32_t>(bytes.size()));
    out_ += bytes;
}

void Writer::describe(Descriptor descriptor) {
    out_ += {'\0', '\x53', static_cast<char>(descriptor)};
}

void Writer::null() {
    code(0x40);
}

void Writer::unsignedByte(std::uint8_t value) {
    number(0x50, value);
}

void Writer::unsignedInt(std::uint32_t value) {
    number(0x70, value);
}

void Writer::unsignedLong(std::uint64_t value) {
    number(0x80, value);
}

void Writer::timestamp(jms::Timestamp time) {
    number(0x83, std::int64_t{time.time_since_epoch().count()});
}

void Writer::uuid(std::string_view bytes) {
    code(0x98);
    out_ += bytes;
}

void Writer::binary(std::string_view bytes) {
    sized(0xA0, bytes);
}

void Writer::symbol(std::string_view name) {
    sized(0xA3, name);
}

void Writer::string(std::string_view text, std::string_view what) {
    if (const std::size_t fault = api::findInvalidUtf8(text); fault != std::string_view::npos) {
        throw jms::MessageFormatException(
            fmt::format("{} is not valid UTF-8 at byte {}: convert it, or send it as bytes", what, fault));
    }
    sized(0xA1, text);
}

void Writer::value(const jms::Value& value, std::string_view what) {
    const auto write = [&]<class T>(const T& content) {
        if constexpr (std::same_as<T, std::monostate>) {
            null();
        } else if constexpr (std::same_as<T, bool>) {
            code(content ? 0x41 : 0x42);
        } else if constexpr (std::same_as<T, std::string>) {
            string(content, what);
        } else if constexpr (std::same_as<T, jms::Bytes>) {
            binary(jms::ByteView{content}.chars());
        } else if constexpr (std::same_as<T, char16_t>) {
            number(0x73, std::uint32_t{content});
        } else if constexpr (std::same_as<T, float>) {
            number(0x72, std::bit_cast<std::uint32_t>(content));
        } else if constexpr (std::same_as<T, double>) {
            number(0x82, std::bit_cast<std::uint64_t>(content));
        } else { // The codes of byte, short, int and long are 0x51, 0x61, 0x71 and 0x81.
            number(static_cast<std::uint8_t>(0x51 + 0x10 * std::countr_zero(sizeof content)), content);
        }
    };
    std::visit(write, value);
}

void Writer::begin(std::uint8_t formatCode) {
    number(formatCode, std::uint64_t{0}); // Room for the size and the count.
    opening_ = out_.size() - 8;
    count_ = 0;
}

void Writer::beginList() {
    begin(0xD0);
}

void Writer::beginMap() {
    begin(0xD1);
}

void Writer::end() {
    storeBigEndian(&out_[opening_], static_cast<std::uint32_t>(out_.size() - opening_ - 4));
    storeBigEndian(&out_[opening_ + 4], count_);
}

} // namespace orchard::amqp
