#pragma once

#include "core/authority.hpp"
#include "core/context.hpp"
#include "core/refusal.hpp"
#include "language/parser.hpp"

namespace orchard::admin {

/// For a command that was carried out. `before` is how the switches stood, so that ending the audit is audited too.
void raiseCommandEvent(core::Context& context, const core::EventSwitches& before, const core::Principal& principal,
                       const Request& request, std::string_view text);
/// Does nothing unless authority was lacking.
void raiseCommandRefused(core::Context& context, const core::Principal& principal, const core::Refusal& refusal);

} // namespace orchard::admin
