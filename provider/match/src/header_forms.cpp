#include "header_forms.hpp"

#include <match/selector.hpp>
#include <wire/reserved.hpp>

namespace orchard::match {
namespace {

/// IBM's client shows these with the blanks that fill the field, and Orchard's without.
bool isPadded(std::string_view identifier) {
    const wire::ReservedProperty* property = wire::findReserved(identifier);
    property = property != nullptr ? property : wire::findDescriptorField(identifier);
    return property != nullptr && (property->type == wire::FieldType::Text || property->role == wire::Role::Format);
}

} // namespace

std::string idText(std::string_view bytes) {
    return "ID:" + wire::toHex(wire::Id::from(bytes).view(), false);
}

std::optional<std::string> wholeId(std::string_view text) {
    const std::optional<std::string> bytes = text.starts_with("ID:") ? wire::fromHex(text.substr(3)) : std::nullopt;
    if (!bytes || bytes->empty() || bytes->size() > sizeof(wire::Id)) {
        return std::nullopt;
    }
    return idText(*bytes);
}

Comparands normalised(Comparands written) {
    const std::string_view ofBytes = written.identifier == "JMSCorrelationID" ? correlationBytes
                                     : written.identifier == "JMSXGroupID"    ? groupBytes
                                     : written.identifier == "JMSMessageID"   ? "JMSMessageID"
                                                                              : "";
    if (std::optional<std::string> id = ofBytes.empty() ? std::nullopt : wholeId(written.literal)) {
        return {std::string(ofBytes), std::move(*id)};
    }
    if (isPadded(written.identifier)) {
        written.literal.erase(written.literal.find_last_not_of(' ') + 1);
    }
    return written;
}

} // namespace orchard::match
