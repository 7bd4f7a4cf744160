#pragma once

#include <orchard/jms/types.hpp>

#include <optional>

namespace orchard::api {

/// JMS's table of conversions, for properties and for map and stream values. `name` is for the error's text,
/// and is empty for a stream's value. T is bool, a number type of jms::Value, or char16_t.
template <class T>
T valueAs(const jms::Value& value, std::string_view name);
/// Numbers are spelled as Java spells them.
std::optional<std::string> valueAsString(const jms::Value& value, std::string_view name);
/// Null for a null value.
const jms::Bytes* valueAsBytes(const jms::Value& value, std::string_view name);

jms::Value stringValue(std::optional<std::string_view> text);
jms::Bytes toBytes(std::string_view bytes);
/// Throws IndexOutOfBoundsException unless the part lies within the bytes.
std::string_view slice(std::string_view bytes, std::int64_t offset, std::int64_t length);

/// Throws unless an application may set a message property of this name to this value.
void checkMessageProperty(std::string_view name, const jms::Value& value);

} // namespace orchard::api
