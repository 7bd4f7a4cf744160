#include "core/messages/filter.hpp"

#include "core/base/refusal.hpp"

namespace orchard::core {
namespace {

match::DeliveryContext deliveryContextOf(const Content& content, const wire::SetAside* aside, const Entry& entry,
                                         std::string_view queue) {
    match::DeliveryContext circumstances{
        .topic = content.topic(), .queue = queue, .expiresAt = entry.message->expiresAt, .aside = aside};
    if (entry.envelope && entry.envelope->properties != PublicationProperties::None) {
        circumstances.userData = entry.envelope->userData;
        circumstances.isRetained = entry.envelope->retained;
        circumstances.nextLevel = entry.envelope->nextLevel;
    }
    return circumstances;
}

bool accepts(const wire::Id& wanted, const wire::Id& actual) {
    return wanted.isZero() || wanted == actual;
}

} // namespace

MessageFields::MessageFields(const wire::Descriptor& descriptor, const Content& content, bool isRetained)
    : match::MessageFields(descriptor, content.data(), {.topic = content.topic(), .isRetained = isRetained}) {}

MessageFields::MessageFields(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside,
                             const Entry& entry, std::string_view queue)
    : match::MessageFields(descriptor, content.data(), deliveryContextOf(content, aside, entry, queue)) {}

match::Selector compileSelector(std::string_view text) try {
    return match::Selector(text);
} catch (const match::SelectorError& error) {
    throw Refusal(Reason::SelectorSyntaxError, error.what());
}

bool Filter::needsContent() const {
    return !selector.selectsEverything() || !wishes.messageId.isZero() || !wishes.correlationId.isZero() ||
           !wishes.groupId.isZero() || wishes.sequenceNumber || wishes.offset || wishes.wholeness != Wholeness::Any;
}

Probe Filter::probe() const {
    using enum Probe::Field;
    if (wishes.groupKey != 0) {
        return {Group, wishes.groupKey};
    }
    if (!wishes.messageId.isZero()) {
        return {MessageId, messageKeyOf(wishes.messageId)};
    }
    if (!wishes.correlationId.isZero()) {
        return {Correlation, keyOf(wishes.correlationId)};
    }
    const std::optional<match::Equality> equality = selector.requiredEquality();
    const std::string* text = equality ? std::get_if<std::string>(&equality->literal) : nullptr;
    if (text == nullptr) {
        return {};
    }
    const std::optional<std::string> bytes = text->starts_with("ID:") ? wire::fromHex(text->substr(3)) : std::nullopt;
    if (equality->identifier == "JMSMessageID") { // Whatever is no id matches nothing, so any key will do for it.
        return {MessageId, messageKeyOf(wire::Id::from(bytes.value_or("")))};
    }
    if (equality->identifier == match::correlationBytes) {
        return {Correlation, keyOf(wire::Id::from(bytes.value()))};
    }
    // Clients agree on the descriptor's CorrelId only for ASCII, and not for a text that merely begins like an id.
    if (equality->identifier != "JMSCorrelationID" || text->starts_with("ID:") ||
        std::ranges::any_of(*text, [](unsigned char byte) { return byte >= 0x80; })) {
        return {};
    }
    return {Correlation, keyOf(wire::Id::from(*text))};
}

bool Filter::matches(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside,
                     const Entry& entry, std::string_view queue) const {
    return accepts(wishes.messageId, descriptor.messageId) && accepts(wishes.correlationId, descriptor.correlationId) &&
           accepts(wishes.groupId, descriptor.groupId) &&
           wishes.sequenceNumber.value_or(descriptor.sequenceNumber) == descriptor.sequenceNumber &&
           wishes.offset.value_or(descriptor.offset) == descriptor.offset &&
           selector.matches(MessageFields(descriptor, content, aside, entry, queue));
}

} // namespace orchard::core
