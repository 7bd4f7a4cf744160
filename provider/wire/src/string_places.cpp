#include "string_places.hpp"

#include <api/text.hpp>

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

std::string pairOf(std::uint32_t point) {
    std::string pair;
    api::appendUtf8(pair, firstHigh + ((point - firstBeyond) >> 10));
    api::appendUtf8(pair, firstLow + (point & 0x3FF));
    return pair;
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
                api::appendUtf8(out, point);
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
