#include "core/queues/browse_marks.hpp"

#include "core/queues/queue.hpp"

namespace orchard::core {

BrowseMarks::BrowseMarks(Queue& queue)
    : queue_(queue), memory_(queue.services().env.memory),
      lapsing_(queue.services().env.clock.alarms, [this] { removeLapsed(); }) {}

void BrowseMarks::add(EntryKey key, ConsumerId owner) {
    const QueueServices& services = queue_.services();
    const Millis interval = owner == cooperating ? services.objects.queueManager().number(Attr::MARKINT, -1) : -1;
    const Millis lapsesAt = interval >= 0 ? services.env.now() + std::max<Millis>(interval, 1) : 0;
    if (marks_.try_emplace({key, owner}, lapsesAt).second && lapsesAt != 0) {
        byLapse_.emplace(lapsesAt, key);
        lapsing_.setNoLaterThan(lapsesAt);
    }
    countMemory();
}

BrowseMarks::Marks::iterator BrowseMarks::erase(Marks::iterator mark) {
    byLapse_.erase({mark->second, mark->first.first});
    mark = marks_.erase(mark);
    countMemory();
    return mark;
}

void BrowseMarks::remove(EntryKey key, ConsumerId owner) {
    if (const auto mark = marks_.find({key, owner}); mark != marks_.end()) {
        erase(mark);
        queue_.announce(key);
    }
}

void BrowseMarks::removeAllOf(ConsumerId owner) {
    for (auto mark = marks_.begin(); mark != marks_.end();) {
        const auto [key, markedBy] = mark++->first;
        if (markedBy == owner) {
            remove(key, owner);
        }
    }
}

void BrowseMarks::forget(EntryKey key) {
    for (auto mark = marks_.lower_bound({key, cooperating}); mark != marks_.end() && mark->first.first == key;) {
        mark = erase(mark);
    }
}

void BrowseMarks::clear() {
    marks_.clear();
    byLapse_.clear();
    countMemory();
}

void BrowseMarks::removeLapsed() {
    const Millis now = queue_.services().env.now();
    Slice slice(queue_.services().turnSteps, now);
    while (!byLapse_.empty() && byLapse_.begin()->first <= now && slice.take(0)) {
        remove(byLapse_.begin()->second, cooperating);
    }
    if (!byLapse_.empty()) {
        lapsing_.set(std::max(byLapse_.begin()->first, now + 1));
    }
}

void BrowseMarks::countMemory() {
    memory_.resize(marks_.size() * treeNodeCost<Marks::value_type> +
                   byLapse_.size() * treeNodeCost<std::pair<Millis, EntryKey>>);
}

} // namespace orchard::core
