#pragma once

#include "wire/rfh2.hpp"

/// The MQRFH header of version 1, whose text is names and values between blanks.
namespace orchard::wire::rfh1 {

constexpr const char* format = "MQHRF";

/// A value as the text holds it: in quotes if it needs them.
std::string quoted(std::string_view value);
/// A header to go in front of the body that `parts` describes. Afterwards `parts` describes the header instead.
std::string prepend(MessageParts& parts, std::string_view text);

/// The text that announces a publication.
std::string publication(std::string_view topic, std::string_view userData, bool isRetained);

} // namespace orchard::wire::rfh1
