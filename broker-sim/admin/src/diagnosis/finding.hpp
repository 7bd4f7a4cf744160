#pragma once

#include <string>
#include <string_view>

namespace orchard::admin {

/// One thing that EXPLAIN has found.
struct Finding {
    /// A keyword for scripts. docs/reference/commands.md lists them.
    std::string_view cause;
    /// These two are whole sentences. The advice is empty if nothing is wrong.
    std::string text;
    std::string advice;
};

} // namespace orchard::admin
