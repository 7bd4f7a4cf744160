#include "mapping/reserved.hpp"

#include "mapping/bodies.hpp"
#include "mapping/charset.hpp"

#include <api/text.hpp>
#include <wire/set_aside.hpp>

#include <utility>

namespace orchard::mq {
namespace {

using api::MessageContext;

constexpr std::string_view lastInGroup = "JMS_IBM_Last_Msg_In_Group";
constexpr std::string_view topicString = "MQTopicString", userData = "MQSubUserData", isRetained = "MQIsRetained",
                           publicationLevel = "MQPubLevel";
constexpr std::string_view deadReason = "JMS_Orchard_DeadLetterReason", deadQueue = "JMS_Orchard_DeadLetterQueue",
                           deadQueueManager = "JMS_Orchard_DeadLetterQueueManager";

#define ORCHARD_FIELD(type, member)                                                                                    \
    0, FieldType::type, offsetof(wire::Descriptor, member), sizeof(wire::Descriptor::member)

// clang-format off
constexpr auto properties = std::to_array<ReservedProperty>({
    {reserved::groupId, Role::GroupId},
    {reserved::groupSequence, Role::GroupSequence},
    {lastInGroup, Role::LastInGroup},
    {reserved::format, Role::Format},
    {reserved::characterSet, Role::CharacterSet},
    {reserved::encoding, Role::Encoding},
    {"JMS_IBM_Retain", Role::Retain},
    {"JMS_IBM_MsgType", Role::Field, ORCHARD_FIELD(Integer, type)},
    {"JMS_IBM_Feedback", Role::Field, ORCHARD_FIELD(Integer, feedback)},
    {"JMS_IBM_Report_PAN", Role::ReportOption, 0x1},
    {"JMS_IBM_Report_NAN", Role::ReportOption, 0x2},
    {"JMS_IBM_Report_Pass_Correl_ID", Role::ReportOption, 0x40},
    {"JMS_IBM_Report_Pass_Msg_ID", Role::ReportOption, 0x80},
    {"JMS_IBM_Report_COA", Role::ReportOption, 0x700},
    {"JMS_IBM_Report_COD", Role::ReportOption, 0x3800},
    {"JMS_IBM_Report_Expiration", Role::ReportOption, 0xE00000},
    {"JMS_IBM_Report_Exception", Role::ReportOption, 0x7000000},
    {"JMS_IBM_Report_Discard_Msg", Role::ReportOption, 0x8000000},
    {"JMSXDeliveryCount"},
    {"JMSXUserID", Role::Assigned, ORCHARD_FIELD(Text, user)},
    {"JMSXAppID", Role::Assigned, ORCHARD_FIELD(Text, application)},
    {"JMS_IBM_PutApplType", Role::Assigned, ORCHARD_FIELD(Integer, applicationType)},
    {"JMS_IBM_PutDate", Role::Assigned, ORCHARD_FIELD(Text, putDate)},
    {"JMS_IBM_PutTime", Role::Assigned, ORCHARD_FIELD(Text, putTime)},
    {topicString}, {userData}, {isRetained}, {publicationLevel},
    {deadReason}, {deadQueue}, {deadQueueManager},
    {"XMSC_CLIENT_ID"}, // IBM's client puts it on publications, for its own use.
    {"JMS_IBM_MQMD_Report", Role::GuardedField, ORCHARD_FIELD(Integer, report)},
    {"JMS_IBM_MQMD_MsgType", Role::GuardedField, ORCHARD_FIELD(Integer, type)},
    {"JMS_IBM_MQMD_Expiry", Role::GuardedField, ORCHARD_FIELD(Integer, expiry)},
    {"JMS_IBM_MQMD_Feedback", Role::GuardedField, ORCHARD_FIELD(Integer, feedback)},
    {"JMS_IBM_MQMD_Encoding", Role::GuardedField, ORCHARD_FIELD(Integer, encoding)},
    {"JMS_IBM_MQMD_CodedCharSetId", Role::GuardedField, ORCHARD_FIELD(Integer, ccsid)},
    {"JMS_IBM_MQMD_Format", Role::GuardedField, ORCHARD_FIELD(Text, format)},
    {"JMS_IBM_MQMD_Priority", Role::GuardedField, ORCHARD_FIELD(Integer, priority)},
    {"JMS_IBM_MQMD_Persistence", Role::GuardedField, ORCHARD_FIELD(Integer, persistence)},
    {"JMS_IBM_MQMD_MsgId", Role::GuardedField, ORCHARD_FIELD(Bytes, messageId)},
    {"JMS_IBM_MQMD_CorrelId", Role::GuardedField, ORCHARD_FIELD(Bytes, correlationId)},
    {"JMS_IBM_MQMD_BackoutCount", Role::GuardedField, ORCHARD_FIELD(Integer, backoutCount)},
    {"JMS_IBM_MQMD_ReplyToQ", Role::GuardedField, ORCHARD_FIELD(Text, replyToQueue)},
    {"JMS_IBM_MQMD_ReplyToQMgr", Role::GuardedField, ORCHARD_FIELD(Text, replyToQueueManager)},
    {"JMS_IBM_MQMD_GroupId", Role::GuardedField, ORCHARD_FIELD(Bytes, groupId)},
    {"JMS_IBM_MQMD_MsgSeqNumber", Role::GuardedField, ORCHARD_FIELD(Integer, sequenceNumber)},
    {"JMS_IBM_MQMD_Offset", Role::GuardedField, ORCHARD_FIELD(Integer, offset)},
    {"JMS_IBM_MQMD_MsgFlags", Role::GuardedField, ORCHARD_FIELD(Integer, flags)},
    {"JMS_IBM_MQMD_OriginalLength", Role::GuardedField, ORCHARD_FIELD(Integer, originalLength)},
    {"JMS_IBM_MQMD_UserIdentifier", Role::GuardedField, ORCHARD_FIELD(Text, user), MessageContext::SetIdentity},
    {"JMS_IBM_MQMD_AccountingToken", Role::GuardedField, ORCHARD_FIELD(Bytes, accountingToken), MessageContext::SetIdentity},
    {"JMS_IBM_MQMD_ApplIdentityData", Role::GuardedField, ORCHARD_FIELD(Text, applicationIdentity), MessageContext::SetIdentity},
    {"JMS_IBM_MQMD_PutApplType", Role::GuardedField, ORCHARD_FIELD(Integer, applicationType), MessageContext::SetAll},
    {"JMS_IBM_MQMD_PutApplName", Role::GuardedField, ORCHARD_FIELD(Text, application), MessageContext::SetAll},
    {"JMS_IBM_MQMD_PutDate", Role::GuardedField, ORCHARD_FIELD(Text, putDate), MessageContext::SetAll},
    {"JMS_IBM_MQMD_PutTime", Role::GuardedField, ORCHARD_FIELD(Text, putTime), MessageContext::SetAll},
    {"JMS_IBM_MQMD_ApplOriginData", Role::GuardedField, ORCHARD_FIELD(Text, applicationOrigin), MessageContext::SetAll},
});
// clang-format on
#undef ORCHARD_FIELD

[[noreturn]] void refuse(std::string_view name, const std::string& need) {
    throw jms::MessageFormatException("The property " + std::string(name) + " must be " + need + ".");
}

/// A field that is not UTF-8, as when a character was cut at its end, reads as Latin-1.
std::string fieldText(std::string_view bytes) {
    bytes = bytes.substr(0, bytes.find('\0'));
    bytes = bytes.substr(0, bytes.find_last_not_of(' ') + 1);
    if (api::findInvalidUtf8(bytes) == std::string_view::npos) {
        return std::string(bytes);
    }
    std::string text;
    for (const unsigned char byte : bytes) {
        api::appendUtf8(text, byte);
    }
    return text;
}

jms::Value readField(const ReservedProperty& field, const wire::Descriptor& descriptor) {
    const std::string_view bytes(reinterpret_cast<const char*>(&descriptor) + field.offset, field.size);
    switch (field.type) {
    case FieldType::Integer:
        return wire::Reader(bytes, wire::nativeOrder).int32();
    case FieldType::Text:
        return fieldText(bytes);
    default:
        return jms::Bytes(bytes.begin(), bytes.end());
    }
}

/// The bytes of a field that is given as bytes or, since a property cannot be set to bytes, as hex digits.
std::string bytesOf(const ReservedProperty& field, const jms::Value& value) {
    std::optional<std::string> bytes;
    if (const auto* given = std::get_if<jms::Bytes>(&value)) {
        bytes.emplace(given->begin(), given->end());
    } else if (const auto* text = std::get_if<std::string>(&value)) {
        bytes = wire::fromHex(std::string_view(*text).substr(text->starts_with("ID:") ? 3 : 0));
    }
    if (!bytes || bytes->size() > field.size) {
        refuse(field.name, "at most " + std::to_string(field.size) + " bytes, as pairs of hex digits");
    }
    return *bytes;
}

void describePublication(std::string_view folder, std::vector<api::NamedValue>& shown) {
    const auto add = [&shown](std::string_view name, jms::Value value) {
        std::erase_if(shown, [name](const api::NamedValue& property) { return property.name == name; });
        shown.push_back({std::string(name), std::move(value)});
    };
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        if (element->name == "Top") {
            add(topicString, readText(*element));
        } else if (element->name == "Sud") {
            add(userData, readText(*element));
        } else if (element->name == "Ret") {
            add(isRetained, element->rawText == "1" || element->rawText == "true");
        } else if (element->name == "Pub") {
            add(publicationLevel, static_cast<std::int32_t>(api::parseInteger(element->rawText).value_or(0)));
        }
    }
}

} // namespace

const ReservedProperty* findReserved(std::string_view name) {
    if (!name.starts_with("JMS") && !name.starts_with("MQ") && !name.starts_with("XMSC")) {
        return nullptr;
    }
    if (wire::SetAside::isProperty(name)) {
        static constexpr ReservedProperty shownOnly{"JMS_Orchard_SetAside"};
        return &shownOnly;
    }
    const auto* found = std::ranges::find(properties, name, &ReservedProperty::name);
    return found == properties.end() ? nullptr : found;
}

std::int32_t integerOf(std::string_view name, const jms::Value& value) {
    const auto number = std::visit(
        []<class T>(const T& content) -> std::optional<std::int64_t> {
            if constexpr (std::is_integral_v<T>) {
                return content;
            } else if constexpr (std::is_same_v<T, std::string>) {
                return content == "true" ? 1 : content == "false" ? 0 : api::parseInteger(content);
            } else {
                return std::nullopt;
            }
        },
        value);
    if (!number || !std::in_range<std::int32_t>(*number)) {
        refuse(name, "an int");
    }
    return static_cast<std::int32_t>(*number);
}

const std::string& textOf(std::string_view name, const jms::Value& value, std::size_t longest) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) {
        refuse(name, "a string");
    }
    if (text->size() > longest) {
        refuse(name, "at most " + std::to_string(longest) + " bytes long");
    }
    requireUtf8(*text, "The property", name);
    return *text;
}

void writeField(const ReservedProperty& field, const jms::Value& value, wire::Descriptor& descriptor) {
    std::string bytes;
    if (field.type == FieldType::Integer) {
        wire::Writer(bytes, wire::nativeOrder).int32(integerOf(field.name, value));
    } else {
        bytes = field.type == FieldType::Text ? textOf(field.name, value, field.size) : bytesOf(field, value);
    }
    bytes.resize(field.size, field.type == FieldType::Text ? ' ' : '\0');
    bytes.copy(reinterpret_cast<char*>(&descriptor) + field.offset, field.size);
}

std::vector<api::NamedValue> describeArrival(const wire::Descriptor& descriptor, const wire::MessageParts& parts,
                                             std::string_view publication, bool withGuardedFields) {
    std::vector<api::NamedValue> shown;
    shown.reserve(12);
    const auto add = [&shown](std::string_view name, jms::Value value) {
        shown.push_back({std::string(name), std::move(value)});
    };
    for (const ReservedProperty& property : properties) {
        if (property.size > 0 && (withGuardedFields || property.role != Role::GuardedField)) {
            if (jms::Value value = readField(property, descriptor);
                property.role != Role::Field || value != jms::Value(0)) {
                add(property.name, std::move(value));
            }
        } else if (wire::has(descriptor.report, property.mask)) {
            add(property.name, descriptor.report & property.mask);
        }
    }
    add(reserved::format, fieldText(parts.format.view()));
    add(reserved::characterSet, wire::charsetName(parts.ccsid));
    add(reserved::encoding, parts.encoding);
    if (wire::has(descriptor.flags, wire::messageFlag::lastInGroup)) {
        add(lastInGroup, true);
    }
    if (parts.deadLetter) {
        add(deadReason, parts.deadLetter->reason);
        add(deadQueue, fieldText(parts.deadLetter->queue.view()));
        add(deadQueueManager, fieldText(parts.deadLetter->queueManager.view()));
    }
    describePublication(publication, shown);
    return shown;
}

} // namespace orchard::mq
