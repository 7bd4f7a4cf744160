#include "mapping/identifiers.hpp"

#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <charconv>

namespace orchard::amqp {
namespace {

constexpr std::string_view uuidPrefix = "ID:AMQP_UUID:", numberPrefix = "ID:AMQP_ULONG:",
                           binaryPrefix = "ID:AMQP_BINARY:", stringPrefix = "ID:AMQP_STRING:",
                           barePrefix = "ID:AMQP_NO_PREFIX:";

/// Empty if it has none.
std::string_view prefixOf(std::string_view text) {
    for (const std::string_view prefix : {uuidPrefix, numberPrefix, binaryPrefix, stringPrefix, barePrefix}) {
        if (text.starts_with(prefix)) {
            return prefix;
        }
    }
    return {};
}

bool writeTyped(Writer& writer, std::string_view prefix, std::string rest) {
    if (prefix == numberPrefix) {
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
        writer.unsignedLong(number);
        return error == std::errc{} && end == rest.data() + rest.size();
    }
    if (prefix == uuidPrefix) {
        std::erase(rest, '-');
    }
    const std::optional<std::string> bytes = api::fromHex(rest);
    if (!bytes || (prefix == uuidPrefix && bytes->size() != 16)) {
        return false;
    }
    prefix == uuidPrefix ? writer.uuid(*bytes) : writer.binary(*bytes);
    return true;
}

} // namespace

std::string idText(const Item& id, IdRole role) {
    if (id.isUuid()) {
        return std::string{uuidPrefix} + uuidText(id.bytes);
    }
    if (id.isUnsignedLong()) {
        return std::string{numberPrefix} + std::to_string(static_cast<std::uint64_t>(*id.integer()));
    }
    if (id.isBinary()) {
        return std::string{binaryPrefix} + api::toHex(id.bytes);
    }
    const std::string_view text = id.text();
    const std::string_view prefix = !prefixOf(text).empty()                               ? stringPrefix
                                    : role == IdRole::Message && !text.starts_with("ID:") ? barePrefix
                                                                                          : "";
    return std::string{prefix}.append(text);
}

void writeCorrelationId(Writer& writer, std::string_view text) {
    const std::string_view prefix = prefixOf(text), rest = text.substr(prefix.size());
    if (prefix.empty() || prefix == stringPrefix || prefix == barePrefix) {
        writer.string(rest, "JMSCorrelationID");
    } else if (!writeTyped(writer, prefix, std::string{rest})) {
        throw jms::MessageFormatException(
            fmt::format("the JMSCorrelationID {} is not what its prefix, {}, announces", api::quote(text), prefix));
    }
}

} // namespace orchard::amqp
