#include "routing/topic_walk.hpp"

#include <span>

namespace orchard::core {
namespace {

/// `start` has the levels from the node down to the first topic to visit. A walk that stops leaves its place in
/// `topic`.
bool walkFrom(TopicNode& node, std::string& topic, std::span<const std::string_view> start,
              const TopicWalk::Visit& visit) {
    if (start.empty() && !visit(node, topic)) {
        return false;
    }
    const std::size_t length = topic.size();
    for (auto child = start.empty() ? node.children.begin() : node.children.lower_bound(start.front());
         child != node.children.end(); ++child) {
        topic.append(node.parent != nullptr ? "/" : "").append(child->first);
        start = !start.empty() && child->first == start.front() ? start.subspan(1) : start.first(0);
        if (topic != adminTopicRoot && !walkFrom(*child->second, topic, start, visit)) {
            return false;
        }
        start = {};
        topic.resize(length);
    }
    return true;
}

} // namespace

bool TopicWalk::goOn(TopicTree& topics, const match::TopicPattern& pattern, const Visit& visit) {
    TopicNode* stem = &topics.root();
    for (const std::string& level : pattern.stem()) {
        const auto found = stem->children.find(level);
        if (found == stem->children.end()) {
            return true;
        }
        stem = found->second.get();
    }
    const std::string resumed = std::exchange(next, stem->topic());
    const std::vector<std::string_view> levels = match::splitLevels(resumed);
    const auto start = std::span(levels).subspan(resumed.empty() ? levels.size() : pattern.stem().size());
    return pattern.hasWildcards() ? walkFrom(*stem, next, start, visit) : visit(*stem, next);
}

} // namespace orchard::core
