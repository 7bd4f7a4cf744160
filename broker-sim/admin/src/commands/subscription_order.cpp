#include "commands/subscription_order.hpp"

namespace orchard::admin {

SubscriptionOrder::SubscriptionOrder(core::QueueManager& manager)
    : memory_(manager.env().memory),
      following_(manager.subscriptions().listed.connect(std::bind_front(&SubscriptionOrder::follow, this))) {
    for (const auto& [id, subscription] : manager.subscriptions().all()) {
        follow(*subscription, true);
    }
}

SubscriptionOrder::Key SubscriptionOrder::keyOf(const core::Subscription* subscription) {
    const core::Definition& definition = subscription->definition();
    return {definition.name, definition.text(core::Attr::SUBID)};
}

bool SubscriptionOrder::ByKey::operator()(const core::Subscription* one, const core::Subscription* other) const {
    const int order = one->definition().name.compare(other->definition().name);
    return order != 0 ? order < 0 : keyOf(one) < keyOf(other);
}

const core::Subscription* SubscriptionOrder::after(Key key) const {
    const auto next = all_.upper_bound(key);
    return next != all_.end() ? *next : nullptr;
}

void SubscriptionOrder::follow(const core::Subscription& subscription, bool exists) {
    if (exists) {
        all_.insert(&subscription);
    } else {
        all_.erase(&subscription);
    }
    memory_.resize(all_.size() * core::treeNodeCost<const void*>);
}

} // namespace orchard::admin
