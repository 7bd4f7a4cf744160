#pragma once

#include <api/json.hpp>

/// Changes to JSON text that leave its other characters alone. Each makes the parsed values of that text stale.
namespace orchard::jndi {

/// The line end that the text already uses.
std::string_view lineEndOf(std::string_view text);
/// The blanks at the start of the line that holds this offset.
std::string indentAt(std::string_view text, std::size_t offset);
/// The indent that a new member of the object will get.
std::string memberIndent(std::string_view text, const api::Json& object);

void replaceValue(std::string& text, const api::Json& value, std::string_view json);
/// After the last member, and on a line of its own unless that one shares its line.
void appendMember(std::string& text, const api::Json& object, std::string_view key, std::string_view json);
void removeMember(std::string& text, const api::Json& object, const api::Json& member);

} // namespace orchard::jndi
