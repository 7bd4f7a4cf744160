#include "core/routing/frame_router.hpp"

#include "core/routing/router.hpp"

namespace orchard::core {

bool FrameRouter::hasRoom(const Queue& queue, const wire::FrameSummary& summary) const {
    const QueueStatus& status = queue.status();
    return queue.settings().isPlain() && !env_.memory.isPagingBehind() &&
           queue.obstacle(summary.largest) == Reason::None &&
           status.depth + status.arriving + summary.count <= queue.settings().maxDepth;
}

bool FrameRouter::put(Queue& queue, const wire::Frame& frame, const wire::FrameSummary& summary) {
    if (queue.status().takesCommands || !FramedPart::suits(queue) || !hasRoom(queue, summary)) {
        return false;
    }
    FramedPart::place(queue, std::make_shared<SharedFrame>(queue.services(), frame, summary, ""));
    env_.counters.puts.nonPersistent += {summary.count, summary.bytes};
    return true;
}

std::size_t FrameRouter::publish(TopicNode& node, std::string_view topic, const wire::Frame& frame,
                                 const wire::FrameSummary& summary) {
    const TopicSettings& settings = topics_.settings(node);
    const Subscribers& subscribers = topics_.subscribers(node);
    if (!objects_.settings().publishSubscribe || !settings.canPublish || subscriptions_.selected.isConnected() ||
        settings.multicast != TopicSettings::Multicast::Disabled || settings.longestLife != 0 ||
        subscribers.size() * summary.count > std::min(env_.memory.mostResident(), 2 * Router::mostCopies) ||
        subscribers.size() > Router::mostCopies || subscribers.unindexedCount() != subscribers.size()) {
        return 0;
    }
    const std::vector<Subscription*> chosen = subscribers.all();
    bool anyKeepsIt = false;
    for (Subscription* subscription : chosen) {
        const Queue* queue =
            subscription->settings().takesAllUnchanged ? subscriptions_.destinationOf(*subscription) : nullptr;
        if (queue == nullptr || !hasRoom(*queue, summary)) {
            return 0;
        }
        anyKeepsIt = anyKeepsIt || FramedPart::suits(*queue);
    }
    if (!anyKeepsIt) {
        return 0;
    }
    constexpr std::size_t bytesOfACopy = 2048;
    std::size_t effort = 0;
    const Tally tally{summary.count, summary.bytes};
    const auto shared = std::make_shared<SharedFrame>(chosen.front()->destination->services(), frame, summary, topic);
    for (Subscription* subscription : chosen) {
        effort += FramedPart::place(*subscription->destination, shared) + 1 + summary.bytes / bytesOfACopy;
        subscription->status.messages += tally.messages;
        subscription->status.lastMessageAt = env_.wallNow();
        env_.counters.copies.nonPersistent += tally;
    }
    env_.counters.publications.nonPersistent += tally;
    return effort;
}

} // namespace orchard::core
