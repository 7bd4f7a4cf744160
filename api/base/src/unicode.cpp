#include <api/text.hpp>

#include <cstring>

namespace orchard::api {
namespace {

bool isSurrogate(char32_t c) noexcept {
    return c >= 0xD800 && c <= 0xDFFF;
}

bool startsWithEightAscii(std::string_view text) noexcept {
    std::uint64_t word = 0;
    if (text.size() < sizeof word) {
        return false;
    }
    std::memcpy(&word, text.data(), sizeof word);
    return (word & 0x8080808080808080) == 0;
}

} // namespace

std::optional<char32_t> takeCodePoint(std::string_view& text) noexcept {
    if (text.empty()) {
        return std::nullopt;
    }
    const auto lead = static_cast<std::uint8_t>(text.front());
    const std::size_t length = lead < 0x80   ? 1
                               : lead < 0xC0 ? 0
                               : lead < 0xE0 ? 2
                               : lead < 0xF0 ? 3
                               : lead < 0xF8 ? 4
                                             : 0;
    if (length == 0 || text.size() < length) {
        return std::nullopt;
    }
    char32_t c = length == 1 ? lead : lead & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xC0) != 0x80) {
            return std::nullopt;
        }
        c = c << 6 | (text[i] & 0x3F);
    }
    static constexpr char32_t leastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
    if (c < leastOfLength[length] || c > 0x10FFFF || isSurrogate(c)) {
        return std::nullopt;
    }
    text.remove_prefix(length);
    return c;
}

void appendUtf8(std::string& text, char32_t codePoint) {
    static constexpr std::uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    const int following = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    text.push_back(static_cast<char>(leads[following] | codePoint >> (6 * following)));
    for (int i = following - 1; i >= 0; --i) {
        text.push_back(static_cast<char>(0x80 | (codePoint >> (6 * i) & 0x3F)));
    }
}

std::size_t findInvalidUtf8(std::string_view text) noexcept {
    std::string_view rest = text;
    while (!rest.empty()) {
        if (startsWithEightAscii(rest)) {
            rest.remove_prefix(8);
        } else if (!takeCodePoint(rest)) {
            return text.size() - rest.size();
        }
    }
    return std::string_view::npos;
}

std::optional<std::u16string> utf8ToUtf16(std::string_view text) {
    std::u16string units;
    while (!text.empty()) {
        const auto c = takeCodePoint(text);
        if (!c) {
            return std::nullopt;
        }
        if (*c < 0x10000) {
            units.push_back(static_cast<char16_t>(*c));
        } else {
            units.push_back(static_cast<char16_t>(0xD800 + ((*c - 0x10000) >> 10)));
            units.push_back(static_cast<char16_t>(0xDC00 + (*c & 0x3FF)));
        }
    }
    return units;
}

std::optional<std::string> utf16ToUtf8(std::u16string_view units) {
    std::string text;
    for (std::size_t i = 0; i < units.size(); ++i) {
        char32_t c = units[i];
        if (isSurrogate(c)) {
            if (c >= 0xDC00 || ++i == units.size() || (units[i] & 0xFC00) != 0xDC00) {
                return std::nullopt;
            }
            c = 0x10000 + ((c & 0x3FF) << 10 | (units[i] & 0x3FF));
        }
        appendUtf8(text, c);
    }
    return text;
}

} // namespace orchard::api
