#include "wire/reserved.hpp"

#include "wire/charset.hpp"
#include "wire/set_aside.hpp"

namespace orchard::wire {
namespace {

constexpr std::string_view lastInGroup = "JMS_IBM_Last_Msg_In_Group";
constexpr std::string_view deadReason = "JMS_Orchard_DeadLetterReason", deadQueue = "JMS_Orchard_DeadLetterQueue",
                           deadQueueManager = "JMS_Orchard_DeadLetterQueueManager";

#define ORCHARD_FIELD(type, member) 0, FieldType::type, offsetof(Descriptor, member), sizeof(Descriptor::member)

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
    {reserved::topicString}, {reserved::userData}, {reserved::isRetained}, {reserved::publicationLevel},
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

/// The text of a field, without its padding.
std::string fieldText(std::string_view bytes) {
    bytes = bytes.substr(0, bytes.find('\0'));
    return unlabelledText(bytes.substr(0, bytes.find_last_not_of(' ') + 1));
}

FolderValue readField(const ReservedProperty& field, const Descriptor& descriptor) {
    const std::string_view bytes(reinterpret_cast<const char*>(&descriptor) + field.offset, field.size);
    switch (field.type) {
    case FieldType::Integer:
        return Reader(bytes, nativeOrder).int32();
    case FieldType::Text:
        return fieldText(bytes);
    default:
        return Binary{std::string(bytes)};
    }
}

FolderValue readDeadLetter(std::string_view name, const DeadLetterHeader& header) {
    if (name == deadReason) {
        return header.reason;
    }
    if (name == deadQueue || name == deadQueueManager) {
        return fieldText((name == deadQueue ? header.queue : header.queueManager).view());
    }
    return {};
}

} // namespace

std::span<const ReservedProperty> reservedProperties() {
    return properties;
}

const ReservedProperty* findReserved(std::string_view name) {
    if (!name.starts_with("JMS") && !name.starts_with("MQ") && !name.starts_with("XMSC")) {
        return nullptr;
    }
    if (SetAside::isProperty(name)) {
        static constexpr ReservedProperty shownOnly{"JMS_Orchard_SetAside"};
        return &shownOnly;
    }
    const auto* found = std::ranges::find(properties, name, &ReservedProperty::name);
    return found == properties.end() ? nullptr : found;
}

const ReservedProperty* findDescriptorField(std::string_view name) {
    constexpr std::string_view prefix = "Root.MQMD.";
    return name.starts_with(prefix) ? findReserved("JMS_IBM_MQMD_" + std::string(name.substr(prefix.size()))) : nullptr;
}

FolderValue readReserved(const ReservedProperty& property, const Descriptor& descriptor, const MessageParts& parts) {
    switch (property.role) {
    case Role::Format:
        return fieldText(parts.format.view());
    case Role::CharacterSet:
        return charsetName(parts.ccsid);
    case Role::Encoding:
        return parts.encoding;
    case Role::LastInGroup:
        return has(descriptor.flags, messageFlag::lastInGroup) ? FolderValue(true) : FolderValue();
    case Role::ReportOption:
        return has(descriptor.report, property.mask) ? FolderValue(descriptor.report & property.mask) : FolderValue();
    case Role::Field: {
        FolderValue value = readField(property, descriptor);
        return value != FolderValue(0) ? value : FolderValue();
    }
    default:
        if (property.size > 0) {
            return readField(property, descriptor);
        }
        return parts.deadLetter ? readDeadLetter(property.name, *parts.deadLetter) : FolderValue();
    }
}

std::optional<std::string> jmsType(const std::string& domain, const std::string& set,
                                   const std::optional<std::string>& type, const std::string& format) {
    if (domain.empty() || std::ranges::find(bodyDomains, domain) != bodyDomains.end()) {
        return type;
    }
    return "mcd://" + domain + (set.empty() && !type ? "" : "/" + set) + (type ? "/" + *type : "") +
           (format.empty() ? "" : "?format=" + format);
}

} // namespace orchard::wire
