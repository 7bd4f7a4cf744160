#include "mapping/codec.hpp"

#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

namespace orchard::amqp {

void Writer::code(std::uint8_t formatCode) {
    ++count_;
    out_.buffer() += static_cast<char>(formatCode);
}

void Writer::sized(std::uint8_t shortCode, std::string_view bytes) {
    bytes.size() <= 0xFF ? number(shortCode, static_cast<std::uint8_t>(bytes.size()))
                         : number(shortCode + 0x10, static_cast<std::uint32_t>(bytes.size()));
    out_.bytes(bytes);
}

void Writer::describe(Descriptor descriptor) {
    out_.buffer() += {'\0', '\x53', static_cast<char>(descriptor)};
}

void Writer::uuid(std::string_view bytes) {
    code(0x98);
    out_.bytes(bytes);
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
    opening_ = out_.position() - 8;
    count_ = 0;
}

void Writer::end() {
    out_.patch(opening_, out_.position() - opening_ - 4, wire::ByteOrder::Big);
    out_.patch(opening_ + 4, count_, wire::ByteOrder::Big);
}

} // namespace orchard::amqp
