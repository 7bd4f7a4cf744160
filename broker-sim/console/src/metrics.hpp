#pragma once

#include "engine_calls.hpp"

namespace orchard::console {

/// The text of /metrics, with the objects that this user may display. Throws core::Refusal.
std::string gatherMetrics(EngineCalls& engine, const core::Principal& principal, core::Millis startedAt);
std::string standbyMetrics();

} // namespace orchard::console
