#pragma once

#include <core/queue_manager.hpp>

/// Checks and figures that the pages and the metrics share. For the queue manager's thread.
namespace orchard::console {

bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, core::ObjectKind kind,
                std::string_view name);
bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, const core::Subscription& subscription);

struct SubscriptionLoad {
    std::size_t backlog = 0;
    /// The handles open on the subscription or for input on its queue, whichever are more.
    std::size_t consumers = 0;
    /// Since it last had a consumer; 0 while it has one.
    std::int64_t idleSeconds = 0;
};

SubscriptionLoad loadOf(core::QueueManager& manager, const core::Subscription& subscription);

} // namespace orchard::console
