#pragma once

#include "core/objects/events.hpp"
#include "wire/pcf_ids.hpp"

/// CHLEV switches these events on. Without an address, the channel's CONNAME is given.
namespace orchard::network {

void raiseChannelStarted(core::Events& events, const core::Definition& channel, std::string_view address = {});
/// Takes one of wire::pcf::qualifier's four ways to stop.
void raiseChannelStopped(core::Events& events, const core::Definition& channel, std::int32_t qualifier,
                         const std::string& cause, std::string_view address = {});
void raiseChannelStoppedByUser(core::Events& events, const core::Definition& channel);

} // namespace orchard::network
