// With the half of Router that deals with multicast topics.
#include "core/multicast.hpp"

#include "core/queue_manager.hpp"
#include "core/session.hpp"

namespace orchard::core {

std::string_view zoneOf(const TopicNode& node) {
    const TopicNode* above = &node;
    while (above != nullptr && above->object == nullptr) {
        above = above->parent;
    }
    return above != nullptr ? above->object->text("TOPICSTR") : std::string_view();
}

void requireMulticastLength(std::string_view topic) {
    constexpr std::size_t most = 255;
    const auto startsCharacter = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
    if (topic.size() > most && std::cmp_greater(std::ranges::count_if(topic, startsCharacter), most)) {
        throw Refusal(Reason::TopicStringError, "the topic string is longer than the " + std::to_string(most) +
                                                    " characters that multicast allows");
    }
}

void refuseAsMulticastOnly(const TopicNode& node, std::string_view users) {
    throw Refusal(
        Reason::MulticastOnly,
        "topic object " + std::string(TopicTree::resolve(node, "MCAST").source) +
            " has MCAST(ONLY), which takes only " + std::string(users) +
            " outside transactions, from Orchard's client with MULTICAST allowed and a channel with SHARECNV above 0");
}

bool Router::leaveToMulticast(const TopicNode& node, const TopicSettings& settings, std::string_view topic,
                              const Put& put) {
    requireMulticastLength(topic);
    const bool isCopy = wire::has(put.options, wire::extension::multicastCopyOption);
    if (settings.multicast == TopicSettings::Multicast::Only) {
        // What other queue managers send for the subscribers here can reach them only by the bridge.
        if (put.journey.empty() && !isCopy) {
            refuseAsMulticastOnly(node, "non-persistent publications");
        }
        chosen_.clear();
    }
    if (put.isReplay || put.level < 1 || (!settings.takesIn && !put.journey.empty())) {
        return false;
    }
    const std::string_view zone = zoneOf(node);
    std::erase_if(chosen_, [zone](const Subscription* each) {
        return each->status.multicast != nullptr && each->status.multicast->zones.contains(zone);
    });
    return !isCopy && bridge_ != nullptr && (chosen_.empty() || chosen_.front()->settings().level <= 1) &&
           bridge_->queueFor(zone) != nullptr;
}

void Router::stageForBridge(UnitOfWork& work, const TopicNode& node, const Entry& published, const TopicSettings& topic,
                            const Put& put) {
    const std::shared_ptr<Queue> queue = bridge_->queueFor(zoneOf(node));
    const std::size_t size = published.message->size;
    if (const Reason reason = queue->obstacle(size); reason != Reason::None) {
        const std::string why = "the multicast bridge cannot take the publication: " + queue->explain(reason, size);
        if ((published.message->persistent ? topic.persistentNeeds : topic.nonPersistentNeeds) ==
            TopicSettings::Need::Everybody) {
            throw Refusal(Reason::PublicationFailure, why);
        }
        bridge_->noteMissed(zoneOf(node), why);
        return;
    }
    Entry copy{.message = published.message, .deliverAt = published.deliverAt, .priority = published.priority};
    if (put.sender != nullptr && !put.sender->peer().connectionKey.empty()) {
        copy.stamp = std::make_unique<Stamp>();
        copy.stamp->userData = put.sender->peer().connectionKey; // For noLocal.
    }
    work.stage({queue, std::move(copy)});
}

} // namespace orchard::core
