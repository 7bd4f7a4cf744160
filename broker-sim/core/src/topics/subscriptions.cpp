#include "core/topics/subscriptions.hpp"

namespace orchard::core {
namespace {

std::strong_ordering compareWith(const Subscription& one, Subscriptions::NameAndId other) {
    const std::strong_ordering order = std::string_view(one.definition().name) <=> other.first;
    return std::is_neq(order) ? order : one.definition().text(Attr::SUBID) <=> other.second;
}

} // namespace

bool Subscriptions::ByName::operator()(const Subscription* one, const Subscription* other) const {
    const int order = one->definition().name.compare(other->definition().name);
    return order != 0 ? order < 0 : one->definition().text(Attr::SUBID) < other->definition().text(Attr::SUBID);
}

bool Subscriptions::ByName::operator()(NameAndId key, const Subscription* other) const {
    return std::is_gt(compareWith(*other, key));
}

bool Subscriptions::ByName::operator()(const Subscription* one, NameAndId key) const {
    return std::is_lt(compareWith(*one, key));
}

Subscription* Subscriptions::find(std::string_view name) const {
    for (auto each = name.empty() ? byName_.end() : byName_.lower_bound(NameAndId(name, {}));
         each != byName_.end() && (*each)->definition().name == name; ++each) {
        if (!(*each)->hasLostName_) {
            return *each;
        }
    }
    return nullptr;
}

Subscription* Subscriptions::findSuccessor(std::string_view name) const {
    if (Subscription* same = find(name); same != nullptr || name.empty()) {
        return same;
    }
    const auto found = byFormerName_.lower_bound({keyOf(name), nullptr});
    return found != byFormerName_.end() && found->first == keyOf(name) ? found->second : nullptr;
}

std::vector<Subscription*> Subscriptions::withPrefix(std::string_view start) const {
    std::vector<Subscription*> found;
    for (auto each = byName_.lower_bound(NameAndId(start, {}));
         each != byName_.end() && (*each)->definition().name.starts_with(start); ++each) {
        found.push_back(*each);
    }
    return found;
}

const Subscription* Subscriptions::after(NameAndId last) const {
    const auto next = byName_.upper_bound(last);
    return next != byName_.end() ? *next : nullptr;
}

Subscription* Subscriptions::nextAnchoredAt(std::string_view object, std::uintptr_t address) const {
    const auto next = byAnchor_.upper_bound(ByValue::Key(object, address));
    return next != byAnchor_.end() && (*next)->definition().text(Attr::TOPICOBJ) == object ? *next : nullptr;
}

std::vector<Subscription*> Subscriptions::lookUp(const Index& index, std::string_view value, std::size_t most) {
    std::vector<Subscription*> found;
    const auto end = index.upper_bound(ByValue::Key(value, UINTPTR_MAX));
    for (auto each = index.lower_bound(ByValue::Key(value, 0)); each != end && found.size() < most; ++each) {
        found.push_back(*each);
    }
    return found;
}

Queue* Subscriptions::managedQueueOf(Subscription& subscription) const {
    Queue* queue = subscription.settings().managed ? destinationOf(subscription) : nullptr;
    return queue != nullptr && !queue->settings().aside ? queue : nullptr;
}

Queue* Subscriptions::destinationOf(Subscription& subscription) const {
    const SubscriptionSettings& settings = subscription.settings();
    if (subscription.isDirect && !subscription.destination->isDeleted()) {
        return subscription.destination.get();
    }
    subscription.isDirect = false;
    subscription.destination.reset();
    subscription.remote.reset();
    try {
        if (settings.isProxy) {
            subscription.remote = Remote{std::string(settings.queue), settings.manager};
            subscription.destination = resolver_.transmissionQueueFor(settings.manager);
        } else if (Resolution resolution = resolver_.resolve(settings.queue, settings.manager); resolution.remote) {
            subscription.remote = std::move(*resolution.remote);
            subscription.destination = std::move(resolution.transmission);
        } else if (const Definition* named = objects_.find(ObjectKind::LocalQueue, resolution.queue)) {
            subscription.destination = resolver_.baseQueueOf(*named);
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
    const Definition* named = settings.manager.empty() || settings.manager == env_.name
                                  ? objects_.find(ObjectKind::LocalQueue, settings.queue)
                                  : nullptr;
    return named != nullptr ? resolver_.baseQueueOf(*named).get() : nullptr;
}

std::size_t Subscriptions::indexBytesOf(const Definition& definition) {
    const std::size_t sets = definition.text(Attr::TOPICOBJ).empty() ? 2 : 3;
    return treeNodeCost<ById::value_type> + sets * treeNodeCost<Subscription*> +
           definition.state.rare->formerNames.size() * treeNodeCost<decltype(byFormerName_)::value_type>;
}

void Subscriptions::add(Subscription& subscription) {
    const Definition& definition = subscription.definition();
    byId_.emplace(definition.text(Attr::SUBID), subscription.shared_from_this());
    if (Subscription* namesake = find(definition.name)) {
        namesake->hasLostName_ = true;
    }
    subscription.hasLostName_ = false;
    byName_.insert(&subscription);
    for (const std::int64_t hash : definition.state.rare->formerNames) {
        byFormerName_.emplace(hash, &subscription);
    }
    for (Index* index : {&byAnchor_, &byQueue_}) {
        if (!definition.text(index->key_comp().attribute).empty()) {
            index->insert(&subscription);
        }
    }
    listed(subscription, true);
}

void Subscriptions::remove(Subscription& subscription) {
    const Definition& definition = subscription.definition();
    listed(subscription, false);
    byAnchor_.erase(&subscription);
    byQueue_.erase(&subscription);
    for (const std::int64_t hash : definition.state.rare->formerNames) {
        byFormerName_.erase({hash, &subscription});
    }
    byName_.erase(&subscription);
    byId_.erase(definition.text(Attr::SUBID));
}

} // namespace orchard::core
