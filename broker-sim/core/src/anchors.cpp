#include "anchors.hpp"

#include "core/queue_manager.hpp"

namespace orchard::core {

AnchorMove::AnchorMove(QueueManager& manager, const Definition& object) try
    : manager_(manager), object_(object.name), string_(object.text("TOPICSTR")) {
    const auto moved = [this](std::string_view given) {
        std::string topic = joinTopic(string_, given);
        if (isWithin(topic, adminTopicRoot)) {
            throw Refusal(Reason::AdminTopicStringError, "that is below " + std::string(adminTopicRoot));
        }
        return topic;
    };
    for (Subscription* subscription : manager_.subscriptions().anchoredAt(object_)) {
        const std::string_view given = subscription->definition().text("TOPICSTR");
        if (joinTopic(string_, given) != subscription->settings().topic) {
            Definition trial = subscription->definition();
            trial.set("_TOPIC", moved(given));
            subscriptions_.emplace_back(subscription, SubscriptionSettings::of(trial).topic);
        }
    }
    for (Session* session : manager_.sessions()) {
        for (const auto& [number, handle] : session->handles()) {
            if (handle.node != nullptr && handle.anchor == object_ &&
                joinTopic(string_, handle.given) != handle.topic) {
                producers_.emplace_back(&session->handle(number), moved(handle.given));
            }
        }
    }
} catch (const Refusal& refusal) {
    throw Refusal(refusal.reason(), "the producers and subscriptions anchored at " + object.name + " cannot move to '" +
                                        std::string(object.text("TOPICSTR")) + "': " + refusal.what());
}

void AnchorMove::carryOut() {
    if (producers_.empty() && subscriptions_.empty()) {
        return;
    }
    for (const auto& [subscription, topic] : subscriptions_) {
        manager_.subscriptions().moveTo(*subscription, topic);
    }
    TopicTree& topics = manager_.topics();
    for (auto& [handle, topic] : producers_) {
        --handle->node->publishers;
        topics.touch(*handle->node);
        handle->node = &topics.reach(topic);
        ++handle->node->publishers;
        handle->topic = std::move(topic);
    }
    manager_.context().log(Severity::Info, "topic object " + object_ + " is now at '" + string_ +
                                               "'; subscriptions moved: " + std::to_string(subscriptions_.size()) +
                                               "; producers moved: " + std::to_string(producers_.size()));
}

} // namespace orchard::core
