#pragma once

#include "core/queue_manager.hpp"

namespace orchard::core::queued {

/// Throws Refusal unless the queues of these new subscriptions take all of their retained publications together.
/// Making a subscription sends its share for good, so a command that makes several must know beforehand.
void requireRoomForRetained(QueueManager& manager, const std::vector<const Definition*>& subscriptions);

} // namespace orchard::core::queued
