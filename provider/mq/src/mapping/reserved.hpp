#pragma once

#include <api/message_data.hpp>
#include <api/property.hpp>
#include <wire/rfh2.hpp>

/// The properties that stand for fields of MQ's headers, and so never travel in the usr folder.
namespace orchard::mq {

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
    /// One that shows under MDREAD and is obeyed under MDWRITE.
    GuardedField,
};

enum class FieldType : std::uint8_t { Integer, Text, Bytes };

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
    api::MessageContext context = api::MessageContext::Default;
};

namespace reserved {
constexpr std::string_view groupId = "JMSXGroupID", groupSequence = "JMSXGroupSeq", format = "JMS_IBM_Format",
                           characterSet = "JMS_IBM_Character_Set", encoding = "JMS_IBM_Encoding";
}

/// Null for an application's own property.
const ReservedProperty* findReserved(std::string_view name);

/// These read a reserved property's value. They throw MessageFormatException if it is of no use.
std::int32_t integerOf(std::string_view name, const jms::Value& value);
const std::string& textOf(std::string_view name, const jms::Value& value, std::size_t longest = std::string::npos);
void writeField(const ReservedProperty& field, const jms::Value& value, wire::Descriptor& descriptor);

/// What a received message shows of its headers. `publication` is the mqps folder. Throws wire::WireError.
std::vector<api::NamedValue> describeArrival(const wire::Descriptor& descriptor, const wire::MessageParts& parts,
                                             std::string_view publication, bool withGuardedFields);

} // namespace orchard::mq
