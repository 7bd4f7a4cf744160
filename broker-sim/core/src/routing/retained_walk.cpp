#include "routing/retained_walk.hpp"

#include "core/messages/filter.hpp"

namespace orchard::core {

RetainedPublications::Walk::Walk(RetainedPublications& all, Subscription& subscription)
    : subscription(subscription.shared_from_this()), all_(all), retained_(all.queues_.find(retainedQueueName)) {
    lastSequence = retained_ ? retained_->lastSequence() : 0;
}

bool RetainedPublications::Walk::stageFirstSlice(UnitOfWork& work) {
    // The slice is its own, so that a refusal does not depend on other work. It can fill a queue of the default depth.
    constexpr std::size_t steps = 6000, reads = 16;
    if (!retained_ || retained_->backlog().empty() || subscription->settings().level > 1) {
        return true;
    }
    TurnSteps own{all_.env_.now(), steps};
    Effort effort({own, all_.env_.now()}, reads);
    return goOn(effort, [&](Entry copy) { return stage(work, std::move(copy)); });
}

bool RetainedPublications::Walk::stage(UnitOfWork& work, Entry copy) const {
    const std::shared_ptr<Queue>& queue = subscription->destination;
    if (const Reason reason = queue->obstacle(copy.message->size); reason != Reason::None) {
        throw Refusal(Reason::RetainedNotDelivered, queue->explain(reason, copy.message->size));
    }
    work.stage({queue, std::move(copy), subscription});
    return true;
}

bool RetainedPublications::Walk::goOn(Effort& effort, const Receive& receive) {
    return place.goOn(all_.topics_, subscription->settings().pattern, [&](TopicNode& node, const std::string& topic) {
        return effort.take() && visit(node, topic, effort, receive);
    });
}

std::optional<Queue::Position> RetainedPublications::Walk::positionFor(const TopicNode& node,
                                                                       std::string_view topic) const {
    const bool isWanted =
        node.retained && sequenceOf(*node.retained) <= lastSequence && subscription->settings().matchesTopic(topic);
    return isWanted ? all_.positionOf(node) : std::nullopt;
}

bool RetainedPublications::Walk::visit(TopicNode& node, const std::string& topic, Effort& effort,
                                       const Receive& receive) {
    const std::optional<Queue::Position> position = positionFor(node, topic);
    if (!position) {
        return true;
    }
    static const Envelope none;
    const SubscriptionSettings& settings = subscription->settings();
    const Entry& entry = (*position)->second;
    const Envelope& envelope = entry.envelope ? *entry.envelope : none;
    std::vector<ProxyCopy> proxyCopies;
    if (settings.isProxy && !envelope.staysLocal && all_.topics_.settings(node).sendsOut) {
        proxyCopies = all_.subscriptions_.chooseProxyCopies(std::array{subscription.get()},
                                                            {topic, envelope.provenance, true, true});
    }
    const bool isForeign = !envelope.provenance.empty();
    if (settings.isProxy ? proxyCopies.empty()
                         : isForeign && (settings.staysLocal || !all_.topics_.settings(node).takesIn)) {
        return true;
    }
    if (all_.subscriptions_.destinationOf(*subscription) == nullptr) {
        return true;
    }
    // A copy with another persistence has a body of its own.
    if (!settings.selector.selectsEverything() || settings.persistence) {
        if (!retained_->services().messages.isInMemory(*entry.message) && !effort.takeRead()) {
            readFrom(topic);
            return false;
        }
        effort.spend(1, entry.message->size);
        const Content content = retained_->content(*position);
        if (!settings.selector.matches(MessageFields(content.descriptor(), content, true))) {
            return true;
        }
    }
    return receive(
        all_.copier_.copyFor(*subscription, entry, true, proxyCopies.empty() ? "" : proxyCopies.front().provenance));
}

/// The queue's own reading ahead would not help, because its order is not the tree's.
void RetainedPublications::Walk::readFrom(const std::string& start) const {
    constexpr std::size_t mostTopics = 512;
    MessagePool& messages = retained_->services().messages;
    std::size_t topics = 0;
    std::size_t bytes = 0;
    TopicWalk{start}.goOn(all_.topics_, subscription->settings().pattern,
                          [&](const TopicNode& node, const std::string& topic) {
                              if (const auto position = positionFor(node, topic)) {
                                  const Message& message = *(*position)->second.message;
                                  bytes += message.size;
                                  if (topics > 0 && bytes > messages.pageIns().limit() / 4) {
                                      return false;
                                  }
                                  if (!messages.isInMemory(message)) {
                                      messages.pageIns().request(message.id, message.size);
                                  }
                              }
                              return ++topics < mostTopics;
                          });
}

} // namespace orchard::core
