#pragma once

#include "streams.hpp"

namespace orchard::cli {

/// After a failure: if the input is a pipe, saves the line in hand and those behind it to a new file. They may be the
/// only copy, since `orchard receive` acknowledges a message once it is in the pipe. Returns words for the error that
/// say where they are, or nothing if there are none.
std::string saveUnsent(const std::optional<std::string>& lineInHand, Input& input);

} // namespace orchard::cli
