#include "commands/anchor_move.hpp"

namespace orchard::core {

ObjectCommands::AnchorMove::AnchorMove(ObjectCommands& owner, AnchorPlan plan, std::function<void()> putInForce)
    : owner_(owner), journal_(owner.queues_.services().journal), plan_(std::move(plan)),
      putInForce_(std::move(putInForce)) {}

void ObjectCommands::AnchorMove::resume() {
    claim();
    isSaved_ = true;
    detour_.emplace(plan_, owner_.topics_, owner_.subscriptions_);
}

bool ObjectCommands::AnchorMove::claim() {
    return hasClaim_ = hasClaim_ || owner_.movingAnchors_.insert(plan_.object).second;
}

LongJob::State ObjectCommands::AnchorMove::goOn(Effort& effort) {
    if (!claim()) {
        return State::Stalled;
    }
    try {
        if (!detour_) {
            if (!pass(effort, &AnchorMove::check)) {
                return State::Going;
            }
            switchOver();
        }
        if (!pass(effort, &AnchorMove::carry)) {
            if (!std::exchange(isSaved_, true)) {
                journal_.write(record::anchorMove, plan_.object, plan_.encode());
            }
            return State::Going;
        }
    } catch (const Refusal& refusal) {
        progress_->refusal = refusal;
    }
    end();
    return State::Ended;
}

bool ObjectCommands::AnchorMove::pass(Effort& effort, void (AnchorMove::*visit)(Subscription&)) {
    constexpr std::size_t stepsOfChecking = 4, stepsOfMoving = 16, objectsInStep = 32;
    std::optional<std::size_t> topicObjects; // Each is looked at for a subscription with wildcards.
    while (Subscription* subscription = owner_.subscriptions_.nextAnchoredAt(plan_.object, place_)) {
        if (!effort.take()) {
            return false;
        }
        place_ = reinterpret_cast<std::uintptr_t>(subscription);
        if (plan_.concerns(*subscription)) {
            topicObjects = topicObjects ? *topicObjects : owner_.topicObjects_.inForce().size();
            effort.spend((detour_ ? stepsOfMoving : stepsOfChecking) +
                         (subscription->settings().pattern.hasWildcards() ? *topicObjects / objectsInStep : 0));
            (this->*visit)(*subscription);
        }
    }
    place_ = 0;
    return true;
}

std::string ObjectCommands::AnchorMove::topicFor(std::string_view given) const {
    std::string topic = joinTopic(plan_.string, given);
    if (isWithin(topic, adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError, "that is below {}", adminTopicRoot);
    }
    return topic;
}

Refusal ObjectCommands::AnchorMove::explained(const Refusal& cause) const {
    return {cause.reason(), "the producers and subscriptions anchored at {} cannot move to '{}': {}", plan_.object,
            plan_.string, cause.what()};
}

void ObjectCommands::AnchorMove::check(Subscription& subscription) try {
    Definition moved = subscription.definition();
    owner_.checks_.place(moved, topicFor(moved.text(Attr::TOPICSTR)));
    if (AnchorDetour::serves(plan_, subscription, moved)) {
        plan_.formerStrings.emplace(anchorStringOf(subscription).value());
    } else {
        unserved_.push_back(subscription.weak_from_this());
    }
} catch (const Refusal& refusal) {
    throw explained(refusal);
}

ObjectCommands::AnchorMove::Producers ObjectCommands::AnchorMove::findProducers() const try {
    Producers producers;
    for (Session* session : owner_.sessions_) {
        for (const auto& [number, handle] : session->handles()) {
            if (handle.node != nullptr && handle.anchor == plan_.object &&
                joinTopic(plan_.string, handle.given) != handle.topic) {
                producers.emplace_back(&session->handle(number), topicFor(handle.given));
            }
        }
    }
    return producers;
} catch (const Refusal& refusal) {
    throw explained(refusal);
}

void ObjectCommands::AnchorMove::switchOver() {
    Producers producers = findProducers();
    putInForce_();
    detour_.emplace(plan_, owner_.topics_, owner_.subscriptions_);
    for (const std::weak_ptr<Subscription>& each : std::exchange(unserved_, {})) {
        if (const auto subscription = each.lock();
            subscription && !subscription->isRemoved() && plan_.concerns(*subscription)) {
            carry(*subscription);
        }
    }
    for (auto& [handle, topic] : producers) {
        handle->node = owner_.topics_.open(owner_.topics_.reach(topic));
        handle->topic = std::move(topic);
    }
    producersMoved_ = producers.size();
}

void ObjectCommands::AnchorMove::carry(Subscription& subscription) try {
    owner_.lifecycle_.moveTo(subscription, topicFor(subscription.definition().text(Attr::TOPICSTR)));
    ++subscriptionsMoved_;
} catch (const Refusal& refusal) {
    // It was made under a cluster's object of this name, after the first pass had gone by. The others must still go.
    owner_.env_.warn("subscription {} stays on '{}': {}", subscription.label(), subscription.settings().topic.view(),
                     refusal.what());
}

void ObjectCommands::AnchorMove::end() {
    if (isSaved_) {
        journal_.erase(record::anchorMove, plan_.object);
    }
    if (progress_->refusal && progress_.use_count() == 1) { // Nobody is left to be told.
        owner_.env_.log(Severity::Error, progress_->refusal->what());
    } else if (subscriptionsMoved_ + producersMoved_ > 0) {
        owner_.env_.info("topic object {} is now at '{}'; subscriptions moved: {}; producers moved: {}", plan_.object,
                         plan_.string, subscriptionsMoved_, producersMoved_);
    }
    owner_.movingAnchors_.erase(plan_.object);
    progress_->hasEnded = true;
}

} // namespace orchard::core
