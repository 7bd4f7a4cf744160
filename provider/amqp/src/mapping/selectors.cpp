#include "mapping/selectors.hpp"

#include <api/text.hpp>
#include <common/errors.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace orchard::amqp {
namespace {

constexpr std::string_view deliveryMode = "JMSDeliveryMode";
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> headers{{{deliveryMode, "AMQDurable"},
                                                                                {"JMSPriority", "AMQPriority"},
                                                                                {"JMSMessageID", "AMQUserID"},
                                                                                {"JMSTimestamp", "AMQTimestamp"},
                                                                                {"JMSExpiration", "AMQExpiration"}}};

bool isInWord(char character) {
    const char lower = static_cast<char>(character | 0x20);
    return (lower >= 'a' && lower <= 'z') || (character >= '0' && character <= '9') || character == '_' ||
           character == '$' || (character & 0x80) != 0;
}

/// Words, quoted texts, and single characters. Together they are the selector.
std::vector<std::string_view> cut(std::string_view selector) {
    std::vector<std::string_view> pieces;
    while (!selector.empty()) {
        const auto word = static_cast<std::size_t>(std::ranges::find_if_not(selector, isInWord) - selector.begin());
        const std::size_t size = selector[0] == '\'' ? std::min(selector.find('\'', 1), selector.size() - 1) + 1
                                                     : std::max<std::size_t>(word, 1);
        pieces.push_back(selector.substr(0, size));
        selector.remove_prefix(size);
    }
    return pieces;
}

bool namesMode(std::string_view piece) {
    return piece == "'PERSISTENT'" || piece == "'NON_PERSISTENT'";
}

void translateComparison(std::span<std::string_view> pieces) {
    const bool ofMode = std::ranges::find(pieces, deliveryMode) != pieces.end();
    for (std::string_view& piece : pieces) {
        if (const auto header = std::ranges::find(headers, piece, [](const auto& row) { return row.first; });
            header != headers.end()) {
            piece = header->second;
        } else if (ofMode && namesMode(piece)) {
            piece = piece == "'PERSISTENT'" ? "'DURABLE'" : "'NON_DURABLE'";
        } else if (ofMode && api::equalsIgnoringCase(piece, "LIKE")) {
            common::fail(common::Reason::FunctionNotSupported,
                         "JMSDeliveryMode LIKE cannot be mapped to Artemis, which has other words for it: use =");
        }
    }
}

} // namespace

std::string inArtemisTerms(std::string_view selector) {
    std::vector<std::string_view> pieces = cut(selector);
    for (auto start = pieces.begin(); start != pieces.end();) {
        const auto end = std::find_if(start + 1, pieces.end(), [](std::string_view piece) {
            return api::equalsIgnoringCase(piece, "AND") || api::equalsIgnoringCase(piece, "OR");
        });
        translateComparison({std::exchange(start, end), end});
    }
    return fmt::to_string(fmt::join(pieces, ""));
}

void checkForArtemisQueue(std::string_view selector) {
    const std::string translated = inArtemisTerms(selector);
    for (const std::string_view piece : cut(translated)) {
        if (namesMode(piece)) {
            common::fail(
                common::Reason::FunctionNotSupported,
                "the text {} in a queue's selector cannot be mapped to Artemis, which takes it for a delivery mode",
                piece);
        }
    }
}

} // namespace orchard::amqp
