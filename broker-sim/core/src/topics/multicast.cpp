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

} // namespace orchard::core
