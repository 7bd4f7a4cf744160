#include "facts.hpp"

namespace orchard::console {

bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, core::ObjectKind kind,
                std::string_view name) {
    return manager.security().allows(principal, core::Right::Display, kind, name);
}

bool mayDisplay(core::QueueManager& manager, const core::Principal& principal, const core::Subscription& subscription) {
    return manager.authorizer().allowsTopic(principal, core::Right::Display, subscription.settings().stem());
}

SubscriptionLoad loadOf(core::QueueManager& manager, const core::Subscription& subscription) {
    const core::Queue* queue = manager.subscriptions().queueOf(subscription);
    const core::QueueStatus status = queue != nullptr ? queue->status() : core::QueueStatus();
    const std::size_t consumers = std::max<std::size_t>(subscription.status.users.size(), status.inputHandles);
    const core::Millis idle = manager.env().now() - std::max(subscription.status.leftAt, status.lastGet);
    return {status.depth, consumers, consumers > 0 ? 0 : std::max<core::Millis>(idle, 0) / 1000};
}

} // namespace orchard::console
