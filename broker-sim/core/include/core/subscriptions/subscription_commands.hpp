#pragma once

#include "core/subscriptions/subscription_lifecycle.hpp"

namespace orchard::core {

/// What administrators and the network do to subscriptions. Methods throw Refusal.
class SubscriptionCommands {
public:
    SubscriptionCommands(const Clock& clock, const Subscriptions& subscriptions, const Authorizer& authorizer,
                         const SubscriptionChecks& checks, SubscriptionLifecycle& lifecycle)
        : clock_(clock), subscriptions_(subscriptions), authorizer_(authorizer), checks_(checks),
          lifecycle_(lifecycle) {}

    /// DEFINE SUB. With `replace`, one that exists is altered.
    void define(const Principal& principal, Definition definition, bool replace);
    /// ALTER SUB, with the whole new definition. Topic, selector, level and class cannot change.
    void alter(const Principal& principal, Subscription& subscription, Definition definition);
    /// DELETE SUB. Refused while it is open. Returns how many messages went with it.
    std::size_t remove(const Principal& principal, Subscription& subscription);
    /// For the network alone: no command or application can make or change a proxy.
    Subscription& addProxy(const Principal& principal, Definition definition);

private:
    const Clock& clock_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    const SubscriptionChecks& checks_;
    SubscriptionLifecycle& lifecycle_;
};

} // namespace orchard::core
