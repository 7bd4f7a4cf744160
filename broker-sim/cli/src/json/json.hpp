#pragma once

#include <admin/reply.hpp>
#include <orchard/jms/message_kinds.hpp>

/// The command's JSON. Each result is one line without its newline, with U+FFFD in place of bytes that are not UTF-8.
namespace orchard::cli {

/// In the order of jms::BodyType.
constexpr std::string_view bodyTypeNames[] = {"none", "text", "bytes", "map", "stream", "object"};

/// Names and values, in the order in which they are printed.
using NamedValues = std::vector<std::pair<std::string, jms::Value>>;

/// Bytes become base64. NaN and the infinities become strings, because JSON has no such numbers.
std::string toJson(const jms::Value& value);
std::string toJson(const NamedValues& members);
/// As above, with a last member that is an object.
std::string toJson(const NamedValues& members, const std::string& lastName, const NamedValues& last);
/// The outcome of the MQSC command that begins on `line`.
std::string toJson(std::string_view command, std::size_t line, const admin::Reply& reply);

/// docs/commands.md lists the members.
std::string messageToJson(const jms::Message& message);
/// Its headers also hold the delivery mode, priority and expiration to send it with. Throws std::runtime_error.
jms::Message messageFromJson(std::string_view line);

/// Text and bytes as they are, and a map or stream as JSON.
std::string plainBody(const jms::Message& message);
/// The fields of the MQMD, for a message read under MDREAD. Bytes are given as hex digits.
NamedValues descriptorOf(const jms::Message& message);
/// The other properties.
NamedValues propertiesOf(const jms::Message& message);

} // namespace orchard::cli
