#include "queued/retained_room.hpp"

namespace orchard::core::queued {
namespace {

bool takes(QueueManager& manager, const SubscriptionSettings& settings, TopicNode& node, const Entry& retained) {
    const bool isForeign = retained.stamp && !retained.stamp->journey.empty();
    if (isForeign && (settings.staysLocal || !manager.topics().settings(node).takesIn)) {
        return false;
    }
    try {
        const Content content = manager.context().messages.content(*retained.message);
        return settings.selector.matches(MessageFields(content.descriptor(), content, true));
    } catch (const DamagedBody&) {
        return false; // Its queue reports it when it is read.
    }
}

void reserveRoom(QueueManager& manager, UnitOfWork& trial, const Definition& definition) {
    const auto standIn = std::make_shared<Subscription>(manager.context(), definition, nullptr);
    const SubscriptionSettings& settings = standIn->settings();
    const Queue* queue = manager.subscriptions().destinationOf(*standIn);
    if (queue == nullptr || settings.onRequestOnly || settings.newPublicationsOnly) {
        return;
    }
    manager.topics().forEachMatch(settings.pattern, [&](TopicNode& node, const std::string& topic) {
        const Entry* retained = manager.router().retainedEntry(node);
        if (retained == nullptr || !settings.matchesTopic(topic) || !takes(manager, settings, node, *retained)) {
            return;
        }
        if (const Reason reason = queue->obstacle(retained->message->size); reason != Reason::None) {
            throw Refusal(Reason::RetainedNotDelivered, queue->explain(reason, retained->message->size));
        }
        trial.stage({standIn->destination, retained->copy()});
    });
}

} // namespace

void requireRoomForRetained(QueueManager& manager, const std::vector<const Definition*>& subscriptions) {
    UnitOfWork trial(manager);
    try {
        for (const Definition* subscription : subscriptions) {
            reserveRoom(manager, trial, *subscription);
        }
    } catch (...) {
        trial.unstageTo(0);
        throw;
    }
    trial.unstageTo(0);
}

} // namespace orchard::core::queued
