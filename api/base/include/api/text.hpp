#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::api {

/// Without white space at its ends, no-break spaces included.
std::string_view trimmed(std::string_view text) noexcept;
/// ASCII letters only.
std::string upperCased(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right) noexcept;
bool startsWithIgnoringCase(std::string_view text, std::string_view prefix) noexcept;
/// The trimmed pieces between any of the separators, less the empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator);
/// Decimal digits with an optional sign, and nothing else.
std::optional<std::int64_t> parseInteger(std::string_view text) noexcept;

/// The number that 1 to 8 hex digits stand for.
std::optional<std::uint32_t> parseHex(std::string_view digits) noexcept;
/// Appends two lower-case hex digits.
void appendHex(std::string& text, std::uint8_t byte);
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
/// Nothing if the text is not valid UTF-8.
std::optional<std::u16string> utf8ToUtf16(std::string_view text);
/// Nothing if there is half a surrogate pair.
std::optional<std::string> utf16ToUtf8(std::u16string_view units);

} // namespace orchard::api
