#include "core/subscriptions.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "core/session.hpp"
#include "statements.hpp"

namespace orchard::core {
namespace {

struct Fixed {
    std::string_view attribute;
    Reason reason;
    /// JMS says that a change replaces the subscription. No other change may cost its backlog.
    bool replaces = false;
};

/// What makes a subscription the one that it is.
constexpr std::array<Fixed, 8> fixedAttributes{{{"TOPICOBJ", Reason::TopicNotAlterable, true},
                                                {"TOPICSTR", Reason::TopicNotAlterable, true},
                                                {"WSCHEMA", Reason::TopicNotAlterable},
                                                {"SUBLEVEL", Reason::SublevelNotAlterable},
                                                {"DESTCLAS", Reason::DestClassNotAlterable},
                                                {"DURABLE", Reason::DurabilityNotAlterable},
                                                {"_NOLOCAL", Reason::SelectorNotAlterable, true},
                                                {"SELECTOR", Reason::SelectorNotAlterable, true}}};

const Fixed* firstDifference(const Definition& before, const Definition& after, bool skipTopic) {
    const bool hasNoWildcard = before.text("_TOPIC").find_first_of("#+*?%") == std::string_view::npos;
    const auto* found = std::ranges::find_if(fixedAttributes, [&](const Fixed& fixed) {
        const bool skipped = skipTopic && (fixed.attribute == "TOPICOBJ" || fixed.attribute == "TOPICSTR" ||
                                           (fixed.attribute == "WSCHEMA" && hasNoWildcard));
        return !skipped && before.text(fixed.attribute) != after.text(fixed.attribute);
    });
    return found != fixedAttributes.end() ? found : nullptr;
}

std::string summary(const Definition& definition) {
    return "topic '" + std::string(definition.text("_TOPIC")) + "', selector '" +
           std::string(definition.text("SELECTOR")) + "'" + (definition.text("_NOLOCAL").empty() ? "" : ", noLocal");
}

Refusal notAlterable(const Subscription& subscription, const Fixed& fixed) {
    return {fixed.reason, std::string(fixed.attribute) + " of subscription " + subscription.label() +
                              " cannot be changed; delete the subscription and make it again"};
}

Refusal inUse(const Subscription& subscription, const std::string& more) {
    return {Reason::SubscriptionInUse, "subscription " + subscription.label() + " is in use by " +
                                           subscription.status.users.front()->describe() + more};
}

void requireNoProxy(std::string_view name) {
    if (name.starts_with(proxyPrefix)) {
        throw Refusal(Reason::SubNameError, "subscriptions whose names start with " + std::string(proxyPrefix) +
                                                " are made and removed by the network alone");
    }
}

} // namespace

Subscription* Subscriptions::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found != byName_.end() ? found->second : nullptr;
}

Queue* Subscriptions::destinationOf(Subscription& subscription) {
    const SubscriptionSettings& settings = subscription.settings();
    if (subscription.isDirect && !subscription.destination->isDeleted()) {
        return subscription.destination.get();
    }
    subscription.isDirect = false;
    subscription.destination.reset();
    subscription.remote.reset();
    try {
        if (settings.isProxy) {
            subscription.remote = {settings.queue, settings.manager};
            subscription.destination = transmissionQueueFor(manager_, settings.manager);
        } else if (Way way = findWay(manager_, settings.queue, settings.manager); way.remote) {
            subscription.remote = std::move(way.remote);
            subscription.destination = std::move(way.transmission);
        } else if (const Definition* named = manager_.objects().find(ObjectKind::LocalQueue, way.queue)) {
            const bool isAlias = named->kind == ObjectKind::AliasQueue && named->is("TARGTYPE", "QUEUE");
            subscription.destination = manager_.objects().localQueue(isAlias ? named->text("TARGET") : named->name);
        }
    } catch (const Refusal&) {
        return nullptr;
    }
    subscription.isDirect = subscription.destination && !subscription.remote && settings.manager.empty() &&
                            subscription.destination->name() == settings.queue;
    return subscription.destination.get();
}

Subscription& Subscriptions::addProxy(const Principal& principal, Definition definition) {
    definition.set("SUBTYPE", "PROXY");
    definition.set("DURABLE", "YES");
    definition.set("SUBUSER", principal.user);
    locate(definition);
    manager_.authorizeSubscription(principal, Right::Subscribe, SubscriptionSettings::of(definition));
    return *create(std::move(definition), false);
}

void Subscriptions::define(const Principal& principal, Definition definition, bool replace) {
    requireNoProxy(definition.name);
    if (Subscription* existing = find(definition.name)) {
        if (!replace) {
            throw Refusal(Reason::SubAlreadyExists, "subscription " + existing->label() + " already exists");
        }
        alter(principal, *existing, std::move(definition));
        return;
    }
    definition.set("SUBTYPE", "ADMIN");
    definition.set("DURABLE", "YES");
    prepare(principal, definition);
    create(std::move(definition), true);
}

void Subscriptions::alter(const Principal& principal, Subscription& subscription, Definition definition) {
    const Definition& before = subscription.definition();
    requireNoProxy(before.name);
    manager_.authorizeSubscription(principal, Right::Control, subscription.settings());
    manager_.authorizeSubscription(principal, Right::Subscribe, subscription.settings());
    stampChange(definition, &before, manager_.context().now);
    for (const std::string_view kept : {"SUBID", "SUBTYPE", "DURABLE"}) {
        definition.set(kept, before.text(kept));
    }
    for (const std::string_view keptIfBlank : {"SUBUSER", "DESTCORL", "DEST"}) {
        if (definition.text(keptIfBlank).empty()) {
            definition.set(keptIfBlank, before.text(keptIfBlank));
        }
    }
    if (const Fixed* changed = firstDifference(before, definition, false)) {
        throw notAlterable(subscription, *changed);
    }
    if (definition.text("DEST") != before.text("DEST") && subscription.settings().managed) {
        throw notAlterable(subscription, {"The managed DEST", Reason::DestClassNotAlterable});
    }
    requireDestination(principal, definition);
    redefine(subscription, std::move(definition));
}

void Subscriptions::remove(const Principal& principal, Subscription& subscription) {
    requireNoProxy(subscription.definition().name);
    manager_.authorizeSubscription(principal, Right::Control, subscription.settings());
    if (!subscription.status.users.empty()) {
        throw inUse(subscription, "");
    }
    erase(subscription);
}

std::shared_ptr<Subscription> Subscriptions::open(Session& session, SubscribeRequest request) {
    const std::string& name = request.wanted.name;
    requireNoProxy(name);
    if (request.newPublicationsOnly) {
        request.wanted.set("_NEWONLY", "YES");
    }
    request.wanted.set("SUBTYPE", "API");
    request.wanted.set("SUBUSER", session.peer().principal.user);
    const Sharing sharing = request.terms ? request.terms->sharing : Sharing::Exclusive;
    if (sharing == Sharing::Shared) {
        request.wanted.set("_SHARED", "YES");
    }
    // IBM's JMS client gives the application no say in VARUSER.
    recordStatements(request.wanted, !request.terms || !session.peer().connectionKey.empty());
    std::shared_ptr<Subscription> subscription;
    if (Subscription* existing = find(name)) {
        subscription = rejoin(session, *existing, request);
    } else if (!request.mayCreate) {
        throw Refusal(Reason::NoSubscription, "there is no subscription '" + name + "'");
    } else {
        prepare(session.peer().principal, request.wanted);
        subscription = create(std::move(request.wanted), !request.newPublicationsOnly);
    }
    subscription->status.sharing = sharing;
    subscription->status.resumedAt = manager_.context().now;
    subscription->status.users.push_back(&session);
    if (subscription->status.users.size() == 1 && subscription->definition().number("IDLETIME") > 0) {
        save(*subscription);
    }
    return subscription;
}

void Subscriptions::requireAvailable(const Subscription& existing, Sharing sharing) const {
    if (!existing.status.users.empty() && (sharing == Sharing::Exclusive || sharing != existing.status.sharing)) {
        throw inUse(existing,
                    sharing == Sharing::Shared ? "" : "; to share it, all its consumers need CLONESUP(ENABLED)");
    }
}

std::shared_ptr<Subscription> Subscriptions::rejoin(Session& session, Subscription& existing,
                                                    SubscribeRequest& request) {
    const Principal& principal = session.peer().principal;
    const Definition& before = existing.definition();
    Definition& wanted = request.wanted;
    if (!request.mayResume && !request.mayAlter) {
        throw Refusal(Reason::SubAlreadyExists, "subscription " + existing.label() + " already exists");
    }
    requireMayResume(principal, existing);
    if (request.terms && before.text("_SHARED") != wanted.text("_SHARED")) {
        throw Refusal(Reason::SubAlreadyExists, "subscription " + existing.label() + " exists as " +
                                                    (before.is("_SHARED", "YES") ? "a shared" : "an unshared") +
                                                    " one; unsubscribe first, or use another name");
    }
    requireAvailable(existing, request.terms ? request.terms->sharing : Sharing::Exclusive);
    if (!request.terms && !request.mayAlter) {
        return existing.shared_from_this();
    }

    locate(wanted);
    if (wanted.text("_TOPIC") != before.text("_TOPIC") || wanted.text("SELECTOR") != before.text("SELECTOR")) {
        manager_.authorizeSubscription(principal, Right::Subscribe, SubscriptionSettings::of(wanted));
    }
    requireDestination(principal, wanted);
    const Fixed* changed = firstDifference(before, wanted, wanted.text("_TOPIC") == before.text("_TOPIC"));
    if (!request.mayAlter) {
        // A client that reconnects comes back to the subscription as it is now, with a selector updated meanwhile.
        if (changed != nullptr && changed->attribute != "SELECTOR") {
            throw Refusal(changed->reason, "subscription " + existing.label() + " was changed to " + summary(before) +
                                               " while the connection was lost");
        }
        return existing.shared_from_this();
    }
    const bool updates =
        changed != nullptr && changed->attribute == "SELECTOR" && request.terms && request.terms->updateSelector;
    if (changed != nullptr && !updates) {
        if (!request.terms || !changed->replaces) {
            throw notAlterable(existing, *changed);
        }
        if (!existing.status.users.empty()) {
            throw inUse(existing, " with " + summary(before) + ", but " + summary(wanted) + " was asked for");
        }
        return supersede(principal, existing, request);
    }

    // A topic object that was moved takes the subscription along, backlog and all.
    Definition after = before;
    for (const std::string_view attribute : {"TOPICOBJ", "TOPICSTR", "SELECTOR"}) {
        after.set(attribute, wanted.text(attribute));
    }
    if (wanted.text("_TOPIC") != before.text("_TOPIC")) {
        after.set("_TOPIC", wanted.text("_TOPIC"));
        after.set("_BLOCKED", wanted.text("_BLOCKED"));
    }
    applyChangedStatements(after, wanted, manager_.context().now);
    if (!existing.settings().managed) {
        after.set("DEST", wanted.text("DEST"));
    }
    if (std::ranges::any_of(after.attributes,
                            [&](const auto& item) { return before.text(item.first) != item.second; })) {
        manager_.context().log(Severity::Info, "subscription " + existing.label() + " now has " + summary(after));
        stampAlteration(after, manager_.context().now);
        redefine(existing, std::move(after));
    }
    return existing.shared_from_this();
}

void Subscriptions::requireMayResume(const Principal& principal, const Subscription& existing) {
    const std::string_view owner = existing.definition().text("SUBUSER");
    if (owner == principal.user || principal.isSystem) {
        // Authority that was taken away also ends the use of what was made with it.
        if (!manager_.allowsTopic(principal, Right::Resume, existing.settings().stem())) {
            manager_.authorizeSubscription(principal, Right::Subscribe, existing.settings());
        }
        return;
    }
    if (existing.definition().is("VARUSER", "FIXED")) {
        throw Refusal(Reason::IdentityMismatch,
                      "subscription " + existing.label() + " has VARUSER(FIXED) and belongs to " + std::string(owner));
    }
    manager_.authorizeSubscription(principal, Right::Resume, existing.settings());
}

std::shared_ptr<Subscription> Subscriptions::supersede(const Principal& principal, Subscription& existing,
                                                       SubscribeRequest& request) {
    // Whatever can refuse the new one comes before the old one goes.
    prepare(principal, request.wanted);
    const Queue* queue = existing.settings().managed ? destinationOf(existing) : nullptr;
    const std::string text = "subscription " + existing.label() + " with " + summary(existing.definition()) +
                             " is replaced by one with " + summary(request.wanted) +
                             "; messages dropped: " + std::to_string(queue != nullptr ? queue->status().depth : 0);
    std::shared_ptr<Subscription> replacement = create(std::move(request.wanted), !request.newPublicationsOnly);
    erase(existing);
    manager_.context().log(Severity::Warning, text);
    return replacement;
}

void Subscriptions::close(const Session& session, Subscription& subscription, bool remove) {
    std::vector<const Session*>& users = subscription.status.users;
    users.erase(std::ranges::find(users, &session));
    if (subscription.removed_ || !users.empty()) {
        return;
    }
    subscription.status.leftAt = manager_.context().now;
    if (remove || !subscription.settings().durable) {
        erase(subscription);
    } else if (subscription.definition().number("IDLETIME") > 0) {
        save(subscription);
    }
}

} // namespace orchard::core
