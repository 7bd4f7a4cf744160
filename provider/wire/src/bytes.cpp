#include "wire/bytes.hpp"

#include <charconv>

namespace orchard::wire {

std::string toHex(std::string_view bytes, bool upperCase) {
    const char* digits = upperCase ? "0123456789ABCDEF" : "0123456789abcdef";
    std::string text;
    text.reserve(bytes.size() * 2);
    for (const unsigned char byte : bytes) {
        text += digits[byte >> 4];
        text += digits[byte & 0xF];
    }
    return text;
}

std::optional<std::string> fromHex(std::string_view digits) {
    if (digits.size() % 2 != 0) {
        return std::nullopt;
    }
    std::string bytes;
    for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
        unsigned char byte = 0;
        if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) {
            return std::nullopt;
        }
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

bool isValidUtf8(std::string_view text) {
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    for (std::size_t at = 0; at < text.size();) {
        const auto lead = static_cast<unsigned char>(text[at]);
        const auto length = static_cast<std::size_t>(std::countl_one(lead));
        if (length == 0) {
            ++at;
            continue;
        }
        if (length == 1 || length > 4 || at + length > text.size()) {
            return false;
        }
        char32_t point = lead & (0x7FU >> length);
        for (const unsigned char next : text.substr(at + 1, length - 1)) {
            if ((next & 0xC0) != 0x80) {
                return false;
            }
            point = point << 6 | (next & 0x3FU);
        }
        if (point < smallest[length] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF)) {
            return false;
        }
        at += length;
    }
    return true;
}

void Reader::throwShort(std::size_t wanted) const {
    throw WireError("a structure needs " + std::to_string(wanted) + " bytes where " + std::to_string(rest_.size()) +
                    " are left");
}

std::size_t Reader::peekVersion(const Chars<4>& eyeCatcher, std::size_t highest) const {
    Reader ahead = *this;
    const std::string_view found = ahead.bytes(4);
    if (std::memcmp(found.data(), eyeCatcher.raw.data(), 4) != 0) {
        throw WireError("expected the structure " + eyeCatcher.str() + ", found the bytes " + toHex(found));
    }
    const std::int32_t version = ahead.int32();
    if (version < 1 || static_cast<std::size_t>(version) > highest) {
        throw WireError("the structure " + eyeCatcher.str() + " has no version " + std::to_string(version));
    }
    return static_cast<std::size_t>(version);
}

} // namespace orchard::wire
