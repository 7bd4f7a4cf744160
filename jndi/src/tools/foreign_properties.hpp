#pragma once

#include <api/property.hpp>

#include <optional>
#include <string>
#include <string_view>

/// What JMSAdmin knows and Orchard's catalogue does not.
namespace orchard::jndi {

/// Judges one of IBM's properties that Orchard lacks, by its name in a script or its code in a .bindings file.
/// Gives a note on leaving it out, which is empty if nothing is lost, and nothing for any other name.
/// Throws IllegalArgumentException if it cannot be left out.
std::optional<std::string> leaveOut(api::ObjectKind kind, std::string_view name, std::string_view value);

/// Whether a .bindings file keeps bookkeeping under this code, or a copy of what it keeps under a short one.
bool isRepetition(std::string_view code);

} // namespace orchard::jndi
