#pragma once

#include "core/queue_manager.hpp"

namespace orchard::admin {

/// Keeps all subscriptions in the order of a display, so that a list can go on from any place without sorting.
class SubscriptionOrder {
public:
    /// The name, which may be empty, and SUBID.
    using Key = std::pair<std::string_view, std::string_view>;
    static Key keyOf(const core::Subscription* subscription);

    explicit SubscriptionOrder(core::QueueManager& manager);
    /// Null at the end.
    const core::Subscription* after(Key key) const;

private:
    struct ByKey {
        using is_transparent = void;
        bool operator()(const core::Subscription* one, const core::Subscription* other) const;
        bool operator()(Key key, const core::Subscription* other) const { return key < keyOf(other); }
        bool operator()(const core::Subscription* one, Key key) const { return keyOf(one) < key; }
    };
    void follow(const core::Subscription& subscription, bool exists);

    std::set<const core::Subscription*, ByKey> all_;
    core::MemoryShare memory_;
    core::Connection following_;
};

} // namespace orchard::admin
