// The half of Router that keeps retained publications.

#include "core/queue_manager.hpp"
#include "core/routes.hpp"

namespace orchard::core {

void Router::stageRetained(UnitOfWork& work, const std::string& topic, const Entry& published, const Put& put) {
    const std::shared_ptr<Queue> queue = manager_.objects().localQueue(retainedQueue);
    const Reason reason = queue ? queue->obstacle(published.message->size) : Reason::UnknownObjectName;
    const TopicNode* node = reason == Reason::QFull ? manager_.topics().find(topic) : nullptr;
    const bool replacesOne = node != nullptr && hasRetained(*node);
    if (reason != Reason::None && !replacesOne) {
        throw Refusal(Reason::PutNotRetained, queue ? queue->explain(reason, published.message->size)
                                                    : "there is no queue " + std::string(retainedQueue));
    }
    if (published.deliverAt > manager_.context().now) {
        throw Refusal(Reason::OptionsError, "a publication with a delivery delay cannot be retained");
    }
    Entry copy = published.copy();
    if (const bool staysLocal = wire::has(put.options, wire::putOption::scopeQueueManager);
        staysLocal || !put.journey.empty()) {
        copy.stamp = std::make_unique<Stamp>(Stamp{.journey = std::string(put.journey), .staysLocal = staysLocal});
    }
    work.stage({queue, std::move(copy), nullptr, std::make_unique<std::string>(topic)});
}

void Router::noteRetained(std::string_view topic, EntryKey key) {
    TopicNode& node = manager_.topics().reach(topic);
    clearRetained(node);
    node.retained = key;
}

const Entry* Router::retainedEntry(const TopicNode& node) const {
    const std::shared_ptr<Queue> queue = node.retained ? manager_.objects().localQueue(retainedQueue) : nullptr;
    if (!queue) {
        return nullptr;
    }
    const auto position = queue->backlog().find(*node.retained);
    return position != queue->backlog().end() ? &position->second : nullptr;
}

void Router::clearRetained(TopicNode& node) {
    if (hasRetained(node)) {
        Queue& queue = *manager_.objects().localQueue(retainedQueue);
        queue.remove(queue.backlog().find(*node.retained));
    }
    node.retained.reset();
}

void Router::forgetLostRetained(TopicNode& node) {
    if (!hasRetained(node)) {
        node.retained.reset();
    }
    for (const auto& [level, child] : node.children) {
        forgetLostRetained(*child);
    }
}

std::size_t Router::sendRetained(Subscription& subscription) {
    const SubscriptionSettings& settings = subscription.settings();
    const std::shared_ptr<Queue> retained = manager_.objects().localQueue(retainedQueue);
    if (!retained || retained->backlog().empty() || settings.level > 1) {
        return 0;
    }
    UnitOfWork work(manager_);
    const auto stage = [&](TopicNode& node, const std::string& topic) {
        if (!hasRetained(node) || !settings.matchesTopic(topic)) {
            return;
        }
        const auto position = retained->backlog().find(*node.retained);
        const Stamp stamp = position->second.stamp ? *position->second.stamp : Stamp();
        std::vector<Crossing> crossings;
        if (settings.isProxy && !stamp.staysLocal && manager_.topics().settings(node).sendsOut) {
            crossings =
                manager_.outside()->chooseCrossings(std::array{&subscription}, {topic, stamp.journey, true, true});
        }
        const bool isForeign = !stamp.journey.empty();
        if (settings.isProxy ? crossings.empty()
                             : isForeign && (settings.staysLocal || !manager_.topics().settings(node).takesIn)) {
            return;
        }
        Queue* queue = manager_.subscriptions().destinationOf(subscription);
        if (queue == nullptr) {
            return;
        }
        const Content content = retained->content(position);
        if (!settings.selector.matches(MessageFields(content.descriptor(), content, true))) {
            return;
        }
        if (const Reason reason = queue->obstacle(content.data().size()); reason != Reason::None) {
            throw Refusal(Reason::RetainedNotDelivered, queue->explain(reason, content.data().size()));
        }
        work.stage({subscription.destination,
                    copyFor(subscription, position->second, true, crossings.empty() ? "" : crossings.front().journey),
                    subscription.shared_from_this()});
    };
    try {
        manager_.topics().forEachMatch(settings.pattern, stage);
    } catch (...) {
        work.unstageTo(0);
        throw;
    }
    const std::size_t count = work.stagedCount();
    work.commit();
    return count;
}

} // namespace orchard::core
