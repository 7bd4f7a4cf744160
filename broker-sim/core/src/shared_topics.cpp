// The part of Objects that keeps the topic objects of other members of a cluster.

#include "anchors.hpp"
#include "core/queue_manager.hpp"

namespace orchard::core {

const Definition* Objects::findTopic(std::string_view name) const {
    if (const Definition* own = find(ObjectKind::Topic, name)) {
        return own;
    }
    const auto shared = sharedTopics_.find(name);
    return shared != sharedTopics_.end() ? &shared->second : nullptr;
}

std::vector<const Definition*> Objects::topicsInForce() const {
    std::vector<const Definition*> topics = list(ObjectKind::Topic);
    for (const auto& [name, topic] : sharedTopics_) {
        if (const TopicNode* node = manager_.topics().find(topic.text("TOPICSTR"));
            node != nullptr && node->object == &topic) {
            topics.push_back(&topic);
        }
    }
    return topics;
}

void Objects::shareTopics(const std::vector<Definition>& topics) {
    for (const auto& [name, topic] : sharedTopics_) {
        if (const TopicNode* node = manager_.topics().find(topic.text("TOPICSTR"));
            node != nullptr && node->object == &topic) {
            manager_.topics().setObject(topic.text("TOPICSTR"), nullptr);
        }
    }
    const auto former = std::exchange(sharedTopics_, {});
    for (const Definition& topic : topics) {
        // Authority goes by name, so an object here keeps its name to itself.
        if (find(ObjectKind::Topic, topic.name) == nullptr) {
            sharedTopics_.emplace(topic.name, topic);
        }
    }
    placeSharedTopics();
    for (const auto& [name, topic] : sharedTopics_) {
        if (const auto was = former.find(name);
            was != former.end() && was->second.is("TOPICSTR", topic.text("TOPICSTR"))) {
            continue;
        }
        try {
            AnchorMove(manager_, topic).carryOut();
        } catch (const Refusal& refusal) {
            manager_.context().log(Severity::Error, refusal.what());
        }
    }
}

void Objects::placeSharedTopics() {
    for (const auto& [name, topic] : sharedTopics_) {
        const std::string_view place = topic.text("TOPICSTR");
        if (!place.empty() && manager_.topics().reach(place).object == nullptr) {
            manager_.topics().setObject(place, &topic);
        }
    }
}

} // namespace orchard::core
