#pragma once

#include "core/queues/framed_part.hpp"
#include "core/topics/subscriptions.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// Routes all the messages of a frame at once, where it is certain that the Router would treat them alike and refuse
/// none. Otherwise its methods return false or 0, and have changed nothing. The frame must suit a SharedFrame.
class FrameRouter {
public:
    FrameRouter(Environment& env, const Objects& objects, TopicTree& topics, const Subscriptions& subscriptions)
        : env_(env), objects_(objects), topics_(topics), subscriptions_(subscriptions) {}

    bool put(Queue& queue, const wire::Frame& frame, const wire::FrameSummary& summary);
    /// Returns how many single copies would take as long.
    std::size_t publish(TopicNode& node, std::string_view topic, const wire::Frame& frame,
                        const wire::FrameSummary& summary);

private:
    bool hasRoom(const Queue& queue, const wire::FrameSummary& summary) const;

    Environment& env_;
    const Objects& objects_;
    TopicTree& topics_;
    const Subscriptions& subscriptions_;
};

} // namespace orchard::core
