#include "core/subscriptions/subscription_commands.hpp"

#include "subscriptions/fixed_attributes.hpp"

namespace orchard::core {

void SubscriptionCommands::define(const Principal& principal, Definition definition, bool replace) {
    requireNoProxy(definition.name);
    if (Subscription* existing = subscriptions_.find(definition.name)) {
        if (!replace) {
            throw Refusal(Reason::SubAlreadyExists, "subscription {} already exists", existing->label());
        }
        alter(principal, *existing, std::move(definition));
        return;
    }
    definition.set(Attr::SUBTYPE, "ADMIN");
    definition.set(Attr::DURABLE, "YES");
    checks_.prepare(principal, definition);
    checks_.requireBackoutQueue(principal, definition, nullptr);
    lifecycle_.create(std::move(definition), {.sendsRetained = true, .marksCopies = true});
}

void SubscriptionCommands::alter(const Principal& principal, Subscription& subscription, Definition definition) {
    const Definition& before = subscription.definition();
    requireNoProxy(before.name);
    authorizer_.requireSubscription(principal, Right::Control, subscription.settings());
    authorizer_.requireSubscription(principal, Right::Subscribe, subscription.settings());
    definition.markDefined(&before, clock_.wallNow());
    for (const Attr kept : {Attr::SUBID, Attr::SUBTYPE, Attr::DURABLE}) {
        definition.set(kept, before.text(kept));
    }
    for (const Attr keptIfBlank : {Attr::SUBUSER, Attr::DESTCORL, Attr::DEST}) {
        if (definition.text(keptIfBlank).empty()) {
            definition.set(keptIfBlank, before.text(keptIfBlank));
        }
    }
    if (const std::optional<Fixed> changed = firstDifference(before, definition, false)) {
        throw notAlterable(subscription, *changed);
    }
    if (definition.text(Attr::DEST) != before.text(Attr::DEST) && subscription.settings().managed) {
        throw notAlterable(subscription, {"The managed DEST", Reason::DestClassNotAlterable});
    }
    checks_.requireDestination(principal, definition);
    checks_.requireBackoutQueue(principal, definition, &before);
    lifecycle_.redefine(subscription, std::move(definition));
}

std::size_t SubscriptionCommands::remove(const Principal& principal, Subscription& subscription) {
    requireNoProxy(subscription.definition().name);
    authorizer_.requireSubscription(principal, Right::Control, subscription.settings());
    if (!subscription.status.users.empty()) {
        throw inUse(subscription, "");
    }
    return lifecycle_.erase(subscription);
}

Subscription& SubscriptionCommands::addProxy(const Principal& principal, Definition definition) {
    definition.set(Attr::SUBTYPE, "PROXY");
    definition.set(Attr::DURABLE, "YES");
    definition.set(Attr::SUBUSER, principal.user);
    checks_.locate(definition);
    authorizer_.requireSubscription(principal, Right::Subscribe, SubscriptionSettings::of(definition));
    return *lifecycle_.create(std::move(definition), {});
}

} // namespace orchard::core
