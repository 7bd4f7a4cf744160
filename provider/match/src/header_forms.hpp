#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Some headers can be written in several ways. A comparison with a string is normalised when it is compiled, so that
/// it stays a plain equality, which can be indexed.
namespace orchard::match {

/// `ID:` and 48 hex digits in lower case.
std::string idText(std::string_view bytes);
/// Brings `ID:` and up to 48 hex digits to the form of idText(). Returns nothing for any other text.
std::optional<std::string> wholeId(std::string_view text);

/// Rewrites both sides of `identifier = literal`.
void normalise(std::string& identifier, std::string& literal);

} // namespace orchard::match
