#include <api/text.hpp>

#include <fast_float/fast_float.h>
#include <unicode/ustring.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <numeric>

namespace orchard::api {
namespace {

char upper(char c) noexcept {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// -1 for any other character.
int hexDigitValue(char c) noexcept {
    return c >= '0' && c <= '9' ? c - '0' : upper(c) >= 'A' && upper(c) <= 'F' ? upper(c) - 'A' + 10 : -1;
}

template <class Number, int Base>
std::optional<Number> parseWhole(std::string_view text) noexcept {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, Base);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> previous(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    for (std::size_t i = 0; i <= a.size(); ++i) {
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = i == 0 ? j : std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] != b[j - 1])});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
        older.swap(previous);
        previous.swap(row);
    }
    return previous.back();
}

/// How many bytes at the front are ASCII, nearly: it may stop short by less than a block.
template <std::size_t BlockSize>
std::size_t asciiBlocks(std::string_view text) noexcept {
    std::size_t at = 0;
    for (; at + BlockSize <= text.size(); at += BlockSize) {
        std::array<std::uint64_t, BlockSize / 8> words;
        std::memcpy(words.data(), text.data() + at, BlockSize);
        if ((std::reduce(words.begin(), words.end(), std::uint64_t{0}, std::bit_or()) & 0x8080808080808080) != 0) {
            break;
        }
    }
    return at;
}

/// Calls one of ICU's u_strTo... or u_strFrom... functions, and again if the result needs more room.
template <class String>
std::optional<String> convertString(auto function, auto source, auto... options) {
    String result(source.size(), 0);
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    for (std::int32_t length = 0; status == U_BUFFER_OVERFLOW_ERROR; result.resize(static_cast<std::size_t>(length))) {
        status = U_ZERO_ERROR;
        function(result.data(), static_cast<std::int32_t>(result.size()), &length, source.data(),
                 static_cast<std::int32_t>(source.size()), options..., &status);
    }
    return U_SUCCESS(status) != 0 ? std::optional{std::move(result)} : std::nullopt;
}

} // namespace

std::string upperCased(std::string_view text) {
    std::string result{text};
    std::ranges::transform(result, result.begin(), upper);
    return result;
}

bool equalsIgnoringCase(std::string_view left, std::string_view right) noexcept {
    return std::ranges::equal(left, right, {}, upper, upper);
}

bool startsWithIgnoringCase(std::string_view text, std::string_view prefix) noexcept {
    return equalsIgnoringCase(text.substr(0, prefix.size()), prefix);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    while (!text.empty()) {
        const auto end = std::min(text.find_first_of(separators), text.size());
        if (const std::string_view piece = trimmed(text.substr(0, end)); !piece.empty()) {
            pieces.emplace_back(piece);
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (const std::string& piece : pieces) {
        text.append(&piece == pieces.data() ? "" : separator).append(piece);
    }
    return text;
}

std::optional<std::int64_t> parseInteger(std::string_view text) noexcept {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    return parseWhole<std::int64_t, 10>(text);
}

template <class Number>
std::optional<Number> parseFloating(std::string_view text) noexcept {
    Number number{};
    const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
    const bool isNumber = error != std::errc::invalid_argument && end == text.data() + text.size();
    return isNumber ? std::optional{number} : std::nullopt;
}

template std::optional<float> parseFloating(std::string_view) noexcept;
template std::optional<double> parseFloating(std::string_view) noexcept;

std::optional<std::uint32_t> parseHex(std::string_view digits) noexcept {
    return parseWhole<std::uint32_t, 16>(digits);
}

void appendHex(std::string& text, std::uint8_t byte, bool upperCase) {
    const char* digits = upperCase ? "0123456789ABCDEF" : "0123456789abcdef";
    text.push_back(digits[byte >> 4]);
    text.push_back(digits[byte & 0xF]);
}

std::string toHex(std::string_view bytes, bool upperCase) {
    std::string text;
    text.reserve(2 * bytes.size());
    for (const char byte : bytes) {
        appendHex(text, static_cast<std::uint8_t>(byte), upperCase);
    }
    return text;
}

std::optional<std::string> fromHex(std::string_view digits) {
    std::string bytes(digits.size() / 2, '\0');
    for (char& byte : bytes) {
        const int high = hexDigitValue(digits[0]), low = hexDigitValue(digits[1]);
        if (high < 0 || low < 0) {
            return std::nullopt;
        }
        byte = static_cast<char>(high << 4 | low);
        digits.remove_prefix(2);
    }
    return digits.empty() ? std::optional{std::move(bytes)} : std::nullopt;
}

std::string percentDecoded(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto byte = text.size() >= 3 && text.front() == '%' ? parseHex(text.substr(1, 2)) : std::nullopt;
        result.push_back(byte ? static_cast<char>(*byte) : text.front());
        text.remove_prefix(byte ? 3 : 1);
    }
    return result;
}

std::string percentEncoded(std::string_view text, std::string_view reserved) {
    std::string result;
    for (const char c : text) {
        if (c == '%' || static_cast<std::uint8_t>(c) <= ' ' || reserved.find(c) != std::string_view::npos) {
            result.push_back('%');
            appendHex(result, static_cast<std::uint8_t>(c));
        } else {
            result.push_back(c);
        }
    }
    return result;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::string result = "'";
    while (!text.empty() && result.size() <= longest) {
        std::string_view rest = text;
        const auto c = takeCodePoint(rest);
        if (c && *c >= ' ' && (*c < 0x7F || *c > 0x9F)) {
            appendUtf8(result, *c);
            text = rest;
        } else {
            appendHex(result.append("\\x"), static_cast<std::uint8_t>(text.front()));
            text.remove_prefix(1);
        }
    }
    return result + (text.empty() ? "'" : "...'");
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t longestWord = 128;
    constexpr std::size_t shortestPart = 4;
    if (word.empty() || word.size() > longestWord) {
        return {};
    }
    const std::string wanted = upperCased(word);
    const std::size_t tolerated = std::max<std::size_t>(1, (wanted.size() + 1) / 3);
    std::size_t bestDistance = tolerated + 1;
    std::string best;
    std::string containing; // "READAHEAD" is far from READAHEADALLOWED by edits, yet plainly means it.
    for (const std::string& candidate : candidates) {
        const std::string other = upperCased(candidate);
        const auto [shorter, longer] = std::minmax(wanted, other, [](auto& a, auto& b) { return a.size() < b.size(); });
        if (containing.empty() && shorter.size() >= shortestPart && longer.find(shorter) != std::string::npos) {
            containing = candidate;
        }
        if (longer.size() - shorter.size() < bestDistance) {
            if (const std::size_t distance = editDistance(wanted, other); distance < bestDistance) {
                bestDistance = distance;
                best = candidate;
            }
        }
    }
    return best.empty() ? containing : best;
}

std::optional<char32_t> takeCodePoint(std::string_view& text) noexcept {
    std::size_t length = 0;
    UChar32 codePoint = U_SENTINEL;
    if (!text.empty()) {
        U8_NEXT(text.data(), length, text.size(), codePoint);
    }
    text.remove_prefix(codePoint < 0 ? 0 : length);
    return codePoint < 0 ? std::nullopt : std::optional{static_cast<char32_t>(codePoint)};
}

void appendUtf8(std::string& text, char32_t codePoint) {
    std::array<char, U8_MAX_LENGTH> bytes{};
    std::size_t length = 0;
    U8_APPEND_UNSAFE(bytes, length, codePoint);
    text.append(bytes.data(), length);
}

std::size_t findInvalidUtf8(std::string_view text) noexcept {
    for (std::size_t at = asciiBlocks<64>(text); (at += asciiBlocks<8>(text.substr(at))) < text.size();) {
        const std::size_t start = at;
        UChar32 codePoint = 0;
        U8_NEXT(text.data(), at, text.size(), codePoint);
        if (codePoint < 0) {
            return start;
        }
    }
    return std::string_view::npos;
}

std::optional<std::u16string> utf8ToUtf16(std::string_view text) {
    return convertString<std::u16string>(u_strFromUTF8, text);
}

std::optional<std::string> utf16ToUtf8(std::u16string_view units) {
    return convertString<std::string>(u_strToUTF8, units);
}

std::string toModifiedUtf8(std::u16string_view units) {
    return convertString<std::string>(u_strToJavaModifiedUTF8, units).value();
}

std::optional<std::u16string> fromModifiedUtf8(std::string_view bytes) {
    return convertString<std::u16string>(u_strFromJavaModifiedUTF8WithSub, bytes, U_SENTINEL, nullptr);
}

} // namespace orchard::api
