#include "core/filter.hpp"

#include "core/refusal.hpp"
#include "wire/rfh2.hpp"

namespace orchard::core {
namespace {

struct HeaderElement {
    std::string_view folder;
    std::string_view element;
    std::string_view identifier;
    bool isNumber = false;
};

constexpr std::array<HeaderElement, 7> headerElements{{
    {"mcd", "Type", "JMSType"},
    {"jms", "Cid", "JMSCorrelationID"},
    {"jms", "Tms", "JMSTimestamp", true},
    {"jms", "Exp", "JMSExpiration", true},
    {"jms", "Gid", "JMSXGroupID"},
    {"jms", "Seq", "JMSXGroupSeq", true},
    {"mqext", "Dtm", "JMSDeliveryTime", true},
}};

void addFolder(auto& values, std::string_view folder, bool withHeaders) {
    if (!withHeaders && (folder.starts_with("<mcd>") || folder.starts_with("<jms>"))) {
        return;
    }
    wire::FolderReader reader(folder);
    if (reader.name() == "usr") {
        while (const std::optional<wire::Element> element = reader.next()) {
            values.emplace_back(element->name, element->value());
        }
    }
    for (std::optional<wire::Element> element; withHeaders && (element = reader.next());) {
        for (const HeaderElement& header : headerElements) {
            if (header.element == element->name && header.folder == reader.name()) {
                element->attributes = header.isNumber ? "dt='i8'" : "";
                values.emplace_back(header.identifier, element->value());
            }
        }
    }
}

std::string idText(const wire::Id& id) {
    return "ID:" + wire::toHex(id.view(), false);
}

struct AsSelectorValue {
    match::Value operator()(const std::string& text) const { return std::string_view(text); }
    match::Value operator()(const wire::Binary&) const { return {}; }
    match::Value operator()(char16_t) const { return {}; }
    match::Value operator()(std::int8_t number) const { return std::int32_t{number}; }
    match::Value operator()(std::int16_t number) const { return std::int32_t{number}; }
    match::Value operator()(auto same) const { return same; }
};

bool accepts(const wire::Id& wanted, const wire::Id& actual) {
    return wanted.isZero() || wanted == actual;
}

} // namespace

MessageFields::Values MessageFields::parse(bool withHeaders) const {
    Values values;
    try {
        wire::MessageParts parts = wire::takeApart(descriptor_, content_.data());
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            addFolder(values, *folder, withHeaders);
        }
    } catch (const wire::WireError&) {
        values.clear();
    }
    if (withHeaders) {
        // The descriptor stands in for what the folders leave out.
        if (!descriptor_.correlationId.isZero()) {
            values.emplace_back("JMSCorrelationID", idText(descriptor_.correlationId));
        }
        if (const std::optional<std::int64_t> time = descriptor_.putTimeMillis()) {
            values.emplace_back("JMSTimestamp", *time);
        }
        values.emplace_back("JMSMessageID", idText(descriptor_.messageId));
    }
    if (!std::ranges::is_sorted(values, {}, &Values::value_type::first)) {
        std::ranges::stable_sort(values, {}, &Values::value_type::first);
    }
    return values;
}

match::Value MessageFields::lookup(std::string_view identifier) const {
    if (identifier == "JMSPriority") {
        return descriptor_.priority;
    }
    if (identifier == "JMSDeliveryMode") {
        return std::string_view(descriptor_.persistence == wire::persistence::yes ? "PERSISTENT" : "NON_PERSISTENT");
    }
    if (identifier == "JMSRedelivered") {
        return descriptor_.backoutCount > 0;
    }
    if (identifier == "JMSXDeliveryCount") {
        return descriptor_.backoutCount + 1;
    }
    if (identifier == "JMSXUserID") {
        return descriptor_.user.view();
    }
    if (identifier == "JMSXAppID") {
        return descriptor_.application.view();
    }
    if (identifier == "MQTopicString" && !content_.topic().empty()) {
        return content_.topic();
    }
    if (aside_ != nullptr && identifier.starts_with("JMS_Orchard_")) {
        return lookupSetAside(identifier);
    }
    const bool isHeader = identifier.starts_with("JMS");
    std::optional<Values>& values = isHeader ? propertiesAndHeaders_ : properties_;
    if (!values) {
        values = parse(isHeader);
    }
    const auto found = std::ranges::lower_bound(*values, identifier, {}, &Values::value_type::first);
    return found != values->end() && found->first == identifier ? std::visit(AsSelectorValue(), found->second)
                                                                : match::Value();
}

match::Value MessageFields::lookupSetAside(std::string_view identifier) const {
    // A dead letter shows its header under these names too.
    constexpr std::string_view ofHeader = "JMS_Orchard_DeadLetter";
    const std::string name = identifier.starts_with(ofHeader) && content_.deadLetterHeader()
                                 ? "JMS_Orchard_SetAside" + std::string(identifier.substr(ofHeader.size()))
                                 : std::string(identifier);
    match::Value found;
    aside_->properties([&](std::string_view property, const auto& value) {
        if (property == name) {
            found = AsSelectorValue()(value);
        }
    });
    return found;
}

match::Selector compileSelector(std::string_view text) {
    try {
        return match::Selector(text);
    } catch (const match::SelectorError& error) {
        throw Refusal(Reason::SelectorSyntaxError, error.what());
    }
}

bool Filter::needsContent() const {
    return !selector.selectsEverything() || !messageId.isZero() || !correlationId.isZero() || !groupId.isZero();
}

std::int64_t Filter::correlationKey() const {
    if (!correlationId.isZero()) {
        return keyOf(correlationId);
    }
    const std::optional<match::Equality> equality = selector.requiredEquality();
    const std::string* text =
        equality && equality->identifier == "JMSCorrelationID" ? std::get_if<std::string>(&equality->literal) : nullptr;
    // Clients agree on the descriptor's CorrelId only for ASCII.
    if (text == nullptr || std::ranges::any_of(*text, [](unsigned char byte) { return byte >= 0x80; })) {
        return 0;
    }
    return keyOf(wire::Id::from(text->starts_with("ID:") ? wire::fromHex(text->substr(3)).value_or("") : *text));
}

bool Filter::matches(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside) const {
    return accepts(messageId, descriptor.messageId) && accepts(correlationId, descriptor.correlationId) &&
           accepts(groupId, descriptor.groupId) && selector.matches(MessageFields(descriptor, content, aside));
}

} // namespace orchard::core
