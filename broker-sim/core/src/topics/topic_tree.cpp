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
            .multicast = multicastOf(value(Attr::MCAST)),
            .longestLife = api::parseInteger(value(Attr::CAPEXPRY)).value_or(0) * 100};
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

/// Parents come before their children. Null after the last.
TopicNode* nodeFollowing(const TopicNode& start) {
    if (!start.children.empty()) {
        return start.children.begin()->second.get();
    }
    for (const TopicNode* node = &start; node->parent != nullptr; node = node->parent) {
        if (const auto next = node->parent->children.upper_bound(node->level()); next != node->parent->children.end()) {
            return next->second.get();
        }
    }
    return nullptr;
}

std::size_t nodeCost(std::string_view level) {
    return heapCost(sizeof(TopicNode)) + treeNodeCost<decltype(TopicNode::children)::value_type> +
           (level.size() > std::string().capacity() ? heapCost(level.size() + 1) : 0);
}

/// The same for each of its members.
std::size_t audienceCost(const Subscription& member) {
    constexpr std::size_t firstList = 32, mapAtHome = 64;
    return treeNodeCost<std::pair<std::string, Audience>> + firstList + mapAtHome +
           member.settings().topicBytes(member.definition());
}

std::size_t cacheCost(const auto& cache) {
    return heapCost(2 * sizeof(void*) + sizeof cache) + cache.subscribers.heapBytes();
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
    return {&node, {this}};
}

OpenTopic TopicTree::openIfRoom(TopicNode& node) {
    const bool wasHeld = node.isHeld();
    OpenTopic opened = open(node);
    if (!wasHeld) {
        requireRoom();
    }
    return opened;
}

void CloseTopic::operator()(TopicNode* node) const {
    --node->publishers;
    tree->noteUse(*node);
}

std::string TopicNode::topic() const {
    if (parent == nullptr || parent->parent == nullptr) {
        return std::string(level());
    }
    return parent->topic().append("/").append(level());
}

TopicNode& TopicTree::child(TopicNode& parent, std::string_view level) {
    auto found = parent.children.find(level);
    if (found == parent.children.end()) {
        found = parent.children.emplace(level, std::make_unique<TopicNode>()).first;
        found->second->parent = &parent;
        found->second->level_ = &found->first;
        found->second->cache_ = caches_.end();
        nodes_.add(nodeCost(level));
    }
    return *found->second;
}

void TopicTree::erase(TopicNode& leaf) {
    if (swept_ == &leaf) {
        swept_ = nodeFollowing(leaf);
    }
    dropCache(leaf);
    nodes_.remove(nodeCost(leaf.level()));
    leaf.parent->children.erase(leaf.parent->children.find(leaf.level()));
}

TopicNode& TopicTree::reach(std::string_view topic) {
    TopicNode* node = &root_;
    for (const std::string_view level : match::splitLevels(topic)) {
        node = &child(*node, level);
    }
    noteUse(*node);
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

bool TopicTree::sweep(const std::function<void(TopicNode&)>& visit) {
    for (std::size_t steps = 0; steps < sliceSteps && swept_ != nullptr; ++steps) {
        visit(*std::exchange(swept_, nodeFollowing(*swept_)));
    }
    const bool hasEnded = swept_ == nullptr;
    swept_ = hasEnded ? &root_ : swept_;
    return hasEnded;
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

TopicNode::Cache& TopicTree::refresh(TopicNode& node) {
    if (node.cache_ != caches_.end()) {
        const TopicNode* above = &node;
        while (above != nullptr && above->changedAt_ <= node.cache_->generation) {
            above = above->parent;
        }
        if (above == nullptr) {
            node.cache_->generation = generation_;
            return *node.cache_;
        }
        dropCache(node);
    }
    while (!caches_.empty() && cacheMemory_.bytes() > env_.memory.total() / 32) {
        dropCache(*caches_.front().node);
    }
    const std::string topic = node.topic();
    std::vector<const Audience*> audiences;
    node.exact.appendMatching(topic, audiences);
    for (const TopicNode* above = &node; above != nullptr; above = above->parent) {
        patternsTried_ += above->wild.appendMatching(topic, audiences);
    }
    node.cache_ =
        caches_.insert(caches_.end(), {&node, generation_, settingsOf(node), Subscribers(std::move(audiences))});
    ++cachesBuilt_;
    cacheMemory_.add(cacheCost(*node.cache_));
    return *node.cache_;
}

void TopicTree::dropCache(TopicNode& node) {
    if (node.cache_ != caches_.end()) {
        cacheMemory_.remove(cacheCost(*node.cache_));
        caches_.erase(std::exchange(node.cache_, caches_.end()));
    }
}

void TopicTree::setObject(std::string_view topic, const Definition* object) {
    TopicNode& node = reach(topic);
    node.object = object;
    node.changedAt_ = ++generation_;
    noteReleased(node);
    ++objectChanges_;
}

TopicNode& TopicTree::homeOf(const Subscription& subscription) {
    TopicNode* node = &root_;
    for (const std::string& level : subscription.settings().pattern.stem()) {
        node = &child(*node, level);
    }
    return *node;
}

void TopicTree::noteChange(TopicNode& home, const Subscription& subscription, bool changesAudiences) {
    audienceMemory_.resize(audienceBytes_);
    noteUse(home);
    if (!changesAudiences && !subscription.settings().isProxy) {
        return;
    }
    if (subscription.settings().pattern.hasWildcards()) {
        home.changedAt_ = ++generation_;
    } else {
        dropCache(home);
    }
}

void TopicTree::add(Subscription& subscription) {
    TopicNode& home = homeOf(subscription);
    Audiences& audiences = subscription.settings().pattern.hasWildcards() ? home.wild : home.exact;
    const bool hasStarted = audiences.add(subscription);
    audienceBytes_ += hasStarted ? audienceCost(subscription) : 0;
    noteChange(home, subscription, hasStarted);
}

void TopicTree::remove(Subscription& subscription) {
    TopicNode& home = homeOf(subscription);
    Audiences& audiences = subscription.settings().pattern.hasWildcards() ? home.wild : home.exact;
    const bool hasEnded = audiences.remove(subscription);
    audienceBytes_ -= hasEnded ? audienceCost(subscription) : 0;
    noteChange(home, subscription, hasEnded);
}

} // namespace orchard::core
