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
            if (!pass(effort)) {
                return State::Going;
            }
            switchOver();
        }
        if (!pass(effort)) {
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

bool ObjectCommands::AnchorMove::pass(Effort& effort) {
    place_.isPastProducers = place_.isPastProducers || passProducers(effort);
    if (!place_.isPastProducers || !passSubscriptions(effort)) {
        return false;
    }
    place_ = {};
    return true;
}

bool ObjectCommands::AnchorMove::passProducers(Effort& effort) {
    constexpr std::size_t handlesInStep = 16, stepsOfMoving = 4;
    const std::set<Session*>& sessions = owner_.sessions_.sessions;
    std::size_t seen = 0;
    for (auto each = sessions.lower_bound(place_.session); each != sessions.end(); ++each) {
        if (std::exchange(place_.session, *each) != *each) {
            place_.handle = 0;
        }
        const std::map<std::int32_t, Handle>& handles = (*each)->handles();
        for (auto next = handles.upper_bound(place_.handle); next != handles.end(); ++next) {
            const bool isConcerned = concerns(next->second);
            if ((isConcerned || ++seen % handlesInStep == 0) && !effort.take()) {
                return false;
            }
            place_.handle = next->first;
            if (isConcerned && detour_) {
                effort.spend(stepsOfMoving);
                carry((*each)->handle(next->first));
            } else if (isConcerned) {
                check((*each)->handle(next->first));
            }
        }
    }
    return true;
}

bool ObjectCommands::AnchorMove::passSubscriptions(Effort& effort) {
    constexpr std::size_t stepsOfChecking = 4, stepsOfMoving = 16, objectsInStep = 32;
    std::optional<std::size_t> topicObjects; // Each is looked at for a subscription with wildcards.
    while (Subscription* subscription = owner_.subscriptions_.nextAnchoredAt(plan_.object, place_.subscription)) {
        if (!effort.take()) {
            return false;
        }
        place_.subscription = reinterpret_cast<std::uintptr_t>(subscription);
        if (plan_.concerns(*subscription)) {
            topicObjects = topicObjects ? *topicObjects : owner_.topicObjects_.inForce().size();
            effort.spend((detour_ ? stepsOfMoving : stepsOfChecking) +
                         (subscription->settings().pattern.hasWildcards() ? *topicObjects / objectsInStep : 0));
            detour_ ? carry(*subscription) : check(*subscription);
        }
    }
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

bool ObjectCommands::AnchorMove::concerns(const Handle& handle) const {
    return handle.node != nullptr && handle.anchor == plan_.object &&
           joinTopic(plan_.string, handle.given) != handle.topic;
}

void ObjectCommands::AnchorMove::check(Handle& producer) try {
    topicFor(producer.given);
    if (producer.multicast && !producer.multicast->zones.empty()) {
        multicasting_.emplace_back(producer.multicast, &producer);
    }
} catch (const Refusal& refusal) {
    throw explained(refusal);
}

void ObjectCommands::AnchorMove::switchOver() {
    putInForce_();
    detour_.emplace(plan_, owner_.topics_, owner_.subscriptions_);
    for (const std::weak_ptr<Subscription>& each : std::exchange(unserved_, {})) {
        if (const auto subscription = each.lock();
            subscription && !subscription->isRemoved() && plan_.concerns(*subscription)) {
            carry(*subscription);
        }
    }
    for (const auto& [use, producer] : std::exchange(multicasting_, {})) {
        if (!use.expired()) {
            carry(*producer);
        }
    }
    followingPuts_ = owner_.sessions_.putting.connect([this](Handle& handle) {
        if (concerns(handle)) {
            carry(handle);
        }
    });
    // With a slice of their own, a few producers all show their new topics at once.
    TurnSteps steps;
    Effort effort({steps, owner_.env_.now()}, 0);
    place_.isPastProducers = passProducers(effort);
}

void ObjectCommands::AnchorMove::carry(Handle& producer) try {
    std::string topic = topicFor(producer.given);
    producer.node = owner_.topics_.open(owner_.topics_.reach(topic));
    producer.topic = std::move(topic);
    ++producersMoved_;
    if (producer.multicast) {
        producer.multicast->noteMoved();
    }
} catch (const Refusal& refusal) {
    // It was opened under a cluster's object of this name, after the first pass had gone by.
    owner_.env_.warn("a producer stays on '{}': {}", producer.topic, refusal.what());
    producer.anchor.clear();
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
