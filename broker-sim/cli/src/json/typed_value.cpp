#include "json/json.hpp"

#include <api/text.hpp>

#include <QByteArray>
#include <fmt/core.h>

namespace orchard::cli {
namespace {

/// JMS's own conversion from a string, so that numbers are spelled here as they are in the API.
template <auto get>
std::optional<jms::Value> readNumber(const std::string& text) try {
    return (jms::MapMessage{{{"value", std::string{api::trimmed(text)}}}}.*get)("value");
} catch (const jms::NumberFormatException&) {
    return std::nullopt;
}

/// Tools that know only one kind of number write 4 as 4.0.
template <auto get>
std::optional<jms::Value> readWholeNumber(const std::string& text) {
    const std::size_t point = text.find_last_not_of("0 ");
    return readNumber<get>(point != std::string::npos && text[point] == '.' ? text.substr(0, point) : text);
}

std::optional<jms::Value> readBoolean(const std::string& text) {
    const std::string word = api::upperCased(api::trimmed(text));
    return word == "TRUE" || word == "FALSE" ? std::optional<jms::Value>{word == "TRUE"} : std::nullopt;
}

std::optional<jms::Value> readChar(const std::string& text) {
    const auto units = api::utf8ToUtf16(text);
    return units && units->size() == 1 ? std::optional<jms::Value>{units->front()} : std::nullopt;
}

std::optional<jms::Value> readBytes(const std::string& text) {
    std::string digits = text;
    std::erase_if(digits, [](char c) { return c == ' ' || c == '\r' || c == '\n'; });
    const auto bytes =
        QByteArray::fromBase64Encoding(QByteArray::fromStdString(digits), QByteArray::AbortOnBase64DecodingErrors);
    if (!bytes || digits.size() % 4 == 1) {
        return std::nullopt;
    }
    return jms::Bytes(bytes.decoded.begin(), bytes.decoded.end());
}

struct ValueType {
    std::string_view name;
    std::string_view form;
    std::optional<jms::Value> (*read)(const std::string& text);
};

/// In the order of jms::Value.
constexpr ValueType valueTypes[] = {
    {"null", "null", [](const std::string&) { return std::optional<jms::Value>{}; }},
    {"boolean", "true or false", readBoolean},
    {"byte", "a whole number from -128 to 127", readWholeNumber<&jms::MapMessage::getByte>},
    {"short", "a whole number from -32768 to 32767", readWholeNumber<&jms::MapMessage::getShort>},
    {"int", "a whole number of 32 bits", readWholeNumber<&jms::MapMessage::getInt>},
    {"long", "a whole number of 64 bits", readWholeNumber<&jms::MapMessage::getLong>},
    {"float", "a number such as 1.5", readNumber<&jms::MapMessage::getFloat>},
    {"double", "a number such as 1.5", readNumber<&jms::MapMessage::getDouble>},
    {"string", "text", [](const std::string& text) { return std::optional<jms::Value>{text}; }},
    {"char", "one character", readChar},
    {"bytes", "base64", readBytes},
};
static_assert(std::size(valueTypes) == std::variant_size_v<jms::Value>);

} // namespace

std::string_view typeNameOf(const jms::Value& value) {
    return valueTypes[value.index()].name;
}

jms::Value parseValue(const std::string& name, std::string_view type, const std::string& text) {
    std::vector<std::string> names;
    for (const ValueType& known : valueTypes) {
        if (api::equalsIgnoringCase(known.name, api::trimmed(type))) {
            if (std::optional<jms::Value> value = known.read(text)) {
                return std::move(*value);
            }
            throw std::runtime_error{
                fmt::format("{} must be {}, not {}", api::quote(name), known.form, api::quote(text))};
        }
        names.emplace_back(known.name);
    }
    throw std::runtime_error{fmt::format("the type of {} is {}; use one of {}", api::quote(name), api::quote(type),
                                         api::joined({names.begin() + 1, names.end()}, ", "))};
}

std::string toText(const jms::Value& value) {
    return jms::MapMessage{{{"value", value}}}.getString("value").value_or("null");
}

std::string toBase64(jms::ByteView bytes) {
    return QByteArray::fromRawData(bytes.chars().data(), std::ssize(bytes.chars())).toBase64().toStdString();
}

} // namespace orchard::cli
