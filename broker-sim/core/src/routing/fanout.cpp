#include "core/routing/fanout.hpp"

#include "core/queues/large_work.hpp"

namespace orchard::core {

Fanout::Fanout(Router& router, UnitOfWork* transaction, std::string topic, const Put& put)
    : router_(router), topic_(std::move(topic)), descriptor_(put.descriptor), provenance_(put.provenance),
      excludedIdentity_(put.excludedIdentity), command_(put.command), put_{.descriptor = descriptor_,
                                                                           .data = {},
                                                                           .options = put.options,
                                                                           .level = put.level,
                                                                           .sender = put.sender,
                                                                           .delay = put.delay,
                                                                           .provenance = provenance_,
                                                                           .isReplay = put.isReplay,
                                                                           .excludedIdentity = excludedIdentity_,
                                                                           .command = command_,
                                                                           .longestLife = put.longestLife},
      waiting_(router.messages_.add(router.messages_.compose(descriptor_, {}, put.data))),
      own_(router.env_, UnitOfWork::Size::Any), transaction_(transaction), size_(put.data.size()) {
    if (put.channelUser != nullptr) {
        put_.channelUser = &channelUser_.emplace(*put.channelUser);
    }
}

bool Fanout::goOn(Effort& effort) {
    if (phase_ == Phase::Waiting) {
        begin();
        return true;
    }
    while (!left_.empty() && effort.take()) {
        if (!stageNext()) {
            effort.spend(4, size_); // It may have become a dead letter.
        }
    }
    if (phase_ == Phase::Staging && left_.empty()) {
        phase_ = Phase::Joining;
    }
    // A part that does not join is rolled back as it goes.
    for (; left_.empty() && !parts_.empty() && effort.take(); parts_.pop_front()) {
        effort.spend(LargeWork::partSize);
        if (phase_ == Phase::Joining && !refusal_) {
            (transaction_ != nullptr ? *transaction_ : own_).takeStaged(parts_.front().work);
            router_.noteMisses(parts_.front().misses);
        }
    }
    if (phase_ == Phase::Joining && parts_.empty()) {
        phase_ = Phase::Ready;
    }
    return phase_ != Phase::Over || !parts_.empty() || own_.isFinishing();
}

void Fanout::begin() try {
    phase_ = Phase::Staging;
    const Content content = router_.messages_.content(*std::exchange(waiting_, {}));
    Put whole = put_;
    whole.data = content.data();
    matched_ = router_.route(parts_.emplace_back(router_.env_).work, router_.topics_.reach(topic_), topic_, whole,
                             Router::Width::Any, this);
} catch (const Refusal& refusal) {
    refuse(refusal);
} catch (const DamagedBody& damage) {
    refuse({Reason::ObjectDamaged, damage.what()});
}

void Fanout::takeOver(const std::vector<Subscription*>& chosen, const Entry& published, const TopicSettings& settings,
                      bool retains) {
    published_ = published.copy();
    settings_ = settings;
    for (Subscription* subscription : chosen) {
        left_.push_back(subscription->shared_from_this());
    }
    // Its successor gets no copy, so this one's must be set aside with its backlog.
    followingRetirements_ = router_.subscriptions_.retiring.connect([this](const Subscription& former) {
        const auto found = std::ranges::find_if(left_, [&former](const auto& each) { return each.get() == &former; });
        if (found != left_.end()) {
            std::swap(*found, left_.front());
            stageNext();
        }
    });
    if (retains) {
        followingLatecomers_ = router_.retained_.sentToNew.connect([this](Subscription& subscription) {
            if (subscription.settings().matchesTopic(topic_)) {
                latecomers_.insert(subscription.shared_from_this());
            }
        });
    }
}

bool Fanout::stageNext() try {
    std::shared_ptr<Subscription> subscription = std::move(left_.front());
    left_.pop_front();
    if (subscription->isRemoved() &&
        (subscription->settings().managed || router_.subscriptions_.destinationOf(*subscription) == nullptr)) {
        return true;
    }
    if (parts_.back().work.stagedCount() + parts_.back().misses.size() >= LargeWork::partSize) {
        parts_.emplace_back(router_.env_);
    }
    std::string why = router_.stageCopy(parts_.back().work, *subscription, published_, settings_, put_);
    if (why.empty()) {
        return true;
    }
    parts_.back().misses.emplace_back(std::move(subscription), std::move(why));
    return false;
} catch (const Refusal& refusal) {
    refuse(refusal);
    return false;
}

void Fanout::refuse(const Refusal& refusal) {
    refusal_ = refusal;
    left_.clear();
}

BatchNumber Fanout::finish(const std::function<BatchNumber(UnitOfWork&)>& commit) {
    phase_ = Phase::Over;
    followingLatecomers_.reset();
    if (refusal_) {
        throw Refusal(*refusal_);
    }
    router_.env_.counters.publications.add(descriptor_.persistence == wire::persistence::yes, size_);
    if (transaction_ != nullptr) {
        return nothingToSync;
    }
    const BatchNumber batch = commit(own_);
    noteCommitted();
    return batch;
}

/// The retained copy is in the first part, which the commit places at once.
void Fanout::noteCommitted() {
    for (const std::shared_ptr<Subscription>& subscription : std::exchange(latecomers_, {})) {
        router_.retained_.sendOne(*subscription, topic_);
    }
}

void Fanout::abandon() {
    phase_ = Phase::Over;
    followingLatecomers_.reset();
    left_.clear();
    own_.rollBack(Return::Seen, Return::Seen);
}

} // namespace orchard::core
