#include "core/subscriptions.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "core/session.hpp"
#include "fixed_attributes.hpp"
#include "resumer.hpp"
#include "statements.hpp"

namespace orchard::core {
namespace {

/// A newer clone that is only restarting is back within this time.
constexpr Millis revertAfter = 60'000;

/// The newest of its clones, if the subscription is not as that one wants it.
const SubscriptionUser* heirOf(const Subscription& subscription) {
    const Definition& definition = subscription.definition();
    const std::vector<SubscriptionUser>& users = subscription.status.users;
    if (users.empty() || !hasChangedHands(definition)) {
        return nullptr;
    }
    const auto age = [&definition](const SubscriptionUser& user) { return ageOf(definition, user.statement); };
    const SubscriptionUser& newest = *std::ranges::min_element(users, {}, age);
    return age(newest) != unknownAge && newest.statement != currentStatement(definition) ? &newest : nullptr;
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

Subscription* Subscriptions::findSuccessor(std::string_view name) const {
    if (Subscription* same = find(name); same != nullptr || name.empty()) {
        return same;
    }
    const auto found =
        std::ranges::find_if(byName_, [name](const auto& item) { return hadName(item.second->definition(), name); });
    return found != byName_.end() ? found->second : nullptr;
}

std::vector<Subscription*> Subscriptions::withPrefix(std::string_view start) const {
    std::vector<Subscription*> found;
    for (auto each = byName_.lower_bound(start); each != byName_.end() && each->first.starts_with(start); ++each) {
        found.push_back(each->second);
    }
    return found;
}

std::vector<Subscription*> Subscriptions::lookUp(const Index& index, std::string_view key) {
    std::vector<Subscription*> found;
    for (auto each = index.lower_bound({key, nullptr}); each != index.end() && each->first == key; ++each) {
        found.push_back(each->second);
    }
    return found;
}

Queue* Subscriptions::managedQueueOf(Subscription& subscription) {
    Queue* queue = subscription.settings().managed ? destinationOf(subscription) : nullptr;
    return queue != nullptr && !queue->settings().aside ? queue : nullptr;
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

const Queue* Subscriptions::queueOf(const Subscription& subscription) const {
    if (subscription.destination && !subscription.destination->isDeleted()) {
        return subscription.destination.get();
    }
    const SubscriptionSettings& settings = subscription.settings();
    const Definition* named = settings.manager.empty() || settings.manager == manager_.name()
                                  ? manager_.objects().find(ObjectKind::LocalQueue, settings.queue)
                                  : nullptr;
    if (named == nullptr) {
        return nullptr;
    }
    return manager_.objects().localQueue(named->is("TARGTYPE", "QUEUE") ? named->text("TARGET") : named->name).get();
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
    requireBackoutQueue(principal, definition, nullptr);
    create(std::move(definition), true);
}

void Subscriptions::alter(const Principal& principal, Subscription& subscription, Definition definition) {
    const Definition& before = subscription.definition();
    requireNoProxy(before.name);
    manager_.authorizeSubscription(principal, Right::Control, subscription.settings());
    manager_.authorizeSubscription(principal, Right::Subscribe, subscription.settings());
    stampChange(definition, &before, manager_.context().wallNow());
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
    requireBackoutQueue(principal, definition, &before);
    redefine(subscription, std::move(definition));
}

std::size_t Subscriptions::remove(const Principal& principal, Subscription& subscription) {
    requireNoProxy(subscription.definition().name);
    manager_.authorizeSubscription(principal, Right::Control, subscription.settings());
    if (!subscription.status.users.empty()) {
        throw inUse(subscription, "");
    }
    return erase(subscription);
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
    if (!request.jmsName.empty()) {
        request.wanted.set("_JMSNAME", request.jmsName);
    }
    // IBM's JMS client gives the application no say in VARUSER.
    recordStatements(request.wanted, !request.terms || !session.peer().connectionKey.empty());
    Resumer resumer(manager_, session, request);
    std::shared_ptr<Subscription> subscription = resumer.resume();
    if (!subscription) {
        prepare(session.peer().principal, request.wanted);
        subscription = create(request.wanted, !request.newPublicationsOnly);
    }
    subscription->status.sharing = sharing;
    subscription->status.resumedAt = manager_.context().wallNow();
    subscription->status.users.push_back(resumer.userOf(*subscription));
    watchRollout(*subscription);
    if (subscription->status.users.size() == 1 && subscription->definition().number("IDLETIME") > 0) {
        save(*subscription);
    }
    return subscription;
}

void Subscriptions::adopt(Subscription& subscription, const Definition& wanted) {
    const Definition& before = subscription.definition();
    Definition after = before;
    after.set("SELECTOR", wanted.text("SELECTOR"));
    // One who spells the topic in full must not cut it loose from the anchor that its publishers follow.
    if (!wanted.text("TOPICOBJ").empty() && wanted.is("_TOPIC", before.text("_TOPIC"))) {
        after.set("TOPICOBJ", wanted.text("TOPICOBJ"));
        after.set("TOPICSTR", wanted.text("TOPICSTR"));
    }
    applyChangedStatements(after, wanted, manager_.context().now);
    if (!subscription.settings().managed) {
        after.set("DEST", wanted.text("DEST"));
    }
    noteStatement(after, currentStatement(before), statementOf(wanted));
    if (std::ranges::any_of(after.attributes,
                            [&](const auto& item) { return before.text(item.first) != item.second; })) {
        manager_.context().log(Severity::Info, "subscription " + subscription.label() + " now has " + summary(after));
        stampAlteration(after, manager_.context().wallNow());
        redefine(subscription, std::move(after));
    }
}

void Subscriptions::watchRollout(Subscription& subscription) {
    if (subscription.removed_ || heirOf(subscription) == nullptr) {
        subscription.reverting_.reset();
    } else if (!subscription.reverting_) {
        subscription.reverting_ = std::make_unique<Alarm>(manager_.context().alarms, [this, &subscription] {
            if (const SubscriptionUser* heir = heirOf(subscription)) {
                adopt(subscription, *heir->wanted);
            }
            subscription.reverting_.reset();
        });
        subscription.reverting_->set(manager_.context().now + revertAfter);
    }
}

void Subscriptions::close(const Session& session, Subscription& subscription, bool remove) {
    std::vector<SubscriptionUser>& users = subscription.status.users;
    users.erase(std::ranges::find(users, &session, &SubscriptionUser::session));
    watchRollout(subscription);
    if (subscription.removed_ || !users.empty()) {
        return;
    }
    subscription.status.leftAt = manager_.context().now;
    if (remove || !subscription.settings().durable) {
        if (const std::size_t dropped = erase(subscription); dropped > 0 && subscription.settings().durable) {
            manager_.context().log(Severity::Info, session.describe() + " has unsubscribed " + subscription.label() +
                                                       "; messages dropped: " + std::to_string(dropped));
        }
    } else if (subscription.definition().number("IDLETIME") > 0) {
        save(subscription);
    }
}

} // namespace orchard::core
