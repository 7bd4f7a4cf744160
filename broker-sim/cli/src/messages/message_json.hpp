#pragma once

#include <orchard/jms/message_kinds.hpp>

/// One message as one line of JSON. docs/commands.md lists the members.
namespace orchard::cli {

/// In the order of jms::BodyType.
constexpr std::string_view bodyTypeNames[] = {"none", "text", "bytes", "map", "stream", "object"};

std::string toJsonLine(const jms::Message& message);
/// Its headers also hold the delivery mode, priority and expiration to send it with. Throws std::runtime_error.
jms::Message fromJsonLine(std::string_view line);

/// Text and bytes as they are, and a map or stream as JSON.
std::string plainBody(const jms::Message& message);
/// The fields of the MQMD, for a message read under MDREAD. Bytes are given as hex digits.
jms::ValueMap descriptorOf(const jms::Message& message);
/// The other properties.
jms::ValueMap propertiesOf(const jms::Message& message);

} // namespace orchard::cli
