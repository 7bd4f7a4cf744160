#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::api {

enum class Blanks {
    Typed, ///< ASCII's white space and the no-break space, which comes with text that is pasted from a document
    Xml,   ///< space, tab, CR and LF
};

/// Without blanks at its ends. It is inline because it runs for every property of a message.
constexpr std::string_view trimmed(std::string_view text, Blanks blanks = Blanks::Typed) noexcept {
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    const bool typed = blanks == Blanks::Typed;
    const auto isBlank = [typed](char c) {
        return c == ' ' || (c >= '\t' && c <= '\r' && (typed || (c != '\v' && c != '\f')));
    };
    while (!text.empty() && (isBlank(text.front()) || (typed && text.starts_with(noBreakSpace)))) {
        text.remove_prefix(isBlank(text.front()) ? 1 : noBreakSpace.size());
    }
    while (!text.empty() && (isBlank(text.back()) || (typed && text.ends_with(noBreakSpace)))) {
        text.remove_suffix(isBlank(text.back()) ? 1 : noBreakSpace.size());
    }
    return text;
}
/// ASCII letters only.
std::string upperCased(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right) noexcept;
bool startsWithIgnoringCase(std::string_view text, std::string_view prefix) noexcept;
/// The trimmed pieces between any of the separators, less the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
/// Decimal digits with an optional sign, and nothing else.
std::optional<std::int64_t> parseInteger(std::string_view text) noexcept;

/// A decimal float or double, whatever the locale. One that is too large is infinite, and one too small is zero.
template <class Number>
std::optional<Number> parseFloating(std::string_view text) noexcept;
/// The number that 1 to 8 hex digits stand for.
std::optional<std::uint32_t> parseHex(std::string_view digits) noexcept;
void appendHex(std::string& text, std::uint8_t byte, bool upperCase = false);
std::string toHex(std::string_view bytes, bool upperCase = true);
/// The bytes that pairs of hex digits stand for.
std::optional<std::string> fromHex(std::string_view digits);

/// Turns each `%` and two hex digits into that byte. Any other `%` stays.
std::string percentDecoded(std::string_view text);
/// The reverse, for `%`, blanks, control characters and those in `reserved`.
std::string percentEncoded(std::string_view text, std::string_view reserved);

/// A user's text for an error message: in quotes, on one line, and cut short if it is long.
std::string quote(std::string_view text);
/// The candidate that `word` most looks like, ignoring case; empty if none is close.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// Takes one character off the front. Takes nothing, and returns nothing, if that is not valid UTF-8.
std::optional<char32_t> takeCodePoint(std::string_view& text) noexcept;
void appendUtf8(std::string& text, char32_t codePoint);
/// The offset of the first byte that is not valid UTF-8, or npos.
std::size_t findInvalidUtf8(std::string_view text) noexcept;
inline bool isValidUtf8(std::string_view text) noexcept {
    return findInvalidUtf8(text) == std::string_view::npos;
}
/// Nothing if the text is not valid UTF-8.
std::optional<std::u16string> utf8ToUtf16(std::string_view text);
/// Nothing if there is half a surrogate pair.
std::optional<std::string> utf16ToUtf8(std::u16string_view units);
/// Java's modified UTF-8 encodes each UTF-16 unit on its own, and NUL as two bytes.
std::string toModifiedUtf8(std::u16string_view units);
std::optional<std::u16string> fromModifiedUtf8(std::string_view bytes);

} // namespace orchard::api
