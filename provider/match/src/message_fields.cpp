#include <match/message_fields.hpp>

#include "folder_values.hpp"
#include "header_forms.hpp"

#include <api/text.hpp>
#include <wire/reserved.hpp>
#include <wire/set_aside.hpp>

#include <limits>
#include <map>

namespace orchard::match {
namespace {

using wire::FolderValue;
namespace reserved = wire::reserved;

struct AsSelectorValue {
    Value operator()(const std::string& text) const { return std::string_view(text); }
    Value operator()(const wire::Binary& binary) const { return Bytes{binary.bytes}; }
    Value operator()(char16_t /*character*/) const { return {}; }
    Value operator()(std::int8_t number) const { return std::int32_t{number}; }
    Value operator()(std::int16_t number) const { return std::int32_t{number}; }
    Value operator()(auto same) const { return same; }
};

/// JMS writes these numbers without a type.
constexpr auto untypedNumbers =
    std::to_array<std::string_view>({"jms.Tms", "jms.Exp", "jms.Dlv", "jms.Pri", "jms.Seq", "mqext.Dtm", "mqext.Dly"});

/// MQ's names for the properties of a publication.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> publicationNames{
    {{"mqps.Top", reserved::topicString},
     {"mqps.Sud", reserved::userData},
     {"mqps.Ret", reserved::isRetained},
     {"mqps.Pub", reserved::publicationLevel}}};

template <class T>
FolderValue orNull(std::optional<T> value) {
    return value ? FolderValue(std::move(*value)) : FolderValue();
}

wire::MessageParts partsOf(const wire::Descriptor& descriptor, std::string_view data) try {
    return wire::takeAllApart(descriptor, data);
} catch (const wire::WireError&) {
    return wire::MessageParts::whole(descriptor, data);
}

} // namespace

/// The headers taken apart, and the values that have been worked out from them.
class MessageFields::ParsedHeaders {
public:
    explicit ParsedHeaders(const MessageFields& message)
        : descriptor_(message.descriptor_), context_(message.context_), parts_(partsOf(descriptor_, message.data_)) {}

    Value lookup(std::string_view identifier) {
        const bool isPlain = !identifier.starts_with("JMS") && !identifier.starts_with("MQ") &&
                             identifier.find('.') == std::string_view::npos;
        const FolderValue* value = isPlain ? folders_.property(identifier) : nullptr;
        if (isPlain && (value == nullptr || !std::holds_alternative<char16_t>(*value))) {
            return value != nullptr ? std::visit(AsSelectorValue(), *value) : Value();
        }
        auto known = values_.find(identifier);
        if (known == values_.end()) {
            FolderValue found = find(identifier);
            if (const auto* character = std::get_if<char16_t>(&found)) {
                found = api::utf16ToUtf8({character, 1}).value_or("");
            }
            known = values_.emplace(identifier, std::move(found)).first;
        }
        return std::visit(AsSelectorValue(), known->second);
    }

private:
    FolderValue find(std::string_view identifier) {
        if (std::optional<FolderValue> header = findHeader(identifier)) {
            return std::move(*header);
        }
        if (const wire::ReservedProperty* property = wire::findReserved(identifier)) {
            return findReserved(identifier, *property);
        }
        if (const wire::ReservedProperty* field = wire::findDescriptorField(identifier)) {
            return wire::readReserved(*field, descriptor_, parts_);
        }
        for (const auto& [name, property] : publicationNames) {
            if (identifier == name) {
                return findOfPublication(property);
            }
        }
        const FolderValue* property = folders_.property(identifier);
        return property != nullptr ? *property : findInFolder(identifier);
    }

    std::optional<FolderValue> findHeader(std::string_view identifier) {
        if (identifier == "JMSMessageID") {
            return orNull(idOf(descriptor_.messageId));
        }
        if (identifier == "JMSCorrelationID" || identifier == correlationBytes) {
            return findId(text("jms", "Cid"), descriptor_.correlationId, identifier == correlationBytes);
        }
        if (identifier == reserved::groupId || identifier == groupBytes) {
            return findId(text("jms", "Gid"), descriptor_.groupId, identifier == groupBytes);
        }
        if (identifier == reserved::groupSequence) {
            // IBM's client shows the descriptor's for every message of a group.
            const std::optional<std::int64_t> sequence = number("jms", "Seq");
            return sequence                       ? static_cast<std::int32_t>(*sequence)
                   : descriptor_.groupId.isZero() ? FolderValue()
                                                  : descriptor_.sequenceNumber;
        }
        if (identifier == "JMSDeliveryMode") {
            const std::optional<std::int64_t> mode = number("jms", "Dlv");
            const bool persistent = mode ? *mode == 2 : descriptor_.persistence == wire::persistence::yes;
            return std::string(persistent ? "PERSISTENT" : "NON_PERSISTENT");
        }
        if (identifier == "JMSTimestamp") {
            return timestamp();
        }
        if (identifier == "JMSDeliveryTime") {
            return number("mqext", "Dtm").value_or(timestamp());
        }
        if (identifier == "JMSExpiration") {
            return number("jms", "Exp").value_or(expiry());
        }
        if (identifier == "JMSType") {
            return orNull(wire::jmsType(text("mcd", "Msd").value_or(""), text("mcd", "Set").value_or(""),
                                        text("mcd", "Type"), text("mcd", "Fmt").value_or("")));
        }
        if (identifier == "JMSDestination") {
            return destination();
        }
        return identifier == "JMSReplyTo" ? std::optional(replyTo()) : std::nullopt;
    }

    static std::optional<std::string> idOf(const wire::Id& id) {
        return id.isZero() ? std::nullopt : std::optional(idText(id.view()));
    }

    /// An id that the jms folder may hold as text, and that the descriptor holds as 24 bytes.
    static FolderValue findId(std::optional<std::string> given, const wire::Id& field, bool asBytes) {
        if (!given) {
            return orNull(idOf(field));
        }
        return asBytes ? wholeId(*given).value_or(idText(field.isZero() ? *given : field.view())) : *given;
    }

    std::int64_t timestamp() { return number("jms", "Tms").value_or(descriptor_.putTimeMillis().value_or(0)); }

    std::int64_t expiry() const {
        if (context_.expiresAt != 0 || descriptor_.expiry <= 0) {
            return context_.expiresAt;
        }
        return descriptor_.putTimeMillis().value_or(0) + std::int64_t{descriptor_.expiry} * 100;
    }

    FolderValue destination() {
        if (std::optional<std::string> uri = text("jms", "Dst")) {
            return std::move(*uri);
        }
        if (const FolderValue topic = findOfPublication(reserved::topicString);
            const auto* name = std::get_if<std::string>(&topic)) {
            return "topic://" + *name;
        }
        return context_.queue.empty() ? FolderValue() : "queue:///" + std::string(context_.queue);
    }

    FolderValue replyTo() {
        std::optional<std::string> uri = text("jms", "Rto");
        if (uri || descriptor_.replyToQueue.view().empty()) {
            return orNull(std::move(uri));
        }
        return "queue://" + descriptor_.replyToQueueManager.str() + '/' + descriptor_.replyToQueue.str() +
               (parts_.hasRfh2 ? "" : "?targetClient=1");
    }

    FolderValue findReserved(std::string_view identifier, const wire::ReservedProperty& property) {
        if (!wire::SetAside::isProperty(identifier)) {
            return identifier.starts_with("MQ") ? findOfPublication(identifier)
                                                : wire::readReserved(property, descriptor_, parts_);
        }
        FolderValue found;
        if (context_.aside != nullptr) {
            context_.aside->properties([&](std::string_view name, const auto& value) {
                if (name == identifier) {
                    found = value;
                }
            });
        }
        return found;
    }

    /// A copy gets its mqps folder when it is delivered. One from another queue manager has it already.
    FolderValue findOfPublication(std::string_view name) {
        const DeliveryContext& copy = context_;
        const bool isCopy = !copy.topic.empty();
        if (name == reserved::topicString) {
            return isCopy ? std::string(copy.topic) : orNull(text("mqps", "Top"));
        }
        if (name == reserved::userData) {
            return !isCopy                 ? orNull(text("mqps", "Sud"))
                   : copy.userData.empty() ? FolderValue()
                                           : std::string(copy.userData);
        }
        if (name == reserved::publicationLevel) {
            return !isCopy ? orNull(number("mqps", "Pub")) : copy.nextLevel == 0 ? FolderValue() : copy.nextLevel;
        }
        if (isCopy) {
            return copy.isRetained ? FolderValue(true) : FolderValue();
        }
        const std::optional<std::string> retained = text("mqps", "Ret");
        return retained ? FolderValue(retained == "1" || retained == "true") : FolderValue();
    }

    /// By MQ's name: the folder's, a dot, and the element's.
    FolderValue findInFolder(std::string_view identifier) try {
        const std::size_t dot = identifier.find('.');
        if (dot == std::string_view::npos) {
            return {};
        }
        const std::string_view folder = identifier.substr(0, dot), name = identifier.substr(dot + 1);
        if (folder == "usr") { // A sender must not be able to forge what the queue manager vouches for.
            const FolderValue* property = wire::findReserved(name) == nullptr ? folders_.property(name) : nullptr;
            return property != nullptr ? *property : FolderValue();
        }
        if (std::ranges::find(untypedNumbers, identifier) != untypedNumbers.end()) {
            return orNull(number(folder, name));
        }
        const wire::Element* element = folders_.element(folder, name);
        return element != nullptr ? element->value() : FolderValue();
    } catch (const wire::WireError&) {
        return {};
    }

    std::optional<std::string> text(std::string_view folder, std::string_view name) {
        const wire::Element* element = folders_.element(folder, name);
        if (element == nullptr || element->attribute("xsi:nil") == "true") {
            return std::nullopt;
        }
        return element->text();
    }

    std::optional<std::int64_t> number(std::string_view folder, std::string_view name) {
        const wire::Element* element = folders_.element(folder, name);
        return element != nullptr ? api::parseInteger(api::trimmed(element->rawText)) : std::nullopt;
    }

    const wire::Descriptor& descriptor_;
    const DeliveryContext& context_;
    const wire::MessageParts parts_;
    FolderValues folders_{parts_.folders};
    std::map<std::string, FolderValue, std::less<>> values_;
};

MessageFields::MessageFields(const wire::Descriptor& descriptor, std::string_view data, const DeliveryContext& context)
    : descriptor_(descriptor), data_(data), context_(context) {}

MessageFields::~MessageFields() = default;

Value MessageFields::lookup(std::string_view identifier) const {
    if (identifier == "JMSPriority") {
        return std::clamp(descriptor_.priority, 0, wire::priority::highest);
    }
    if (identifier == "JMSRedelivered") {
        return descriptor_.backoutCount > 0;
    }
    if (identifier == "JMSXDeliveryCount") {
        return std::clamp(descriptor_.backoutCount, 0, std::numeric_limits<std::int32_t>::max() - 1) + 1;
    }
    if (!parsed_) {
        parsed_ = std::make_unique<ParsedHeaders>(*this);
    }
    return parsed_->lookup(identifier);
}

} // namespace orchard::match
