#include <api/text.hpp>

#include <algorithm>
#include <charconv>

namespace orchard::api {
namespace {

char upper(char c) noexcept {
    return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

bool isBlank(char c) noexcept {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

template <class Number>
std::optional<Number> parseWhole(std::string_view text, int base) noexcept {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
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

} // namespace

std::string_view trimmed(std::string_view text) noexcept {
    constexpr std::string_view noBreakSpace = "\xC2\xA0";
    while (!text.empty() && (isBlank(text.front()) || text.starts_with(noBreakSpace))) {
        text.remove_prefix(isBlank(text.front()) ? 1 : noBreakSpace.size());
    }
    while (!text.empty() && (isBlank(text.back()) || text.ends_with(noBreakSpace))) {
        text.remove_suffix(isBlank(text.back()) ? 1 : noBreakSpace.size());
    }
    return text;
}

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
    return parseWhole<std::int64_t>(text, 10);
}

std::optional<std::uint32_t> parseHex(std::string_view digits) noexcept {
    return parseWhole<std::uint32_t>(digits, 16);
}

void appendHex(std::string& text, std::uint8_t byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    text.push_back(digits[byte >> 4]);
    text.push_back(digits[byte & 0xF]);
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

} // namespace orchard::api
