#pragma once

#include <api/property.hpp>

#include <optional>
#include <string>
#include <string_view>

/// What JMSAdmin knows and Orchard's catalogue does not.
namespace orchard::jndi {

/// For a property of IBM's that Orchard lacks, given by its name in a script or its code in a .bindings file. Returns a
/// note about leaving it out, which is empty if nothing is lost. Returns nothing for any other name. Throws
/// IllegalArgumentException if it cannot be left out.
std::optional<std::string> leaveOut(api::ObjectKind kind, std::string_view name, std::string_view value);

/// Whether this code of a .bindings file is JMSAdmin's bookkeeping, or repeats a value that has a short code too.
bool isRedundantCode(std::string_view code);

} // namespace orchard::jndi
