#include "history.hpp"

namespace orchard::console {
namespace {

constexpr core::Millis interval = 2000;
constexpr std::size_t mostSamples = 30 * 60'000 / interval + 1;

std::size_t depthOfBacklogs(core::QueueManager& manager) {
    namespace events = core::eventQueue;
    std::size_t depth = manager.queues().services().totalDepth;
    for (const char* name : {core::retainedQueueName, events::queueManager, events::performance, events::channel,
                             events::publishSubscribe, events::command}) {
        if (const std::shared_ptr<core::Queue> queue = manager.queues().find(name)) {
            depth -= std::min(depth, queue->status().depth - queue->status().uncommittedPuts);
        }
    }
    return depth;
}

} // namespace

History::History(core::QueueManager& manager)
    : manager_(manager), startedAt_(manager.env().now()), alarm_(manager.env().clock.alarms, [this] { takeSample(); }) {
    alarm_.set(startedAt_);
}

void History::takeSample() {
    const core::Environment& env = manager_.env();
    const core::Counters& counters = env.counters;
    samples_.push_back({env.now(), counters.puts.messages(), counters.publications.messages(),
                        counters.copies.messages(), counters.gets.messages(), depthOfBacklogs(manager_)});
    if (samples_.size() > mostSamples) {
        samples_.pop_front();
    }
    alarm_.set(env.now() + interval);
}

} // namespace orchard::console
