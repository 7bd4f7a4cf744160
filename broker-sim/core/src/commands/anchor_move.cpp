#include "commands/anchor_move.hpp"

namespace orchard::core {

AnchorMove::AnchorMove(const Subscriptions& subscriptions, const std::set<Session*>& sessions,
                       const Definition& object) try
    : object_(object.name), string_(object.text(Attr::TOPICSTR)) {
    const auto moved = [this](std::string_view given) {
        std::string topic = joinTopic(string_, given);
        if (isWithin(topic, adminTopicRoot)) {
            throw Refusal(Reason::AdminTopicStringError, "that is below {}", adminTopicRoot);
        }
        return topic;
    };
    for (Subscription* subscription : subscriptions.anchoredAt(object_)) {
        const std::string_view given = subscription->definition().text(Attr::TOPICSTR);
        if (joinTopic(string_, given) != subscription->settings().topic) {
            Definition trial = subscription->definition();
            trial.state.topic = moved(given);
            subscriptions_.emplace_back(subscription, SubscriptionSettings::of(trial).topic);
        }
    }
    for (Session* session : sessions) {
        for (const auto& [number, handle] : session->handles()) {
            if (handle.node != nullptr && handle.anchor == object_ &&
                joinTopic(string_, handle.given) != handle.topic) {
                producers_.emplace_back(&session->handle(number), moved(handle.given));
            }
        }
    }
} catch (const Refusal& refusal) {
    throw Refusal(refusal.reason(), "the producers and subscriptions anchored at {} cannot move to '{}': {}",
                  object.name, object.text(Attr::TOPICSTR), refusal.what());
}

void AnchorMove::carryOut(const Environment& env, TopicTree& topics, SubscriptionLifecycle& lifecycle) {
    if (producers_.empty() && subscriptions_.empty()) {
        return;
    }
    for (const auto& [subscription, topic] : subscriptions_) {
        lifecycle.moveTo(*subscription, topic);
    }
    for (auto& [handle, topic] : producers_) {
        handle->node = topics.open(topics.reach(topic));
        handle->topic = std::move(topic);
    }
    env.info("topic object {} is now at '{}'; subscriptions moved: {}; producers moved: {}", object_, string_,
             subscriptions_.size(), producers_.size());
}

} // namespace orchard::core
