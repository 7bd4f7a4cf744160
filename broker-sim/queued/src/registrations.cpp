#include "registrations.hpp"

#include "registration_definition.hpp"

namespace orchard::queued {
namespace {

/// The lengths keep one key from being the start of another.
std::string keyFor(std::string_view identity, std::string_view topic, std::string_view filter) {
    std::string key(identity);
    wire::Writer writer(key, wire::ByteOrder::Little);
    writer.counted(topic);
    writer.counted(filter);
    return key;
}

std::string keyFor(const Definition& subscription) {
    return keyFor(subscription.state.rare->registration.identity, subscription.state.topic,
                  subscription.text(Attr::SELECTOR));
}

bool isRegistration(const Subscription& subscription) {
    return !subscription.definition().state.rare->registration.identity.empty();
}

void requireClosed(const Subscription& subscription) {
    if (!subscription.status.users.empty()) {
        throw Refusal(Reason::CommandSubscriptionInUse, "subscription {} is open", subscription.label());
    }
}

} // namespace

Registrations::Registrations(QueueManager& manager)
    : manager_(manager),
      following_(manager.subscriptions().listed.connect(std::bind_front(&Registrations::note, this))) {
    for (const auto& [id, subscription] : manager.subscriptions().all()) {
        note(*subscription, true);
    }
}

Registrations::Change Registrations::plan(const Request& request, const Order& order, const std::string& topic) {
    Subscription* existing = findNamed(order);
    if (existing != nullptr && order.has(option::noAlteration)) {
        // What else the command says is not checked: to unsubscribe, IBM's JMS client joins with a made-up topic.
        requireMayUse(request.sender, *existing);
        requireClosed(*existing);
        return {existing, existing->definition()};
    }
    Definition wanted = registrationFor(manager_, request, order, topic);
    manager_.subscriptionChecks().prepare(request.sender, wanted);
    const std::vector<Subscription*> alike = startingWith(keyFor(wanted));
    if (!alike.empty() && alike.front() != existing) {
        const bool isUnnamed = alike.front()->definition().name.starts_with(madeUpName);
        if (existing != nullptr || (order.name && !(isUnnamed && order.has(option::addName)))) {
            throw Refusal(Reason::DuplicateSubscription, "subscription {} has the same subscriber, topic and filter",
                          alike.front()->label());
        }
        existing = alike.front();
    }
    if (existing == nullptr) {
        return {nullptr, std::move(wanted)};
    }
    requireMayUse(request.sender, *existing);
    const Definition& before = existing->definition();
    const std::string name = order.name.value_or(before.name);
    if (order.has(option::noAlteration)) {
        wanted = before;
    } else {
        if (keyFor(wanted) != keyFor(before) || before.state.rare->registration.isExclusive) {
            requireSoleUse(before, order);
        }
        for (const Attr kept : {Attr::SUBID, Attr::CRDATE, Attr::CRTIME}) {
            wanted.set(kept, before.text(kept));
        }
        wanted.state.createdAt = before.state.createdAt;
        wanted.state.rare.edit().registration.members = before.state.rare->registration.members;
        wanted.state.rare.edit().registration.isExclusive = before.state.rare->registration.isExclusive;
    }
    wanted.name = name;
    requireClosed(*existing);
    return {existing, std::move(wanted)};
}

Subscription& Registrations::apply(Change change) {
    SubscriptionLifecycle& subscriptions = manager_.subscriptionLifecycle();
    Subscription* existing = change.existing;
    Definition& wanted = change.wanted;
    const bool takesTheSame = existing != nullptr && keyFor(existing->definition()) == keyFor(wanted);
    if (takesTheSame && existing->definition().name == wanted.name) {
        subscriptions.redefine(*existing, std::move(wanted));
        return *existing;
    }
    const bool sendsRetained = !takesTheSame && !wanted.state.newPublicationsOnly;
    Subscription& made = *subscriptions.create(std::move(wanted), {.sendsRetained = sendsRetained});
    if (existing != nullptr) {
        subscriptions.erase(*existing);
    }
    return made;
}

Outcome Registrations::add(const Request& request, const Order& order) {
    const Millis now = manager_.env().now();
    Outcome outcome;
    std::vector<Change> changes;
    for (const std::string& topic : std::set(order.topics.begin(), order.topics.end())) {
        Change& change = changes.emplace_back(plan(request, order, topic));
        if (!join(change.wanted, order)) {
            outcome = {Outcome::Completion::Warning, Reason::AlreadyJoined, "the SubIdentity has joined already"};
        }
        if (change.existing != nullptr && !order.has(option::noAlteration)) {
            // EXPIRY counts from this, and registering again renews it.
            change.wanted.state.createdAt = now;
            change.wanted.markAltered(manager_.env().wallNow());
        }
    }
    if (changes.size() > 1) {
        // The command is all or none, so the room for all the retained publications is tried first, and given back.
        UnitOfWork trial(manager_.env());
        for (const Change& change : changes) {
            const auto standIn = std::make_shared<Subscription>(manager_.env(), change.wanted);
            if (change.existing == nullptr && !standIn->settings().onRequestOnly &&
                !standIn->settings().newPublicationsOnly) {
                manager_.retained().stageCopies(trial, *standIn);
            }
        }
    }
    for (Change& change : changes) {
        const Subscription& subscription = apply(std::move(change));
        if (order.has(option::fullResponse)) {
            outcome.details = detailsOf(subscription.definition());
        }
    }
    return outcome;
}

Outcome Registrations::remove(const Request& request, const Order& order) {
    std::vector<std::pair<Change, bool>> changes;
    for (Subscription* subscription : find(request, order)) {
        requireClosed(*subscription);
        Definition after = subscription->definition();
        const bool ends = leave(after, order);
        changes.emplace_back(Change{subscription, std::move(after)}, ends);
    }
    Outcome outcome;
    for (auto& [change, ends] : changes) {
        if (order.has(option::fullResponse)) {
            outcome.details = detailsOf(change.wanted);
        }
        if (ends) {
            manager_.subscriptionLifecycle().erase(*change.existing);
        } else {
            apply(std::move(change));
        }
    }
    return outcome;
}

Outcome Registrations::update(const Request& request, const Order& order) {
    const Subscription& registered = *find(request, order).front();
    manager_.authorizer().requireSubscription(request.sender, Right::Subscribe, registered.settings());
    // A stand-in that is in no list takes just the topic that is asked for.
    Definition narrowed = registered.definition();
    if (!order.topics.empty()) {
        narrowed.state.topic = Anchor::of(manager_, order).whole(order.topics.front());
    }
    const auto standIn = std::make_shared<Subscription>(manager_.env(), std::move(narrowed));
    if (manager_.subscriptions().destinationOf(*standIn) == nullptr) {
        throw Refusal(Reason::QNameError, "the queue of subscription {} cannot be reached", registered.label());
    }
    if (manager_.retained().send(*standIn).isNone()) {
        throw Refusal(Reason::CommandNoRetainedMsg, "no retained publication matches '{}'",
                      standIn->settings().topic.view());
    }
    return {};
}

Subscription* Registrations::findNamed(const Order& order) const {
    Subscription* named = order.name ? manager_.subscriptions().find(*order.name) : nullptr;
    if (named != nullptr && !isRegistration(*named)) {
        throw Refusal(order.verb == Verb::Register ? Reason::DuplicateSubscription : Reason::NotRegistered,
                      "subscription {} exists, but was not made by RegSub", named->label());
    }
    return named;
}

/// Those that a DeregSub or ReqUpdate means: at least one, and all the sender's to use.
std::vector<Subscription*> Registrations::find(const Request& request, const Order& order) {
    const Anchor anchor = Anchor::of(manager_, order);
    const std::string identity = order.name ? std::string() : identityOf(request, order, manager_.name()).key();
    std::set<std::string> topics;
    std::ranges::transform(order.topics, std::inserter(topics, topics.end()),
                           [&anchor](const std::string& topic) { return anchor.whole(topic); });
    const auto covers = [&](const Subscription* each) {
        const std::string& topic = *topics.begin();
        return each->settings().topic == topic ||
               (each->settings().matchesTopic(topic) &&
                !match::TopicPattern(topic, match::WildcardScheme::Topic).hasWildcards());
    };
    std::ranges::for_each(topics, requireValidTopic);

    std::vector<Subscription*> found;
    if (order.name) {
        Subscription* named = findNamed(order);
        if (named != nullptr && (order.verb == Verb::Deregister || topics.empty() || covers(named))) {
            found.push_back(named);
        }
    } else if (order.has(option::all)) {
        found = startingWith(identity);
        std::erase_if(found, [&](const Subscription* each) {
            const Definition& definition = each->definition();
            return (!topics.empty() && !topics.contains(each->settings().topic)) ||
                   (order.filter && !definition.is(Attr::SELECTOR, *order.filter)) ||
                   (order.stream && !definition.is(Attr::TOPICOBJ, anchor.object)) ||
                   !definition.text(Attr::TOPICSTR).starts_with(anchor.point);
        });
    } else {
        for (const std::string& topic : topics) {
            std::ranges::copy(startingWith(keyFor(identity, topic, order.filter.value_or(""))),
                              std::back_inserter(found));
        }
        if (found.empty() && order.verb == Verb::RequestUpdate) {
            std::ranges::copy_if(startingWith(identity), std::back_inserter(found), [&](const Subscription* each) {
                return covers(each) && each->definition().is(Attr::SELECTOR, order.filter.value_or(""));
            });
        }
    }
    if (found.empty() || (found.size() < topics.size() && !order.has(option::all))) {
        throw Refusal(Reason::NotRegistered, order.name ? "no registration has that SubName and topic"
                                                        : "the subscriber is not registered for that topic and filter");
    }
    for (const Subscription* subscription : found) {
        requireMayUse(request.sender, *subscription);
    }
    return found;
}

void Registrations::requireMayUse(const Principal& sender, const Subscription& subscription) {
    const Definition& definition = subscription.definition();
    if (definition.is(Attr::SUBUSER, sender.user)) {
        return;
    }
    if (definition.is(Attr::VARUSER, "FIXED")) {
        throw Refusal(Reason::DuplicateIdentity, "subscription {} belongs to another user than {}",
                      subscription.label(), sender.user);
    }
    manager_.authorizer().requireSubscription(sender, Right::Resume, subscription.settings());
    manager_.subscriptionChecks().requireDestination(sender, definition);
}

void Registrations::note(const Subscription& subscription, bool exists) {
    if (!isRegistration(subscription)) {
        return;
    }
    const std::string key = keyFor(subscription.definition());
    const std::string_view id = subscription.definition().text(Attr::SUBID);
    if (exists) {
        index_[key] = id;
    } else if (const auto found = index_.find(key); found != index_.end() && found->second == id) {
        index_.erase(found); // Unless its successor has taken its place.
    }
}

std::vector<Subscription*> Registrations::startingWith(const std::string& prefix) const {
    const Subscriptions::ById& all = manager_.subscriptions().all();
    std::vector<Subscription*> found;
    for (auto each = index_.lower_bound(prefix); each != index_.end() && each->first.starts_with(prefix); ++each) {
        found.push_back(all.at(each->second).get());
    }
    return found;
}

void Registrations::endWithQueue(const std::string& queue) {
    if (index_.empty()) {
        return;
    }
    for (Subscription* subscription : startingWith(queue + ' ' + manager_.name() + ' ')) {
        if (!subscription->settings().durable) {
            manager_.subscriptionLifecycle().erase(*subscription);
        }
    }
}

} // namespace orchard::queued
