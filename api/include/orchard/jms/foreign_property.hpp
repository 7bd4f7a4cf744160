#pragma once

#include <orchard/jms/message.hpp>

namespace orchard::jms {

/// Sets a property as a program other than JMS may have: its name need not be an identifier, and its value may be
/// bytes or a char. It is for copying received messages, and works on one whose properties are read-only too.
/// Throws IllegalArgumentException for a name that is empty or not UTF-8.
ORCHARD_API void setForeignProperty(Message& message, std::string_view name, Value value);

} // namespace orchard::jms
