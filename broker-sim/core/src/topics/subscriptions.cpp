#include "core/topics/subscriptions.hpp"

namespace orchard::core {

Subscription* Subscriptions::findSuccessor(std::string_view name) const {
    if (Subscription* same = find(name); same != nullptr || name.empty()) {
        return same;
    }
    const auto found = std::ranges::find_if(byName_, [hash = keyOf(name)](const auto& item) {
        return std::ranges::count(item.second->definition().state.formerNames, hash) > 0;
    });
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
            subscription.remote = {settings.queue, settings.manager};
            subscription.destination = resolver_.transmissionQueueFor(settings.manager);
        } else if (Resolution resolution = resolver_.resolve(settings.queue, settings.manager); resolution.remote) {
            subscription.remote = std::move(resolution.remote);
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

void Subscriptions::add(Subscription& subscription) {
    const Definition& definition = subscription.definition();
    byId_.emplace(definition.text(Attr::SUBID), subscription.shared_from_this());
    if (!definition.name.empty()) {
        byName_.erase(definition.name);
        byName_.emplace(definition.name, &subscription);
    }
    for (const auto& [index, attribute] : {std::pair(&byAnchor_, Attr::TOPICOBJ), std::pair(&byQueue_, Attr::DEST)}) {
        if (const std::string_view key = definition.text(attribute); !key.empty()) {
            index->emplace(key, &subscription);
        }
    }
    listed(subscription, true);
}

void Subscriptions::remove(Subscription& subscription) {
    const Definition& definition = subscription.definition();
    listed(subscription, false);
    byAnchor_.erase({definition.text(Attr::TOPICOBJ), &subscription});
    byQueue_.erase({definition.text(Attr::DEST), &subscription});
    if (find(definition.name) == &subscription) {
        byName_.erase(definition.name);
    }
    byId_.erase(std::string(definition.text(Attr::SUBID)));
}

} // namespace orchard::core
