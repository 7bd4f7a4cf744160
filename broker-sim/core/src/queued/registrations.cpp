#include "queued/registrations.hpp"

#include "queued/members.hpp"
#include "queued/registration_definition.hpp"
#include "queued/retained_room.hpp"

namespace orchard::core::queued {
namespace {

namespace option = registerOption;

/// The lengths keep one key from being the start of another.
std::string keyFor(std::string_view identity, std::string_view topic, std::string_view filter) {
    std::string key(identity);
    wire::Writer writer(key, wire::ByteOrder::Little);
    writer.counted(topic);
    writer.counted(filter);
    return key;
}

std::string keyFor(const Definition& subscription) {
    return keyFor(subscription.text("_IDENTITY"), subscription.text("_TOPIC"), subscription.text("SELECTOR"));
}

bool isRegistration(const Subscription& subscription) {
    return !subscription.definition().text("_IDENTITY").empty();
}

void requireClosed(const Subscription& subscription) {
    if (!subscription.status.users.empty()) {
        throw Refusal(Reason::CommandSubscriptionInUse, "subscription " + subscription.label() + " is open");
    }
}

} // namespace

Registrations::Change Registrations::plan(const Request& request, const Order& order, const std::string& topic) {
    Subscription* existing = findNamed(order);
    if (existing != nullptr && order.has(option::noAlteration)) {
        // What else the command says is not checked: to unsubscribe, IBM's JMS client joins with a made-up topic.
        requireMayUse(request.sender, *existing);
        requireClosed(*existing);
        return {existing, existing->definition()};
    }
    Definition wanted = registrationFor(manager_, request, order, topic);
    manager_.subscriptions().prepare(request.sender, wanted);
    const std::vector<Subscription*> alike = startingWith(keyFor(wanted));
    if (!alike.empty() && alike.front() != existing) {
        const bool isUnnamed = alike.front()->definition().name.starts_with(madeUpName);
        if (existing != nullptr || (order.name && !(isUnnamed && order.has(option::addName)))) {
            throw Refusal(Reason::DuplicateSubscription,
                          "subscription " + alike.front()->label() + " has the same subscriber, topic and filter");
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
        if (keyFor(wanted) != keyFor(before) || before.is("_EXCLUSIVE", "YES")) {
            requireSoleUse(before, order);
        }
        for (const std::string_view kept : {"SUBID", "CRDATE", "CRTIME", "_CREATED", "_MEMBERS", "_EXCLUSIVE"}) {
            wanted.set(kept, before.text(kept));
        }
    }
    wanted.name = name;
    requireClosed(*existing);
    return {existing, std::move(wanted)};
}

Subscription& Registrations::apply(Change change) {
    Subscriptions& subscriptions = manager_.subscriptions();
    Subscription* existing = change.existing;
    Definition& wanted = change.wanted;
    const std::string key = keyFor(wanted);
    const bool takesTheSame = existing != nullptr && keyFor(existing->definition()) == key;
    if (takesTheSame && existing->definition().name == wanted.name) {
        subscriptions.redefine(*existing, std::move(wanted));
        return *existing;
    }
    const bool sendsRetained = !takesTheSame && !wanted.is("_NEWONLY", "YES");
    Subscription& made = *subscriptions.create(std::move(wanted), sendsRetained);
    if (existing != nullptr) {
        erase(*existing);
    }
    index_[key] = made.definition().text("SUBID");
    return made;
}

Outcome Registrations::add(const Request& request, const Order& order) {
    refreshIndex();
    const Millis now = manager_.context().now;
    Outcome outcome;
    std::vector<Change> changes;
    for (const std::string& topic : std::set(order.topics.begin(), order.topics.end())) {
        Change& change = changes.emplace_back(plan(request, order, topic));
        if (!join(change.wanted, order)) {
            outcome = {Outcome::Completion::Warning, Reason::AlreadyJoined, "the SubIdentity has joined already"};
        }
        if (change.existing != nullptr && !order.has(option::noAlteration)) {
            // EXPIRY counts from this, and registering again renews it.
            change.wanted.set("_CREATED", now);
            stampAlteration(change.wanted, manager_.context().wallNow());
        }
    }
    if (changes.size() > 1) {
        std::vector<const Definition*> fresh;
        for (const Change& change : changes) {
            if (change.existing == nullptr) {
                fresh.push_back(&change.wanted);
            }
        }
        requireRoomForRetained(manager_, fresh);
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
            erase(*change.existing);
        } else {
            apply(std::move(change));
        }
    }
    return outcome;
}

Outcome Registrations::update(const Request& request, const Order& order) {
    const Subscription& registered = *find(request, order).front();
    manager_.authorizeSubscription(request.sender, Right::Subscribe, registered.settings());
    // A stand-in that is in no list takes just the topic that is asked for.
    Definition narrowed = registered.definition();
    if (!order.topics.empty()) {
        narrowed.set("_TOPIC", Anchor::of(manager_.objects(), order).whole(order.topics.front()));
    }
    const auto standIn = std::make_shared<Subscription>(manager_.context(), std::move(narrowed), nullptr);
    if (manager_.subscriptions().destinationOf(*standIn) == nullptr) {
        throw Refusal(Reason::QNameError, "the queue of subscription " + registered.label() + " cannot be reached");
    }
    if (manager_.router().sendRetained(*standIn) == 0) {
        throw Refusal(Reason::CommandNoRetainedMsg,
                      "no retained publication matches '" + standIn->settings().topic + "'");
    }
    return {};
}

Subscription* Registrations::findNamed(const Order& order) const {
    Subscription* named = order.name ? manager_.subscriptions().find(*order.name) : nullptr;
    if (named != nullptr && !isRegistration(*named)) {
        throw Refusal(order.verb == Verb::Register ? Reason::DuplicateSubscription : Reason::NotRegistered,
                      "subscription " + named->label() + " exists, but was not made by RegSub");
    }
    return named;
}

/// Those that a DeregSub or ReqUpdate means: at least one, and all the sender's to use.
std::vector<Subscription*> Registrations::find(const Request& request, const Order& order) {
    refreshIndex();
    const Anchor anchor = Anchor::of(manager_.objects(), order);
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
                   (order.filter && !definition.is("SELECTOR", *order.filter)) ||
                   (order.stream && !definition.is("TOPICOBJ", anchor.object)) ||
                   !definition.text("TOPICSTR").starts_with(anchor.point);
        });
    } else {
        for (const std::string& topic : topics) {
            std::ranges::copy(startingWith(keyFor(identity, topic, order.filter.value_or(""))),
                              std::back_inserter(found));
        }
        if (found.empty() && order.verb == Verb::RequestUpdate) {
            std::ranges::copy_if(startingWith(identity), std::back_inserter(found), [&](const Subscription* each) {
                return covers(each) && each->definition().is("SELECTOR", order.filter.value_or(""));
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
    if (definition.is("SUBUSER", sender.user)) {
        return;
    }
    if (definition.is("VARUSER", "FIXED")) {
        throw Refusal(Reason::DuplicateIdentity,
                      "subscription " + subscription.label() + " belongs to another user than " + sender.user);
    }
    manager_.authorizeSubscription(sender, Right::Resume, subscription.settings());
    manager_.subscriptions().requireDestination(sender, definition);
}

void Registrations::refreshIndex() {
    const Subscriptions::ById& all = manager_.subscriptions().all();
    if (std::exchange(isIndexed_, true) && index_.size() <= 2 * all.size()) {
        return;
    }
    index_.clear();
    for (const auto& [id, subscription] : all) {
        if (isRegistration(*subscription)) {
            index_.emplace(keyFor(subscription->definition()), id);
        }
    }
}

std::vector<Subscription*> Registrations::startingWith(const std::string& prefix) const {
    const Subscriptions::ById& all = manager_.subscriptions().all();
    std::vector<Subscription*> found;
    for (auto each = index_.lower_bound(prefix); each != index_.end() && each->first.starts_with(prefix); ++each) {
        if (const auto alive = all.find(each->second); alive != all.end()) {
            found.push_back(alive->second.get());
        }
    }
    return found;
}

void Registrations::erase(Subscription& subscription) {
    index_.erase(keyFor(subscription.definition()));
    manager_.subscriptions().erase(subscription);
}

void Registrations::endWithQueue(const std::string& queue) {
    if (index_.empty()) {
        return;
    }
    for (Subscription* subscription : startingWith(queue + ' ' + manager_.name() + ' ')) {
        if (!subscription->settings().durable) {
            erase(*subscription);
        }
    }
}

} // namespace orchard::core::queued
