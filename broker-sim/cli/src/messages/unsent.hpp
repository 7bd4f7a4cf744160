#pragma once

#include "streams.hpp"

namespace orchard::cli {

/// After a failure, if the input is a pipe, saves the current line and the rest of the pipe to a new file. They may be
/// the only copy, because `orchard receive` acknowledges a message once it is in the pipe. Returns text to append to
/// the error, which says where they are. It is empty if there were none.
std::string saveUnsent(const std::optional<std::string>& currentLine, Input& input);

} // namespace orchard::cli
