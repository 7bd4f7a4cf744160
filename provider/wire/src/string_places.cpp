#include "string_places.hpp"

#include <api/text.hpp>

namespace orchard::wire {

std::string withSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const bool leadsFourBytes = static_cast<std::uint8_t>(text.front()) >= 0xF0;
        const auto pair = leadsFourBytes ? api::utf8ToUtf16(text.substr(0, 4)) : std::nullopt;
        out += pair ? api::toModifiedUtf8(*pair) : std::string(1, text.front());
        text.remove_prefix(pair ? 4 : 1);
    }
    return out;
}

std::string withoutSurrogates(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto units = text.front() == '\xED' ? api::fromModifiedUtf8(text.substr(0, 6)) : std::nullopt;
        const auto character = units && units->front() >= 0xD800 ? api::utf16ToUtf8(*units) : std::nullopt;
        character ? out += * character : out += text.front();
        text.remove_prefix(character ? 6 : 1);
    }
    return out;
}

} // namespace orchard::wire
