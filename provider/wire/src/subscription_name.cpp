#include "wire/subscription_name.hpp"

#include "wire/bytes.hpp"

namespace orchard::wire {
namespace {

void appendEscape(std::string& out, std::uint32_t unit) {
    const std::array bytes{static_cast<char>(unit >> 8), static_cast<char>(unit)};
    out += "\\u" + toHex({bytes.data(), bytes.size()}, false);
}

/// Takes one character off the front of valid UTF-8; without `isUtf8`, one byte.
std::uint32_t takeCharacter(std::string_view& text, bool isUtf8) {
    const auto lead = static_cast<std::uint8_t>(text.front());
    const int length = isUtf8 ? std::max(std::countl_one(lead), 1) : 1;
    std::uint32_t character = length == 1 ? lead : lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) {
        character = character << 6 | (static_cast<std::uint8_t>(next) & 0x3FU);
    }
    text.remove_prefix(length);
    return character;
}

/// Separators, and all that is not printable ASCII, become Java's escapes of their UTF-16 units.
std::string escaped(std::string_view text) {
    constexpr std::string_view separators = "\":;\\";
    const bool isUtf8 = isValidUtf8(text);
    std::string out;
    while (!text.empty()) {
        const std::uint32_t character = takeCharacter(text, isUtf8);
        if (character > 0xFFFF) {
            appendEscape(out, 0xD800 + ((character - 0x10000) >> 10));
            appendEscape(out, 0xDC00 + (character & 0x3FF));
        } else if (character < ' ' || character > '~' ||
                   separators.find(static_cast<char>(character)) != std::string_view::npos) {
            appendEscape(out, character);
        } else {
            out += static_cast<char>(character);
        }
    }
    return out;
}

} // namespace

std::string jmsSubscriptionName(std::string_view queueManager, std::string_view clientId, std::string_view name,
                                bool durable) {
    return (durable ? "JMS:" : "JMS:ND:") + std::string(queueManager) + ":" + escaped(clientId) + ":" + escaped(name);
}

} // namespace orchard::wire
