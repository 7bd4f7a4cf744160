#include <api/conversions.hpp>
#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

namespace orchard::api {
namespace {

using jms::Value;

template <class T>
constexpr bool isInteger = std::signed_integral<T>;

std::string typeName(const Value& value) {
    static constexpr std::array names{"null",  "boolean", "byte",   "short", "int",       "long",
                                      "float", "double",  "string", "char",  "byte array"};
    static_assert(names.size() == std::variant_size_v<Value>);
    return names.at(value.index());
}

template <class T>
std::string cannotRead(std::string_view name) {
    return fmt::format("cannot read {} as {}: ", name.empty() ? "the stream's next value" : quote(name), typeName(T{}));
}

template <class T>
[[noreturn]] void throwWrongType(const Value& value, std::string_view name) {
    throw jms::MessageFormatException{fmt::format("{}its type is {}", cannotRead<T>(name), typeName(value))};
}

/// Such as 0x1.8p1, which fast_float does not read.
template <std::floating_point T>
std::optional<T> parseHexFloating(const std::string& text) {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    char* end = nullptr;
    const auto number = static_cast<T>(std::same_as<T, float> ? strtof_l(text.c_str(), &end, plain)
                                                              : strtod_l(text.c_str(), &end, plain));
    return end == text.c_str() + text.size() ? std::optional{number} : std::nullopt;
}

/// As Java's valueOf: blanks around it, a sign, a type suffix and hex are fine, and a number too large is infinite.
template <std::floating_point T>
std::optional<T> parseAsJava(std::string_view text) {
    text = trimmed(text);
    const T sign = text.starts_with('-') ? -1 : 1;
    if (text.starts_with('-') || text.starts_with('+')) {
        text.remove_prefix(1);
    }
    if (text == "NaN" || text == "Infinity") {
        return text == "NaN" ? std::numeric_limits<T>::quiet_NaN() : sign * std::numeric_limits<T>::infinity();
    }
    const bool hex = startsWithIgnoringCase(text, "0x") && text.find_first_of("pP") != std::string_view::npos;
    if (text.find_first_of(".0123456789") != 0) {
        return std::nullopt;
    }
    if (std::string_view{"fFdD"}.find(text.back()) != std::string_view::npos) {
        text.remove_suffix(1);
    }
    const std::optional<T> number = hex ? parseHexFloating<T>(std::string{text}) : parseFloating<T>(text);
    return number ? std::optional{sign * *number} : std::nullopt;
}

/// As Java's toString: the shortest digits that read back, plain from 0.001 to below 10^7 and else like 1.0E7.
template <std::floating_point T>
std::string formatFloating(T number) {
    if (!std::isfinite(number)) {
        return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
    const bool plain = number == 0 || (std::abs(number) >= T(0.001) && std::abs(number) < T(1e7));
    std::array<char, 64> buffer{};
    const auto result = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                      plain ? std::chars_format::fixed : std::chars_format::scientific);
    const std::string_view text{buffer.data(), result.ptr};
    const auto exponent = text.find('e');
    std::string digits{text.substr(0, exponent)};
    if (digits.find('.') == std::string::npos) {
        digits += ".0";
    }
    return plain ? digits : digits + "E" + std::to_string(parseInteger(text.substr(exponent + 1)).value_or(0));
}

template <class T>
T fromString(const std::string& text, std::string_view name) {
    if constexpr (std::same_as<T, bool>) {
        return equalsIgnoringCase(text, "true");
    } else {
        if constexpr (isInteger<T>) {
            if (const auto number = parseInteger(text); number && std::in_range<T>(*number)) {
                return static_cast<T>(*number);
            }
        } else if (const auto number = parseAsJava<T>(text)) {
            return *number;
        }
        throw jms::NumberFormatException{fmt::format("{}{} is no such number", cannotRead<T>(name), quote(text))};
    }
}

template <class T>
T fromNull(std::string_view name) {
    if constexpr (std::same_as<T, bool>) {
        return false;
    } else {
        using Error = std::conditional_t<isInteger<T>, jms::NumberFormatException, jms::NullPointerException>;
        throw Error{cannotRead<T>(name) + "it is missing or null"};
    }
}

bool isIdentifier(std::string_view name) {
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    const auto fits = [&](char c) {
        return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '.' ||
               (c & 0x80) != 0;
    };
    return !name.empty() && !isDigit(name.front()) && name.front() != '.' && std::ranges::all_of(name, fits) &&
           findInvalidUtf8(name) == std::string_view::npos;
}

bool isSelectorKeyword(std::string_view name) {
    static constexpr std::string_view keywords[] = {"NULL",    "TRUE", "FALSE", "NOT", "AND",   "OR",
                                                    "BETWEEN", "LIKE", "IN",    "IS",  "ESCAPE"};
    return std::ranges::any_of(
        keywords, [&](std::string_view word) { return word.size() == name.size() && equalsIgnoringCase(word, name); });
}

} // namespace

template <class T>
T valueAs(const Value& value, std::string_view name) {
    const auto convert = [&]<class Held>(const Held& held) -> T {
        constexpr bool sameFamily =
            (isInteger<Held> && isInteger<T>) || (std::floating_point<Held> && std::floating_point<T>);
        if constexpr (std::same_as<Held, T> || (sameFamily && sizeof(Held) < sizeof(T))) {
            return held;
        } else if constexpr (std::same_as<Held, std::monostate>) {
            return fromNull<T>(name);
        } else if constexpr (std::same_as<Held, std::string> && !std::same_as<T, char16_t>) {
            return fromString<T>(held, name);
        } else {
            throwWrongType<T>(value, name);
        }
    };
    return std::visit(convert, value);
}

template bool valueAs(const Value&, std::string_view);
template std::int8_t valueAs(const Value&, std::string_view);
template std::int16_t valueAs(const Value&, std::string_view);
template std::int32_t valueAs(const Value&, std::string_view);
template std::int64_t valueAs(const Value&, std::string_view);
template float valueAs(const Value&, std::string_view);
template double valueAs(const Value&, std::string_view);
template char16_t valueAs(const Value&, std::string_view);

std::optional<std::string> valueAsString(const Value& value, std::string_view name) {
    const auto convert = [&]<class Held>(const Held& held) -> std::optional<std::string> {
        if constexpr (std::same_as<Held, std::monostate>) {
            return std::nullopt;
        } else if constexpr (std::same_as<Held, std::string>) {
            return held;
        } else if constexpr (std::same_as<Held, bool>) {
            return held ? "true" : "false";
        } else if constexpr (std::same_as<Held, char16_t>) {
            return utf16ToUtf8({&held, 1}).value_or("\uFFFD");
        } else if constexpr (isInteger<Held>) {
            return std::to_string(held);
        } else if constexpr (std::floating_point<Held>) {
            return formatFloating(held);
        } else {
            throwWrongType<std::string>(value, name);
        }
    };
    return std::visit(convert, value);
}

const jms::Bytes* valueAsBytes(const Value& value, std::string_view name) {
    const auto* bytes = std::get_if<jms::Bytes>(&value);
    if (bytes == nullptr && !std::holds_alternative<std::monostate>(value)) {
        throwWrongType<jms::Bytes>(value, name);
    }
    return bytes;
}

Value stringValue(std::optional<std::string_view> text) {
    return text ? Value{std::string{*text}} : Value{};
}

jms::Bytes toBytes(std::string_view bytes) {
    return {bytes.begin(), bytes.end()};
}

std::string_view slice(std::string_view bytes, std::int64_t offset, std::int64_t length) {
    if (offset < 0 || length < 0 || offset > std::ssize(bytes) || length > std::ssize(bytes) - offset) {
        throw jms::IndexOutOfBoundsException{
            fmt::format("{} bytes from offset {} do not lie within a buffer of {}", length, offset, bytes.size())};
    }
    return bytes.substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(length));
}

void checkMessageProperty(std::string_view name, const Value& value) {
    if (!isIdentifier(name) || isSelectorKeyword(name)) {
        throw jms::IllegalArgumentException{quote(name) + " cannot name a property: use letters, digits, _ and $, "
                                                          "with no digit first, and no selector keyword"};
    }
    // The byte fields of MQ's message descriptor are the one exception to JMS's list of types.
    const bool descriptorField = name.starts_with("JMS_IBM_MQMD_");
    if (std::holds_alternative<char16_t>(value) || (std::holds_alternative<jms::Bytes>(value) && !descriptorField)) {
        throw jms::MessageFormatException{fmt::format(
            "the property {} cannot be a {}; give a boolean, a number or a string", quote(name), typeName(value))};
    }
}

} // namespace orchard::api
