#pragma once

#include <admin/reply.hpp>
#include <orchard/jms/message_kinds.hpp>

/// Values and messages as the command spells them. JSON is one line without its newline, with U+FFFD in place of
/// bytes that are not UTF-8.
namespace orchard::cli {

/// In the order of jms::BodyType.
constexpr std::string_view bodyTypeNames[] = {"none", "text", "bytes", "map", "stream", "object"};

/// Names and values, in the order in which they are printed.
using NamedValues = std::vector<std::pair<std::string, jms::Value>>;

/// boolean, byte, short, int, long, float, double, string, char, bytes or null.
std::string_view typeNameOf(const jms::Value& value);
/// Bytes are in base64. `name` is for the error's text. Throws std::runtime_error.
jms::Value parseValue(const std::string& name, std::string_view type, const std::string& text);
/// As JMS converts it to a string, which bytes cannot be.
std::string toText(const jms::Value& value);
std::string toBase64(jms::ByteView bytes);

/// Bytes become base64. NaN and the infinities become strings, because JSON has no such numbers.
std::string toJson(const jms::Value& value);
std::string toJson(const NamedValues& members);
/// As above, with a last member that is an object.
std::string toJson(const NamedValues& members, const std::string& lastName, const NamedValues& last);
/// The outcome of the MQSC command that begins on `line`.
std::string toJson(std::string_view command, std::size_t line, const admin::Reply& reply);

/// docs/reference/commands.md lists the members.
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
