#include "string_places.hpp"

namespace orchard::wire {
namespace {

constexpr std::uint32_t firstHigh = 0xD800, firstLow = 0xDC00, firstBeyond = 0x10000;

/// The bits of a character of three or four bytes.
std::uint32_t decoded(std::string_view character) {
    std::uint32_t point = static_cast<std::uint8_t>(character.front()) & (0x7FU >> character.size());
    for (const char next : character.substr(1)) {
        point = point << 6 | (static_cast<std::uint8_t>(next) & 0x3FU);
    }
    return point;
}

std::string encoded(std::uint32_t point) {
    const int following = point < firstBeyond ? 2 : 3;
    std::string character(1, static_cast<char>((0xFF80U >> following) | (point >> (6 * following))));
    for (int left = following - 1; left >= 0; --left) {
        character += static_cast<char>(0x80 | ((point >> (6 * left)) & 0x3F));
    }
    return character;
}

std::string pairOf(std::uint32_t point) {
    return encoded(firstHigh + ((point - firstBeyond) >> 10)) + encoded(firstLow + (point & 0x3FF));
}

} // namespace

std::string withSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const std::string_view four = text.substr(0, 4);
        const bool isBeyond = static_cast<std::uint8_t>(text.front()) >= 0xF0 && isValidUtf8(four);
        out += isBeyond ? pairOf(decoded(four)) : std::string(1, text.front());
        text.remove_prefix(isBeyond ? 4 : 1);
    }
    return out;
}

std::string withoutSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        if (text.front() == '\xED' && text.size() >= 6) {
            const std::uint32_t point =
                firstBeyond + ((decoded(text.substr(0, 3)) & 0x3FF) << 10 | (decoded(text.substr(3, 3)) & 0x3FF));
            if (text.starts_with(pairOf(point))) {
                out += encoded(point);
                text.remove_prefix(6);
                continue;
            }
        }
        out += text.front();
        text.remove_prefix(1);
    }
    return out;
}

} // namespace orchard::wire
