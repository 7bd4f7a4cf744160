#include <api/conversions.hpp>
#include <api/message_data.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace orchard::api {
namespace {

constexpr std::string_view idPrefix = "ID:";

/// The bytes that `ID:` and pairs of hex digits stand for.
std::optional<std::string> bytesOfHexId(std::string_view text) {
    return text.starts_with(idPrefix) ? fromHex(text.substr(idPrefix.size())) : std::nullopt;
}

} // namespace

Identifier::Identifier(std::string_view text) {
    RawId raw{};
    const auto bytes = text.size() == idPrefix.size() + 2 * raw.size() ? bytesOfHexId(text) : std::nullopt;
    if (bytes && text.find_first_of("ABCDEF", idPrefix.size()) == std::string_view::npos) {
        std::ranges::copy(*bytes, raw.begin());
        value_ = raw;
    } else {
        value_ = std::string{text};
    }
}

std::string Identifier::text() const {
    if (const auto* text = std::get_if<std::string>(&value_)) {
        return *text;
    }
    std::string text;
    if (const RawId* bytes = raw()) {
        text.reserve(idPrefix.size() + 2 * bytes->size());
        text = idPrefix;
        for (const std::uint8_t byte : *bytes) {
            appendHex(text, byte);
        }
    }
    return text;
}

} // namespace orchard::api

namespace orchard::jms {
namespace {

const api::MessageData& data(const Message* message) noexcept {
    return api::MessageAccess::data(*message);
}

api::MessageData& edit(Message* message) {
    return api::MessageAccess::edit(*message);
}

} // namespace

std::string Message::getJMSMessageID() const {
    return data(this).messageId.text();
}

void Message::setJMSMessageID(std::string_view id) {
    edit(this).messageId = id.empty() ? api::Identifier{} : api::Identifier{id};
}

std::optional<std::string> Message::getJMSCorrelationID() const {
    const api::Identifier& id = data(this).correlationId;
    return id.isSet() ? std::optional{id.text()} : std::nullopt;
}

void Message::setJMSCorrelationID(std::optional<std::string_view> id) {
    edit(this).correlationId = id ? api::Identifier{*id} : api::Identifier{};
}

std::optional<Bytes> Message::getJMSCorrelationIDAsBytes() const {
    const auto text = getJMSCorrelationID();
    return text ? std::optional{api::toBytes(api::bytesOfHexId(*text).value_or(*text))} : std::nullopt;
}

void Message::setJMSCorrelationIDAsBytes(ByteView id) {
    api::RawId raw{};
    if (id.chars().size() > raw.size()) {
        throw IllegalArgumentException{fmt::format(
            "a correlation id has at most 24 bytes, not {}; a longer one can be set as text", id.chars().size())};
    }
    std::ranges::copy(id.chars(), raw.begin());
    edit(this).correlationId = raw;
}

std::optional<std::string> Message::getJMSType() const {
    return data(this).type;
}

void Message::setJMSType(std::optional<std::string_view> type) {
    edit(this).type = type;
}

std::optional<Destination> Message::getJMSReplyTo() const {
    return data(this).replyTo;
}

void Message::setJMSReplyTo(std::optional<Destination> destination) {
    edit(this).replyTo = std::move(destination);
}

std::optional<Destination> Message::getJMSDestination() const {
    return data(this).destination;
}

void Message::setJMSDestination(std::optional<Destination> destination) {
    edit(this).destination = std::move(destination);
}

Timestamp Message::getJMSTimestamp() const noexcept {
    return data(this).timestamp;
}

void Message::setJMSTimestamp(Timestamp time) {
    edit(this).timestamp = time;
}

Timestamp Message::getJMSExpiration() const noexcept {
    return data(this).expiration;
}

void Message::setJMSExpiration(Timestamp time) {
    edit(this).expiration = time;
}

Timestamp Message::getJMSDeliveryTime() const noexcept {
    return data(this).deliveryTime;
}

void Message::setJMSDeliveryTime(Timestamp time) {
    edit(this).deliveryTime = time;
}

DeliveryMode Message::getJMSDeliveryMode() const noexcept {
    return data(this).deliveryMode;
}

void Message::setJMSDeliveryMode(DeliveryMode mode) {
    edit(this).deliveryMode = mode;
}

bool Message::getJMSRedelivered() const noexcept {
    return data(this).redelivered;
}

void Message::setJMSRedelivered(bool redelivered) {
    edit(this).redelivered = redelivered;
}

int Message::getJMSPriority() const noexcept {
    return data(this).priority;
}

void Message::setJMSPriority(int priority) {
    edit(this).priority = priority;
}

} // namespace orchard::jms
