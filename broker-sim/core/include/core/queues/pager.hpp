#pragma once

#include "core/queues/queue.hpp"

namespace orchard::core {

struct ByQueueName {
    using is_transparent = void;
    static std::string_view nameIn(std::string_view name) { return name; }
    static std::string_view nameIn(const std::shared_ptr<Queue>& queue) { return queue->name(); }
    bool operator()(const auto& one, const auto& other) const { return nameIn(one) < nameIn(other); }
};
using QueuesByName = std::set<std::shared_ptr<Queue>, ByQueueName>;

/// Decides which queues page their entries out: each deep one, and all but the shortest when memory runs low.
class Pager {
public:
    Pager(QueueServices& services, const QueuesByName& queues) : services_(services), queues_(queues) {}

    /// Call it in every turn. The work is done in slices, from an alarm.
    void watch();
    /// Syncs the journal, and does all those slices now. For long work that keeps the event loop from turning.
    void catchUp();
    /// Pages out at once what the queue has too much of. `sync` must put the journal on disk.
    void shedNow(Queue& queue, const std::function<void()>& sync);

private:
    struct Task {
        std::shared_ptr<Queue> queue;
        Shedding pass;
    };

    void work();
    /// False if the slice has run out.
    bool goRound(Slice& slice);

    QueueServices& services_;
    const QueuesByName& queues_;
    std::deque<Task> tasks_;
    /// During a round of all queues, the name of the next one.
    std::optional<std::string> round_;
    std::size_t tasksOfRound_ = 0;
    /// The least memory that was in use since the last round. Another round is worth while only well above it.
    std::size_t lowWater_ = 0;
    Millis roundEndedAt_ = 0;
    SpillPace pace_{services_};
    Alarm working_{services_.env.clock.alarms, [this] { work(); }};
};

} // namespace orchard::core
