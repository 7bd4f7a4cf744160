#include "core/topics/topic_objects.hpp"

namespace orchard::core {

TopicObjects::TopicObjects(Objects& objects, TopicTree& topics)
    : objects_(objects), topics_(topics),
      following_(objects.changed.connect(std::bind_front(&TopicObjects::follow, this))) {}

void TopicObjects::follow(const Definition& object, bool removed) {
    // Several system objects have the empty string, but only one of them sets the root's attributes.
    if (object.kind != ObjectKind::Topic || (object.text(Attr::TOPICSTR).empty() && object.name != baseTopicName)) {
        return;
    }
    topics_.setObject(object.text(Attr::TOPICSTR), removed ? nullptr : &object);
    if (removed) {
        placeShared();
    }
}

bool TopicObjects::isPlaced(const Definition& object) const {
    const TopicNode* node = topics_.find(object.text(Attr::TOPICSTR));
    return node != nullptr && node->object == &object;
}

const Definition* TopicObjects::find(std::string_view name) const {
    const Definition* own = objects_.find(ObjectKind::Topic, name);
    return own != nullptr ? own : api::findIn(shared_, name);
}

std::vector<const Definition*> TopicObjects::inForce() const {
    std::vector<const Definition*> topics = objects_.list(ObjectKind::Topic);
    for (const auto& [name, topic] : shared_) {
        if (isPlaced(topic)) {
            topics.push_back(&topic);
        }
    }
    return topics;
}

std::string TopicObjects::wholeTopic(std::string_view object, std::string_view given) const {
    const Definition* definition = object.empty() ? nullptr : find(object);
    if (!object.empty() && definition == nullptr) {
        throw Refusal(Reason::UnknownObjectName,
                      "there is no topic object {}; create it with DEFINE TOPIC(name) TOPICSTR(string)", object);
    }
    return joinTopic(definition != nullptr ? definition->text(Attr::TOPICSTR) : "", given);
}

std::vector<const Definition*> TopicObjects::share(const std::vector<Definition>& shared) {
    for (const auto& [name, topic] : shared_) {
        if (isPlaced(topic)) {
            topics_.setObject(topic.text(Attr::TOPICSTR), nullptr);
        }
    }
    const auto former = std::exchange(shared_, {});
    for (const Definition& topic : shared) {
        // Authority goes by name, so an object here keeps its name to itself.
        if (objects_.find(ObjectKind::Topic, topic.name) == nullptr) {
            shared_.emplace(topic.name, topic);
        }
    }
    placeShared();
    std::vector<const Definition*> moved;
    for (const auto& [name, topic] : shared_) {
        if (const auto was = former.find(name);
            was == former.end() || !was->second.is(Attr::TOPICSTR, topic.text(Attr::TOPICSTR))) {
            moved.push_back(&topic);
        }
    }
    return moved;
}

void TopicObjects::placeShared() {
    for (const auto& [name, topic] : shared_) {
        const std::string_view place = topic.text(Attr::TOPICSTR);
        if (!place.empty() && topics_.reach(place).object == nullptr) {
            topics_.setObject(place, &topic);
        }
    }
}

} // namespace orchard::core
