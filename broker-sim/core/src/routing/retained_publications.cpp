#include "core/routing/retained_publications.hpp"

#include "core/messages/filter.hpp"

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
    work.stage({queue, std::move(copy), std::make_shared<Replacement>(*this, topic)});
}

BatchNumber RetainedPublications::replace(std::string_view topic, EntryKey key) {
    TopicNode& node = topics_.reach(topic);
    const BatchNumber batch = clear(node);
    node.retained = key;
    node.retainedEpoch = epoch_;
    ++marked_;
    return batch;
}

const Entry* RetainedPublications::find(const TopicNode& node) const {
    const std::shared_ptr<Queue> queue =
        node.retained && node.retainedEpoch == epoch_ ? queues_.find(retainedQueueName) : nullptr;
    if (!queue) {
        return nullptr;
    }
    const auto position = queue->backlog().find(*node.retained);
    return position != queue->backlog().end() ? &position->second : nullptr;
}

BatchNumber RetainedPublications::clear(TopicNode& node) {
    BatchNumber batch = nothingToSync;
    if (const Entry* entry = find(node)) {
        Queue& queue = *queues_.find(retainedQueueName);
        const bool isStored = queue.isStored(*entry);
        queue.remove(queue.backlog().find(*node.retained));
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
    const SubscriptionSettings& settings = subscription.settings();
    const std::shared_ptr<Queue> retained = queues_.find(retainedQueueName);
    if (!retained || retained->backlog().empty() || settings.level > 1) {
        return;
    }
    topics_.forEachMatch(settings.pattern, [&](TopicNode& node, const std::string& topic) {
        if (find(node) == nullptr || !settings.matchesTopic(topic)) {
            return;
        }
        const auto position = retained->backlog().find(*node.retained);
        const Envelope envelope = position->second.envelope ? *position->second.envelope : Envelope();
        std::vector<ProxyCopy> proxyCopies;
        if (settings.isProxy && !envelope.staysLocal && topics_.settings(node).sendsOut) {
            proxyCopies =
                subscriptions_.chooseProxyCopies(std::array{&subscription}, {topic, envelope.provenance, true, true});
        }
        const bool isForeign = !envelope.provenance.empty();
        if (settings.isProxy ? proxyCopies.empty()
                             : isForeign && (settings.staysLocal || !topics_.settings(node).takesIn)) {
            return;
        }
        Queue* queue = subscriptions_.destinationOf(subscription);
        if (queue == nullptr) {
            return;
        }
        if (!settings.selector.selectsEverything()) {
            const Content content = retained->content(position);
            if (!settings.selector.matches(MessageFields(content.descriptor(), content, true))) {
                return;
            }
        }
        const std::size_t size = position->second.message->size;
        if (const Reason reason = queue->obstacle(size); reason != Reason::None) {
            throw Refusal(Reason::RetainedNotDelivered, queue->explain(reason, size));
        }
        work.stage({subscription.destination,
                    copier_.copyFor(subscription, position->second, true,
                                    proxyCopies.empty() ? "" : proxyCopies.front().provenance),
                    subscription.shared_from_this()});
    });
}

std::size_t RetainedPublications::send(Subscription& subscription) {
    UnitOfWork work(env_);
    stageCopies(work, subscription);
    const std::size_t count = work.stagedCount();
    work.commit();
    return count;
}

void RetainedPublications::restore() {
    const std::shared_ptr<Queue> queue = queues_.find(retainedQueueName);
    for (EntryKey key = 0; queue && queue->backlog().from(key) != queue->backlog().end(); ++key) {
        const auto position = queue->backlog().from(key);
        key = position->first;
        try {
            if (const Content content = queue->content(position); !content.topic().empty()) {
                replace(content.topic(), key);
            }
        } catch (const Refusal&) {
            // The queue has logged the damage and set the message aside.
        }
    }
}

} // namespace orchard::core
