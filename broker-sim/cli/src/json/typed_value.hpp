#pragma once

#include <orchard/jms/types.hpp>

/// Values as the command line and JSON spell them. Mistakes throw std::runtime_error.
namespace orchard::cli {

/// boolean, byte, short, int, long, float, double, string, char, bytes or null.
std::string_view typeNameOf(const jms::Value& value);
/// Bytes are in base64. `name` is for the error's text.
jms::Value parseValue(const std::string& name, std::string_view type, const std::string& text);
/// As JMS converts it to a string, which bytes cannot be.
std::string toText(const jms::Value& value);
std::string toBase64(jms::ByteView bytes);

} // namespace orchard::cli
