#pragma once

#include <core/queue_manager.hpp>

/// What both the pages and the metrics say of things. For the queue manager's thread.
namespace orchard::console {

bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, core::ObjectKind kind,
                std::string_view name);
bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, const core::Subscription& subscription);

struct SubscriptionLoad {
    std::size_t backlog = 0;
    /// Those that have it open, or else its queue.
    std::size_t consumers = 0;
    /// Since it last had a consumer; 0 while it has one.
    std::int64_t idleSeconds = 0;
};

SubscriptionLoad loadOf(core::QueueManager& manager, const core::Subscription& subscription);

} // namespace orchard::console
