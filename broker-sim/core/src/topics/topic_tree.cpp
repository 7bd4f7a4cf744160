#include "core/topics/topic_tree.hpp"

#include "core/base/limits.hpp"

namespace orchard::core {
namespace {

TopicSettings::Need needOf(std::string_view delivery) {
    using enum TopicSettings::Need;
    return delivery == "ALL" ? Everybody : delivery == "ALLDUR" ? Durable : Nobody;
}

TopicSettings::Multicast multicastOf(std::string_view use) {
    using enum TopicSettings::Multicast;
    return use == "DISABLED" ? Disabled : use == "ONLY" ? Only : Enabled;
}

TopicSettings settingsOf(const TopicNode& node) {
    const auto value = [&node](Attr attribute) { return TopicTree::resolve(node, attribute).value; };
    return {.canPublish = value(Attr::PUB) == "ENABLED",
            .persistentByDefault = value(Attr::DEFPSIST) == "YES",
            .defaultPriority = value(Attr::DEFPRTY).front() - '0',
            .persistentNeeds = needOf(value(Attr::PMSGDLV)),
            .nonPersistentNeeds = needOf(value(Attr::NPMSGDLV)),
            .usesDeadLetterQueue = value(Attr::USEDLQ) == "YES",
            .sendsOut = value(Attr::PUBSCOPE) == "ALL",
            .takesIn = value(Attr::SUBSCOPE) == "ALL",
            .multicast = multicastOf(value(Attr::MCAST))};
}

void walk(TopicNode& node, std::string& topic, const std::function<void(TopicNode&, const std::string&)>& visit) {
    visit(node, topic);
    const std::size_t length = topic.size();
    for (const auto& [level, child] : node.children) {
        topic.append(node.parent != nullptr ? "/" : "").append(level);
        if (topic != adminTopicRoot) {
            walk(*child, topic, visit);
        }
        topic.resize(length);
    }
}

} // namespace

void requireValidTopic(std::string_view topic) {
    const auto refuse = [](const std::string& why) {
        throw Refusal(Reason::TopicStringError, "the topic string " + why);
    };
    if (topic.empty()) {
        refuse("is empty");
    }
    if (topic.size() > limits::topicLength) {
        refuse(fmt::format("is longer than {} bytes", limits::topicLength));
    }
    if (static_cast<std::size_t>(std::ranges::count(topic, '/')) >= limits::topicLevels) {
        refuse(fmt::format("has more than {} levels", limits::topicLevels));
    }
    if (!wire::isValidUtf8(topic)) {
        refuse("is not UTF-8");
    }
}

void requireOpenToPublishers(std::string_view topic) {
    requireValidTopic(topic);
    if (isWithin(topic, adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError, "only the queue manager publishes below {}", adminTopicRoot);
    }
}

std::string joinTopic(std::string_view anchor, std::string_view given) {
    std::string topic = std::string(anchor).append(anchor.empty() || given.empty() ? "" : "/").append(given);
    requireValidTopic(topic);
    return topic;
}

OpenTopic TopicTree::open(TopicNode& node) {
    ++node.publishers;
    return {&node, {&clock_}};
}

void CloseTopic::operator()(TopicNode* node) const {
    --node->publishers;
    node->lastUsed_ = clock->now;
}

std::string TopicNode::topic() const {
    if (parent == nullptr || parent->parent == nullptr) {
        return std::string(level_);
    }
    return parent->topic().append("/").append(level_);
}

TopicNode& TopicTree::child(TopicNode& parent, std::string_view level) {
    auto found = parent.children.find(level);
    if (found == parent.children.end()) {
        found = parent.children.emplace(level, std::make_unique<TopicNode>()).first;
        found->second->parent = &parent;
        found->second->level_ = found->first;
    }
    found->second->lastUsed_ = clock_.now;
    return *found->second;
}

TopicNode& TopicTree::reach(std::string_view topic) {
    TopicNode* node = &root_;
    for (const std::string_view level : match::splitLevels(topic)) {
        node = &child(*node, level);
    }
    return *node;
}

TopicNode& TopicTree::nearest(std::string_view topic) {
    TopicNode* node = &root_;
    for (const std::string_view level : match::splitLevels(topic)) {
        const auto found = node->children.find(level);
        if (found == node->children.end()) {
            break;
        }
        node = found->second.get();
    }
    return *node;
}

TopicNode* TopicTree::find(std::string_view topic) {
    TopicNode& node = nearest(topic);
    return node.topic() == topic && (&node == &root_) == topic.empty() ? &node : nullptr;
}

void TopicTree::forEachMatch(const match::TopicPattern& pattern,
                             const std::function<void(TopicNode&, const std::string&)>& visit) {
    TopicNode* stem = &root_;
    for (const std::string& level : pattern.stem()) {
        const auto found = stem->children.find(level);
        if (found == stem->children.end()) {
            return;
        }
        stem = found->second.get();
    }
    std::string topic = stem->topic();
    if (!pattern.hasWildcards()) {
        visit(*stem, topic);
        return;
    }
    walk(*stem, topic, [&](TopicNode& node, const std::string& each) {
        if (pattern.matches(each)) {
            visit(node, each);
        }
    });
}

TopicTree::Resolved TopicTree::resolve(const TopicNode& node, Attr attribute) {
    for (const TopicNode* above = &node; above != nullptr; above = above->parent) {
        if (above->object != nullptr) {
            const std::string_view value = above->object->text(attribute);
            if (!value.empty() && value != "ASPARENT") {
                return {value, above->object->name};
            }
            if (above->object->is(Attr::TOPICSTR, adminTopicRoot)) {
                break;
            }
        }
    }
    static const Definition& shipped = *std::ranges::find(systemObjects(), baseTopicName, &Definition::name);
    return {shipped.text(attribute), {}};
}

TopicNode::Cache& TopicTree::cacheOf(TopicNode& node) {
    if (node.cache_ && node.cache_->generation == generation_) {
        return *node.cache_;
    }
    node.cache_ = std::make_unique<TopicNode::Cache>(generation_, settingsOf(node), Subscribers());
    Subscribers& subscribers = node.cache_->subscribers;
    for (Subscription* subscription : node.exact) {
        subscribers.add(*subscription);
    }
    const std::string topic = node.topic();
    for (const TopicNode* above = &node; above != nullptr; above = above->parent) {
        for (Subscription* subscription : above->wild) {
            if (subscription->settings().matchesTopic(topic)) {
                subscribers.add(*subscription);
            }
        }
    }
    return *node.cache_;
}

void TopicTree::setObject(std::string_view topic, const Definition* object) {
    reach(topic).object = object;
    ++objectChanges_;
    ++generation_;
}

TopicNode& TopicTree::homeOf(const Subscription& subscription) {
    TopicNode* node = &root_;
    for (const std::string& level : subscription.settings().pattern.stem()) {
        node = &child(*node, level);
    }
    node->cache_.reset();
    if (subscription.settings().pattern.hasWildcards()) {
        ++generation_;
    }
    return *node;
}

void TopicTree::add(Subscription& subscription) {
    TopicNode& home = homeOf(subscription);
    (subscription.settings().pattern.hasWildcards() ? home.wild : home.exact).insert(&subscription);
}

void TopicTree::remove(Subscription& subscription) {
    TopicNode& home = homeOf(subscription);
    home.wild.erase(&subscription);
    home.exact.erase(&subscription);
}

void TopicTree::pruneBelow(TopicNode& node, Millis time) {
    std::erase_if(node.children, [time](const auto& named) {
        TopicNode& child = *named.second;
        pruneBelow(child, time);
        return child.children.empty() && child.object == nullptr && child.exact.empty() && child.wild.empty() &&
               child.publishers == 0 && !child.retained && child.lastUsed_ <= time;
    });
}

} // namespace orchard::core
