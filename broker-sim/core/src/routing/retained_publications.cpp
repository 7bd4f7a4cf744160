#include "core/routing/retained_publications.hpp"

#include "routing/retained_delivery.hpp"

namespace orchard::core {

class RetainedPublications::Replacement final : public PutObserver {
public:
    Replacement(RetainedPublications& all, std::string topic) : all_(all), topic_(std::move(topic)) {}
    BatchNumber onPlaced(Queue&, EntryKey key, const Message&) override { return all_.replace(topic_, key); }

private:
    RetainedPublications& all_;
    std::string topic_;
};

void RetainedPublications::stage(UnitOfWork& work, const std::string& topic, const Entry& published, const Put& put) {
    const std::shared_ptr<Queue> queue = queues_.find(retainedQueueName);
    const Reason reason = queue ? queue->obstacle(published.message->size) : Reason::UnknownObjectName;
    const TopicNode* node = reason == Reason::QFull ? topics_.find(topic) : nullptr;
    const bool replacesOne = node != nullptr && find(*node) != nullptr;
    if (reason != Reason::None && !replacesOne) {
        throw Refusal(Reason::PutNotRetained, queue ? queue->explain(reason, published.message->size)
                                                    : fmt::format("there is no queue {}", retainedQueueName));
    }
    if (published.deliverAt > env_.now()) {
        throw Refusal(Reason::OptionsError, "a publication with a delivery delay cannot be retained");
    }
    Entry copy = published.copy();
    if (const bool staysLocal = wire::has(put.options, wire::putOption::scopeQueueManager);
        staysLocal || !put.provenance.empty() || !put.command.empty()) {
        copy.envelope = std::make_unique<Envelope>(Envelope{
            .provenance = std::string(put.provenance), .staysLocal = staysLocal, .sender = std::string(put.command)});
    }
    work.stage({queue, std::move(copy), replacementFor(topic)});
}

std::shared_ptr<PutObserver> RetainedPublications::replacementFor(std::string topic) {
    return std::make_shared<Replacement>(*this, std::move(topic));
}

BatchNumber RetainedPublications::replace(std::string_view topic, EntryKey key) {
    TopicNode& node = topics_.reach(topic);
    const BatchNumber batch = clear(node);
    node.retained = key;
    node.retainedEpoch = epoch_;
    ++marked_;
    return batch;
}

std::optional<Queue::Position> RetainedPublications::positionOf(const TopicNode& node) const {
    const std::shared_ptr<Queue> queue =
        node.retained && node.retainedEpoch == epoch_ ? queues_.find(retainedQueueName) : nullptr;
    if (!queue) {
        return std::nullopt;
    }
    const auto position = queue->backlog().find(*node.retained);
    return position != queue->backlog().end() ? std::optional(position) : std::nullopt;
}

const Entry* RetainedPublications::find(const TopicNode& node) const {
    const std::optional<Queue::Position> position = positionOf(node);
    return position ? &(*position)->second : nullptr;
}

BatchNumber RetainedPublications::clear(TopicNode& node) {
    if (node.retained && !deliveries_.empty()) {
        const std::string topic = node.topic();
        for (const auto& [subscription, delivery] : deliveries_) {
            delivery->sendBeforeItGoes(node, topic);
        }
    }
    BatchNumber batch = nothingToSync;
    if (const std::optional<Queue::Position> position = positionOf(node)) {
        Queue& queue = *queues_.find(retainedQueueName);
        const bool isStored = queue.isStored((*position)->second);
        queue.remove(*position);
        batch = isStored ? queue.lastWrite() : nothingToSync;
    }
    forget(node);
    return batch;
}

void RetainedPublications::forget(TopicNode& node) {
    if (node.retained) {
        node.retained.reset();
        --marked_;
        topics_.noteReleased(node);
    }
}

void RetainedPublications::forgetLost() {
    if (marked_ > 0) {
        sweeping_.setNoLaterThan(env_.now());
    }
}

void RetainedPublications::forgetLostIfAny() {
    if (const std::shared_ptr<Queue> queue = queues_.find(retainedQueueName);
        marked_ > (queue ? queue->status().depth : 0)) {
        sweeping_.setNoLaterThan(env_.now() + 1);
    }
}

void RetainedPublications::forgetAll() {
    ++epoch_;
    while (!deliveries_.empty()) {
        deliveries_.begin()->second->end();
    }
    forgetLost();
}

void RetainedPublications::sweep() {
    const bool hasEnded = topics_.sweep([this](TopicNode& node) {
        if (find(node) == nullptr) {
            forget(node);
        }
    });
    if (!hasEnded) {
        sweeping_.set(env_.now() + 1);
    }
}

void RetainedPublications::stageCopies(UnitOfWork& work, Subscription& subscription) {
    Walk(*this, subscription).stageFirstSlice(work);
}

RetainedPublications::Sent RetainedPublications::send(Subscription& subscription) {
    UnitOfWork work(env_);
    Walk walk(*this, subscription);
    const bool hasEnded = walk.stageFirstSlice(work);
    const Sent sent{work.stagedCount(), !hasEnded && subscriptions_.destinationOf(subscription) != nullptr};
    work.commit();
    if (Delivery* earlier = api::valueIn(deliveries_, &subscription)) {
        earlier->end();
    }
    if (sent.goesOn) {
        jobs_.add(std::make_unique<Delivery>(*this, std::move(walk)));
    }
    // A stand-in has the SUBID of another.
    if (!subscription.settings().onRequestOnly && subscription.settings().level <= 1 &&
        api::valueIn(subscriptions_.all(), subscription.definition().text(Attr::SUBID)).get() == &subscription) {
        sentToNew(subscription);
    }
    return sent;
}

void RetainedPublications::sendOne(Subscription& subscription, const std::string& topic) try {
    if (subscription.isRemoved()) {
        return;
    }
    UnitOfWork work(env_);
    Effort unlimited;
    Walk walk(*this, subscription);
    walk.visit(topics_.reach(topic), topic, unlimited, [&](Entry copy) { return walk.stage(work, std::move(copy)); });
    work.commit();
} catch (const Refusal& refusal) {
    ++env_.counters.missedCopies;
    ++subscription.status.missed;
    env_.warn("subscription {} cannot take a retained publication: {}", subscription.label(), refusal.what());
}

void RetainedPublications::restore() {
    if (const std::shared_ptr<Queue> queue = queues_.find(retainedQueueName)) {
        Backlog& backlog = queue->backlog();
        for (auto position = backlog.from(0); position != backlog.end();) {
            const Queue::Position each = position++; // A damaged one leaves the backlog.
            try {
                const Content content = queue->content(each);
                // A crash during a large commit leaves a publication beside the one that it replaces.
                const TopicNode* node = content.topic().empty() ? nullptr : topics_.find(content.topic());
                if (node != nullptr && node->retained && sequenceOf(*node->retained) > sequenceOf(each->first)) {
                    queue->remove(each);
                } else if (!content.topic().empty()) {
                    replace(content.topic(), each->first);
                }
            } catch (const Refusal&) {
                // The queue has logged the damage and set the message aside.
            }
        }
    }
    Journal& journal = queues_.services().journal;
    for (const Record& stored : journal.takeRecovered(record::retainedDelivery)) {
        if (const std::shared_ptr<Subscription> subscription = api::valueIn(subscriptions_.all(), stored.key)) {
            jobs_.add(std::make_unique<Delivery>(*this, *subscription, stored.value));
        } else {
            journal.erase(record::retainedDelivery, stored.key);
        }
    }
}

} // namespace orchard::core
