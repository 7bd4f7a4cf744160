#include "mapping/reserved.hpp"

#include "mapping/bodies.hpp"

#include <fmt/core.h>

#include <utility>

namespace orchard::mq {
namespace {

using wire::FieldType;
using namespace reserved;

[[noreturn]] void refuse(std::string_view name, const std::string& need) {
    throw jms::MessageFormatException(fmt::format("The property {} must be {}.", name, need));
}

/// The bytes of a field that is given as bytes or, since a property cannot be set to bytes, as hex digits.
std::string bytesOf(const ReservedProperty& field, const jms::Value& value) {
    std::optional<std::string> bytes;
    if (const auto* given = std::get_if<jms::Bytes>(&value)) {
        bytes.emplace(given->begin(), given->end());
    } else if (const auto* text = std::get_if<std::string>(&value)) {
        bytes = wire::fromHex(std::string_view(*text).substr(text->starts_with("ID:") ? 3 : 0));
    }
    if (!bytes || bytes->size() > field.size) {
        refuse(field.name, fmt::format("at most {} bytes, as pairs of hex digits", field.size));
    }
    return *bytes;
}

void describePublication(std::string_view folder, std::vector<api::NamedValue>& shown) {
    const auto add = [&shown](std::string_view name, jms::Value value) {
        std::erase_if(shown, [name](const api::NamedValue& property) { return property.name == name; });
        shown.push_back({std::string(name), std::move(value)});
    };
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        if (element->name == "Top") {
            add(topicString, readText(*element));
        } else if (element->name == "Sud") {
            add(userData, readText(*element));
        } else if (element->name == "Ret") {
            add(isRetained, element->rawText == "1" || element->rawText == "true");
        } else if (element->name == "Pub") {
            add(publicationLevel, static_cast<std::int32_t>(api::parseInteger(element->rawText).value_or(0)));
        }
    }
}

} // namespace

std::int32_t integerOf(std::string_view name, const jms::Value& value) {
    const auto number = std::visit(
        []<class T>(const T& content) -> std::optional<std::int64_t> {
            if constexpr (std::is_integral_v<T>) {
                return content;
            } else if constexpr (std::is_same_v<T, std::string>) {
                return content == "true" ? 1 : content == "false" ? 0 : api::parseInteger(content);
            } else {
                return std::nullopt;
            }
        },
        value);
    if (!number || !std::in_range<std::int32_t>(*number)) {
        refuse(name, "an int");
    }
    return static_cast<std::int32_t>(*number);
}

const std::string& textOf(std::string_view name, const jms::Value& value, std::size_t longest) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) {
        refuse(name, "a string");
    }
    if (text->size() > longest) {
        refuse(name, fmt::format("at most {} bytes long", longest));
    }
    requireUtf8(*text, "The property", name);
    return *text;
}

wire::Chars<8> formatOf(const jms::Value& value) {
    constexpr std::size_t longest = sizeof(wire::Chars<8>);
    // A received format that was not UTF-8 was decoded as Latin-1. Encoding it back makes it fit the field again.
    const std::u16string units = api::utf8ToUtf16(textOf(format, value)).value();
    if (std::get<std::string>(value).size() > longest && units.size() <= longest && std::ranges::max(units) <= 0xFF) {
        return std::string(units.begin(), units.end());
    }
    return textOf(format, value, longest);
}

void writeField(const ReservedProperty& field, const jms::Value& value, wire::Descriptor& descriptor) {
    std::string bytes;
    if (field.type == FieldType::Integer) {
        wire::Writer(bytes, wire::nativeOrder).int32(integerOf(field.name, value));
    } else {
        bytes = field.type == FieldType::Text ? textOf(field.name, value, field.size) : bytesOf(field, value);
    }
    bytes.resize(field.size, field.type == FieldType::Text ? ' ' : '\0');
    bytes.copy(reinterpret_cast<char*>(&descriptor) + field.offset, field.size);
}

std::vector<api::NamedValue> propertiesOfHeaders(const wire::Descriptor& descriptor, const wire::MessageParts& parts,
                                                 std::string_view publication, bool withGuardedFields) {
    std::vector<api::NamedValue> shown;
    shown.reserve(12);
    for (const ReservedProperty& property : wire::reservedProperties()) {
        if (withGuardedFields || property.role != Role::GuardedField) {
            if (wire::FolderValue value = wire::readReserved(property, descriptor, parts);
                !std::holds_alternative<std::monostate>(value)) {
                shown.push_back({std::string(property.name), toValue(std::move(value))});
            }
        }
    }
    describePublication(publication, shown);
    return shown;
}

} // namespace orchard::mq
