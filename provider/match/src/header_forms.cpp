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

void normalise(std::string& identifier, std::string& literal) {
    const std::string_view ofBytes = identifier == "JMSCorrelationID" ? correlationBytes
                                     : identifier == "JMSXGroupID"    ? groupBytes
                                     : identifier == "JMSMessageID"   ? "JMSMessageID"
                                                                      : "";
    if (std::optional<std::string> id = ofBytes.empty() ? std::nullopt : wholeId(literal)) {
        identifier = ofBytes;
        literal = std::move(*id);
    } else if (isPadded(identifier)) {
        literal.erase(literal.find_last_not_of(' ') + 1);
    }
}

} // namespace orchard::match
