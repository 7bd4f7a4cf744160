#include "mapping/codec.hpp"

#include <api/conversions.hpp>
#include <fmt/core.h>

namespace orchard::amqp {
namespace {

std::uint64_t bigEndian(std::string_view bytes) {
    std::uint64_t number = 0;
    for (const char byte : bytes) {
        number = number << 8 | static_cast<std::uint8_t>(byte);
    }
    return number;
}

/// How many bytes hold the size of a value that has one, and the count of a list or map.
std::size_t sizeWidth(std::uint8_t code) {
    return (code & 0x10) != 0 ? 4 : 1;
}

Descriptor descriptorOf(const Item& item) {
    static constexpr std::array<std::string_view, 9> sections{"amqp:header:list",
                                                              "amqp:delivery-annotations:map",
                                                              "amqp:message-annotations:map",
                                                              "amqp:properties:list",
                                                              "amqp:application-properties:map",
                                                              "amqp:data:binary",
                                                              "amqp:amqp-sequence:list",
                                                              "amqp:amqp-value:*",
                                                              "amqp:footer:map"};
    std::int64_t number = item.integer().value_or(0);
    if (const auto named = std::ranges::find(sections, item.bytes); item.isText() && named != sections.end()) {
        number = static_cast<int>(Descriptor::Header) + (named - sections.begin());
    }
    return number > 0 && number < 0xFF ? static_cast<Descriptor>(number) : Descriptor::Other;
}

} // namespace

std::string uuidText(std::string_view bytes) {
    std::string text = api::toHex(bytes, false);
    for (const std::size_t place : {20U, 16U, 12U, 8U}) {
        text.insert(place, 1, '-');
    }
    return text;
}

Item Reader::plain(std::uint8_t code) {
    const int category = code >> 4;
    if (category < 4) {
        throw wire::WireError(fmt::format("no value starts with the byte {}", code));
    }
    const std::size_t size = category > 9 ? bigEndian(input_.bytes(sizeWidth(code))) : (1U << (category - 4)) / 2;
    return {.code = code, .bytes = input_.bytes(size)};
}

Item Reader::next() {
    if (atEnd()) {
        return {};
    }
    const auto takeCode = [this] { return static_cast<std::uint8_t>(input_.bytes(1).front()); };
    Descriptor descriptor = Descriptor::None;
    std::uint8_t code = takeCode();
    for (; code == 0; code = takeCode()) {
        const Descriptor found = descriptorOf(plain(takeCode()));
        descriptor = descriptor == Descriptor::None ? found : descriptor;
    }
    Item item = plain(code);
    item.descriptor = descriptor;
    return item;
}

std::optional<std::int64_t> Item::integer() const {
    switch (code) {
    case 0x41:
        return 1;
    case 0x42:
    case 0x43:
    case 0x44:
    case 0x50:
    case 0x52:
    case 0x53:
    case 0x56:
    case 0x60:
    case 0x70:
    case 0x80:
    case 0x81:
    case 0x83:
        return static_cast<std::int64_t>(bigEndian(bytes));
    case 0x51:
    case 0x54:
    case 0x55:
        return static_cast<std::int8_t>(bigEndian(bytes));
    case 0x61:
        return static_cast<std::int16_t>(bigEndian(bytes));
    case 0x71:
        return static_cast<std::int32_t>(bigEndian(bytes));
    default:
        return std::nullopt;
    }
}

std::string_view Item::text() const {
    if (!isText() || api::findInvalidUtf8(bytes) != std::string_view::npos) {
        throw wire::WireError("a value is not UTF-8 text");
    }
    return bytes;
}

jms::Value Item::value() const {
    const std::optional<std::int64_t> number = integer();
    switch (code) {
    case 0x40:
        return {};
    case 0x41:
    case 0x42:
    case 0x56:
        return *number != 0;
    case 0x51:
        return static_cast<std::int8_t>(*number);
    case 0x50:
    case 0x61:
        return static_cast<std::int16_t>(*number);
    case 0x54:
    case 0x60:
    case 0x71:
        return static_cast<std::int32_t>(*number);
    case 0x72:
        return std::bit_cast<float>(static_cast<std::uint32_t>(bigEndian(bytes)));
    case 0x82:
        return std::bit_cast<double>(bigEndian(bytes));
    case 0x73:
        if (bigEndian(bytes) > 0xFFFF) {
            throw wire::WireError("a character does not fit Java's char");
        }
        return static_cast<char16_t>(bigEndian(bytes));
    case 0x98:
        return uuidText(bytes);
    default:
        if (number && !(isUnsignedLong() && *number < 0)) {
            return *number;
        }
        return isBinary() ? jms::Value{api::toBytes(bytes)} : jms::Value{std::string{text()}};
    }
}

Reader Item::elements() const {
    if (isNull() || code == 0x45) {
        return Reader{{}};
    }
    if (!(isList() || isMap()) || bytes.size() < sizeWidth(code)) {
        throw wire::WireError("a value is not a list or map");
    }
    return Reader{bytes.substr(sizeWidth(code))};
}

} // namespace orchard::amqp
