#pragma once

#include "wire/rfh2.hpp"

#include <vector>

/// The MQRFH header of version 1, whose text is names and values between blanks.
namespace orchard::wire::rfh1 {

constexpr const char* format = "MQHRF";

/// A value as the text holds it: in quotes if it needs them.
std::string quoted(std::string_view value);
/// A header to go in front of the body that `parts` describes. Afterwards `parts` describes the header instead.
std::string prepend(MessageParts& parts, std::string_view text);

/// If `parts` describes such a header, moves it on to what follows and returns the text, in UTF-8. Throws WireError.
std::optional<std::string> take(MessageParts& parts);
/// The names and values of a text, in order. Throws WireError.
std::vector<std::pair<std::string, std::string>> pairsIn(std::string_view text);
/// An RFH1's name for an element of the psc folder, and the reverse. An application's own name is the same in both.
std::string nameOfElement(std::string_view element);
std::string elementNamed(std::string_view name);

/// The text that announces a publication.
std::string publication(std::string_view topic, std::string_view userData, bool isRetained);

} // namespace orchard::wire::rfh1
