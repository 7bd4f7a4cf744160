#pragma once

#include "admin/reply.hpp"

/// Syntax checks and completion, which need no queue manager.
namespace orchard::admin {

/// An empty reply if the command is well formed.
Reply checkSyntax(std::string_view command);

/// The words that could take the place of the last, unfinished one of a command. Those that need a value end in `(`.
std::vector<std::string> completions(std::string_view commandSoFar);

} // namespace orchard::admin
