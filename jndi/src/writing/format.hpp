#pragma once

#include "names.hpp"

#include <api/settings.hpp>

#include <utility>

/// Lays JSON out as people write a directory, with a short binding on one line, so that it fits into their files.
namespace orchard::jndi {

/// A factory or destination on its way into JSON. A destination's name is among the settings.
struct Object {
    const TypeName* type = nullptr;
    api::Settings settings;
};

/// A key, and its value as JSON.
using Member = std::pair<std::string, std::string>;

/// A JSON string, written by nlohmann/json. Throws ConfigurationException unless the text is UTF-8.
std::string formatString(std::string_view text);
/// The JSON that reads back as this property: its `${...}` if it came from one, else its value.
std::string formatValue(const api::Settings& settings, api::Property property);
/// On one line if that is short; else one member to a line, with `indent` in front of the closing brace.
std::string formatObject(const Object& object, std::string_view indent, std::string_view lineEnd = "\n");
/// A whole file. The values must have been formatted with an indent of two blanks.
std::string formatFile(const std::vector<Member>& members);

} // namespace orchard::jndi
