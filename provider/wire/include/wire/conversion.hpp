#pragma once

#include "wire/charset.hpp"
#include "wire/structures.hpp"

namespace orchard::wire {

/// A message's data in another character set and encoding, as MQGMO_CONVERT asks. Absent if it has them already.
/// Headers stay in UTF-8 if the character set is not like ASCII. The descriptor is changed to describe the result.
/// Throws CharsetError, with the warning that the get is to give, and then changes nothing.
std::optional<std::string> convert(Descriptor& descriptor, std::string_view data, std::int32_t ccsid,
                                   std::int32_t encoding);

} // namespace orchard::wire
