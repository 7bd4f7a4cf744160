#pragma once

#include "core/base/refusal.hpp"
#include "core/objects/events.hpp"
#include "core/security/authority.hpp"
#include "language/parser.hpp"

namespace orchard::admin {

/// `before` has the event switches from before the command ran, so that turning CMDEV off raises an event too.
void raiseCommandEvent(core::Events& events, const core::EventSwitches& before, const core::Principal& principal,
                       const Request& request, std::string_view text);
/// Does nothing unless authority was lacking.
void raiseCommandRefused(core::Events& events, const core::Principal& principal, const core::Refusal& refusal);

} // namespace orchard::admin
