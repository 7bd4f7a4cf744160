#include "wire/subscription_name.hpp"

#include "wire/charset.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

namespace orchard::wire {
namespace {

/// Separators, and all that is not printable ASCII, become Java's escapes of their UTF-16 units.
std::string escaped(std::string_view text) {
    constexpr std::u16string_view separators = u"\":;\\";
    const std::u16string units = api::utf8ToUtf16(unlabelledText(text)).value();
    std::string out;
    for (const char16_t unit : units) {
        const bool isPlain = unit >= ' ' && unit <= '~' && separators.find(unit) == std::string_view::npos;
        out += isPlain ? std::string(1, static_cast<char>(unit)) : fmt::format("\\u{:04x}", unsigned{unit});
    }
    return out;
}

} // namespace

std::string jmsSubscriptionName(std::string_view queueManager, std::string_view clientId, std::string_view name,
                                bool durable) {
    return fmt::format("JMS:{}{}:{}:{}", durable ? "" : "ND:", queueManager, escaped(clientId), escaped(name));
}

} // namespace orchard::wire
