#pragma once

#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// Goes through the topics that a pattern may match, parents first. The tree may change between two calls.
struct TopicWalk {
    using Visit = std::function<bool(TopicNode&, const std::string& topic)>;

    /// True at the end. When `visit` returns false or throws, the walk comes back to that topic.
    bool goOn(TopicTree& topics, const match::TopicPattern& pattern, const Visit& visit);
    bool hasPassed(std::string_view topic) const { return match::splitLevels(topic) < match::splitLevels(next); }

    /// Empty at the start.
    std::string next;
};

} // namespace orchard::core
