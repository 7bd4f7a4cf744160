#include "core/topics/multicast.hpp"

namespace orchard::core {

std::string_view zoneOf(const TopicNode& node) {
    const TopicNode* above = &node;
    while (above != nullptr && above->object == nullptr) {
        above = above->parent;
    }
    return above != nullptr ? above->object->text(Attr::TOPICSTR) : std::string_view();
}

void requireMulticastLength(std::string_view topic) {
    constexpr std::size_t most = 255;
    const auto startsCharacter = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
    if (topic.size() > most && std::cmp_greater(std::ranges::count_if(topic, startsCharacter), most)) {
        throw Refusal(Reason::TopicStringError,
                      "the topic string is longer than the {} characters that multicast allows", most);
    }
}

void refuseAsMulticastOnly(const TopicNode& node, std::string_view users) {
    throw Refusal(Reason::MulticastOnly,
                  "topic object {} has MCAST(ONLY), which takes only {} outside transactions, from Orchard's client "
                  "with MULTICAST allowed and a channel with SHARECNV above 0",
                  TopicTree::resolve(node, Attr::MCAST).source, users);
}

bool routeByMulticast(Bridge* bridge, const TopicNode& node, const TopicSettings& settings, std::string_view topic,
                      const Put& put, std::vector<Subscription*>& chosen) {
    requireMulticastLength(topic);
    const bool isCopy = wire::has(put.options, wire::extension::multicastCopyOption);
    if (settings.multicast == TopicSettings::Multicast::Only) {
        // What other queue managers send for the subscribers here can reach them only by the bridge.
        if (put.provenance.empty() && !isCopy) {
            refuseAsMulticastOnly(node, "non-persistent publications");
        }
        chosen.clear();
    }
    if (put.isReplay || put.level < 1 || (!settings.takesIn && !put.provenance.empty())) {
        return false;
    }
    const std::string_view zone = zoneOf(node);
    std::erase_if(chosen, [zone](const Subscription* each) {
        return each->status.multicast != nullptr && each->status.multicast->zones.contains(zone);
    });
    return !isCopy && bridge != nullptr && (chosen.empty() || chosen.front()->settings().level <= 1) &&
           bridge->queueFor(zone) != nullptr;
}

void stageForBridge(Bridge& bridge, UnitOfWork& work, const TopicNode& node, const TopicSettings& settings,
                    const Entry& published, const Put& put) {
    const std::shared_ptr<Queue> queue = bridge.queueFor(zoneOf(node));
    const std::size_t size = published.message->size;
    if (const Reason reason = queue->obstacle(size); reason != Reason::None) {
        const std::string why = "the multicast bridge cannot take the publication: " + queue->explain(reason, size);
        if ((published.message->persistent ? settings.persistentNeeds : settings.nonPersistentNeeds) ==
            TopicSettings::Need::Everybody) {
            throw Refusal(Reason::PublicationFailure, why);
        }
        bridge.noteMissed(zoneOf(node), why);
        return;
    }
    Entry copy{.message = published.message, .deliverAt = published.deliverAt, .priority = published.priority};
    if (put.sender != nullptr && put.sender->isOrchardClient()) {
        copy.editEnvelope().userData = put.sender->connectionKey; // For noLocal.
    }
    work.stage({queue, std::move(copy)});
}

} // namespace orchard::core
