#include "wire/bytes.hpp"

#include <api/text.hpp>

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
    return api::findInvalidUtf8(text) == std::string_view::npos;
}

void Reader::throwShort(std::size_t wanted) const {
    throw WireError("a structure needs " + std::to_string(wanted) + " bytes where " + std::to_string(rest_.size()) +
                    " are left");
}

void Reader::throwUnexpected(const Chars<4>& eyeCatcher, std::string_view found) {
    throw WireError("expected the structure " + eyeCatcher.str() + ", found the bytes " + toHex(found));
}

void Reader::throwNoVersion(const Chars<4>& eyeCatcher, std::int32_t version) {
    throw WireError("the structure " + eyeCatcher.str() + " has no version " + std::to_string(version));
}

} // namespace orchard::wire
