#include "wire/folder.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace orchard::wire {
namespace {

/// By the index in FolderValue.
constexpr std::array<std::string_view, std::variant_size_v<FolderValue>> typeNames{
    "", "boolean", "i1", "i2", "i4", "i8", "r4", "r8", "char", "", "bin.hex"};

/// Writes a character of four bytes by its number.
void appendReference(std::string& out, std::string_view character) {
    const std::uint32_t point = api::takeCodePoint(character).value_or(0);
    std::array<char, 6> digits{};
    out.append("&#x").append(digits.data(), std::to_chars(digits.begin(), digits.end(), point, 16).ptr).push_back(';');
}

void appendEscaped(std::string& out, std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char character = text[at];
        // IBM's client cannot read a folder that has a character beyond 16 bits in any other form.
        if (static_cast<unsigned char>(character) >= 0xF0 && isValidUtf8(text.substr(at, 4))) {
            appendReference(out, text.substr(at, 4));
            at += 3;
            continue;
        }
        switch (character) {
        case '&':
            out += "&amp;";
            break;
        case '<':
            out += "&lt;";
            break;
        case '>':
            out += "&gt;";
            break;
        case '"':
            out += "&quot;";
            break;
        case '\'':
            out += "&apos;";
            break;
        default:
            out += character;
        }
    }
}

bool needsEscape(unsigned char character) {
    return character >= 0xF0 || character == '&' || character == '<' || character == '>' || character == '"' ||
           character == '\'';
}

/// Grows the string once for all the pieces.
void appendAll(std::string& out, auto... pieces) {
    const std::size_t start = out.size();
    out.resize(start + (pieces.size() + ...));
    char* next = out.data() + start;
    ((next = std::ranges::copy(pieces, next).out), ...);
}

void appendPlain(std::string& out, std::string_view name, std::string_view attributes, std::string_view text) {
    using namespace std::string_view_literals;
    appendAll(out, "<"sv, name, attributes, ">"sv, text, "</"sv, name, ">"sv);
}

bool readsAsItself(std::string_view raw) {
    return Element{.rawText = raw}.text() == raw;
}

template <class T>
void appendContent(std::string& out, const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        appendEscaped(out, value);
    } else if constexpr (std::is_same_v<T, Binary>) {
        out += toHex(value.bytes);
    } else if constexpr (std::is_same_v<T, bool>) {
        out += value ? '1' : '0';
    } else if constexpr (std::is_same_v<T, char16_t>) {
        if (value >= 0xD800 && value <= 0xDFFF) { // half a pair has no UTF-8 form
            out += fmt::format("&#{};", unsigned{value});
            return;
        }
        std::string character;
        api::appendUtf8(character, value);
        appendEscaped(out, character);
    } else if constexpr (std::is_arithmetic_v<T>) {
        if (!std::isfinite(value)) { // spelt as Java reads them
            out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
            return;
        }
        std::array<char, 32> digits{};
        out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    }
}

} // namespace

void appendText(std::string& out, std::string_view name, std::string_view text) {
    if (std::ranges::none_of(text, needsEscape)) {
        return appendPlain(out, name, {}, text);
    }
    out.append(1, '<').append(name).push_back('>');
    appendEscaped(out, text);
    out.append("</").append(name).push_back('>');
}

void appendValue(std::string& out, std::string_view name, const FolderValue& value,
                 std::optional<std::string_view> key) {
    if (const auto* number = std::get_if<std::int32_t>(&value); number != nullptr && !key) { // the commonest
        std::array<char, 12> digits{};
        char* end = std::to_chars(digits.data(), digits.data() + digits.size(), *number).ptr;
        return appendPlain(out, name, " dt='i4'", {digits.data(), end});
    }
    out.append(1, '<').append(name);
    if (key) {
        out += " name=\"";
        // As IBM's client writes it, unless that could be read as another key.
        if (key->find('"') == std::string_view::npos && readsAsItself(*key)) {
            out += *key;
        } else {
            appendEscaped(out, *key);
        }
        out += '"';
    }
    if (std::holds_alternative<std::monostate>(value)) {
        out += " xsi:nil='true'";
    } else if (const std::string_view type = typeNames[value.index()]; !type.empty()) {
        out.append(" dt='").append(type).push_back('\'');
    }
    out += '>';
    std::visit([&out](const auto& content) { appendContent(out, content); }, value);
    out.append("</").append(name).push_back('>');
}

} // namespace orchard::wire
