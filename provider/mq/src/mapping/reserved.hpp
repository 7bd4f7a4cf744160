#pragma once

#include <api/message_data.hpp>
#include <wire/reserved.hpp>

/// Reserved properties as JMS values.
namespace orchard::mq {

using wire::findReserved;
using wire::ReservedProperty;
using wire::Role;
namespace reserved = wire::reserved;

/// These read a reserved property's value. They throw MessageFormatException if it is of no use.
std::int32_t integerOf(std::string_view name, const jms::Value& value);
const std::string& textOf(std::string_view name, const jms::Value& value, std::size_t longest = std::string::npos);
wire::Chars<8> formatOf(const jms::Value& value);
void writeField(const ReservedProperty& field, const jms::Value& value, wire::Descriptor& descriptor);

/// The properties that a received message gets from its headers. `publication` is the mqps folder. Throws
/// wire::WireError.
std::vector<api::NamedValue> propertiesOfHeaders(const wire::Descriptor& descriptor, const wire::MessageParts& parts,
                                                 std::string_view publication, bool withGuardedFields);

} // namespace orchard::mq
