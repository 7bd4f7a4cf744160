#pragma once

#include <optional>
#include <string>
#include <string_view>

/// IBM's client expresses noLocal by a term on the client id at the end of the selector. It puts no parentheses round
/// the application's part, and does not double quotes in the id. Neither do these, so that clones in either language
/// ask for the very same text.
namespace orchard::wire {

std::string withNoLocal(std::string_view selector, std::string_view clientId);
/// Takes that term off, and returns the id.
std::optional<std::string> takeNoLocal(std::string& selector);

} // namespace orchard::wire
