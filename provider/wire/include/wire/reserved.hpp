#pragma once

#include "wire/folder.hpp"
#include "wire/rfh2.hpp"

#include <span>

/// The properties that stand for fields of MQ's headers, and so never travel in the usr folder. Receivers and
/// selectors both read them from here.
namespace orchard::wire {

enum class Role : std::uint8_t {
    /// Given to a received message, and ignored when it is sent on.
    Assigned,
    GroupId,
    GroupSequence,
    LastInGroup,
    Format,
    CharacterSet,
    Encoding,
    Retain,
    ReportOption,
    /// A field of the descriptor that any sender may set.
    Field,
    /// A field that is shown only with MDREAD, and can be set only with MDWRITE.
    GuardedField,
};

enum class FieldType : std::uint8_t { Integer, Text, Bytes };

/// As MDMSGCTX numbers them.
enum class MessageContext : std::uint8_t { Default, SetIdentity, SetAll };

struct ReservedProperty {
    std::string_view name;
    Role role = Role::Assigned;
    /// Of a report option: its bits.
    std::int32_t mask = 0;
    FieldType type = FieldType::Integer;
    /// Of a field: where it lies in the descriptor. The size is 0 for other properties.
    std::size_t offset = 0;
    std::size_t size = 0;
    /// The least MDMSGCTX under which the field can be set.
    MessageContext context = MessageContext::Default;
};

namespace reserved {
constexpr std::string_view groupId = "JMSXGroupID", groupSequence = "JMSXGroupSeq", format = "JMS_IBM_Format",
                           characterSet = "JMS_IBM_Character_Set", encoding = "JMS_IBM_Encoding";
constexpr std::string_view topicString = "MQTopicString", userData = "MQSubUserData", isRetained = "MQIsRetained",
                           publicationLevel = "MQPubLevel";
} // namespace reserved

std::span<const ReservedProperty> reservedProperties();

/// Null for an application's own property.
const ReservedProperty* findReserved(std::string_view name);
/// The field that MQ calls `Root.MQMD.Field`. Null for any other name.
const ReservedProperty* findDescriptorField(std::string_view name);

/// What a message shows under a property that comes from its descriptor or the headers' fixed fields, else null.
FolderValue readReserved(const ReservedProperty& property, const Descriptor& descriptor, const MessageParts& parts);

/// What mcd.Msd calls each kind of body, in the order of jms::BodyType.
constexpr std::array<std::string_view, 6> bodyDomains{"jms_none", "jms_text",   "jms_bytes",
                                                      "jms_map",  "jms_stream", "jms_object"};

/// JMSType, from the elements Msd, Set, Type and Fmt of the mcd folder.
std::optional<std::string> jmsType(const std::string& domain, const std::string& set,
                                   const std::optional<std::string>& type, const std::string& format);

} // namespace orchard::wire
