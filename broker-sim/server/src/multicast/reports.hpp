#pragma once

#include "core/sessions/session.hpp"
#include "multicast/zones.hpp"

namespace orchard::server {

struct Reporter {
    const core::Session& session;
    core::Handle& handle;
    /// Null for a publisher.
    core::Subscription* subscription;
    const Zones::Known& zone;
};

/// Brings the handle's status up to date, and raises the event that COMMEV asks for. A handle's first report is where
/// its counts start.
void record(core::QueueManager& manager, const Reporter& reporter, const wire::extension::MulticastReport& report);

} // namespace orchard::server
