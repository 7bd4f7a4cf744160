#pragma once

#include "commands/job.hpp"

namespace orchard::admin {

/// The attributes, beside TYPE, that a channel rule of its type has.
std::vector<std::string> parametersOf(const core::Definition& rule);

/// A command that is well formed, but whose parameters do not go together.
inline core::Refusal misuse(const std::string& text) {
    return {core::Reason::CommandFailed, text};
}

} // namespace orchard::admin
