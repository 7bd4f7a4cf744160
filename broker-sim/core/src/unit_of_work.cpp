#include "core/unit_of_work.hpp"

#include "core/queue_manager.hpp"

#include <limits>

namespace orchard::core {
namespace {

void countUp(std::uint16_t& count) {
    if (count < std::numeric_limits<std::uint16_t>::max()) {
        ++count;
    }
}

Millis restAfter(const BackOff& backOff, int failures) {
    constexpr Millis longest = Millis{1} << 40;
    const Millis first = std::min(backOff.first, longest);
    return std::min(first << std::min(failures - 1, 20), std::clamp(backOff.most, first, longest));
}

/// A session that once had a huge transaction must not keep its memory.
void trim(std::vector<Staged>& staged) {
    constexpr std::size_t mostKept = 4096;
    if (staged.empty() && staged.capacity() > mostKept) {
        staged.shrink_to_fit();
    }
}

void dropOldestIfOverfull(Context& context, Queue& queue, Subscription& subscription) {
    const QueueStatus& status = queue.status();
    std::size_t most = queue.settings().maxDepth;
    if (!context.memory.hasRoomBehind(status.depth - status.uncommittedPuts)) {
        most = std::min(most, status.depth - status.uncommittedPuts - 1);
    }
    while (status.depth - status.uncommittedPuts > most && !queue.backlog().empty()) {
        queue.remove(queue.backlog().oldest());
        ++context.counters.droppedCopies;
        // At 1, 2, 4 and so on, so that a subscription that stays full does not flood the log.
        if (std::has_single_bit(++subscription.status.dropped)) {
            context.log(Severity::Warning,
                        "subscription " + subscription.label() + " is full at " +
                            (most == queue.settings().maxDepth ? "MAXDEPTH(" + std::to_string(most) + ")"
                                                               : "the memory budget") +
                            "; oldest messages dropped so far: " + std::to_string(subscription.status.dropped));
        }
    }
}

} // namespace

void giveBack(QueueManager& manager, Taken taken, Return how) {
    Entry& entry = taken.held.mapped();
    Queue& queue = *taken.queue;
    if (how != Return::Unseen) {
        countUp(entry.backouts);
        ++queue.status().backouts;
        ++manager.context().counters.backouts;
    }
    entry.suspect = entry.suspect || how == Return::Suspect;
    if (how == Return::Failed) {
        countUp(entry.failures);
        const std::int64_t threshold = queue.settings().backoutThreshold;
        if (threshold > 0 && entry.failures >= threshold && !queue.isDeleted() &&
            manager.router().setAside(queue, entry)) {
            queue.settle(std::move(taken.held));
            return;
        }
        if (taken.backOff.first > 0) {
            entry.deliverAt = manager.context().now + restAfter(taken.backOff, entry.failures);
        }
    }
    queue.giveBack(std::move(taken.held), how != Return::Unseen);
}

void UnitOfWork::stage(Staged staged) {
    staged.queue->reserve(staged.entry);
    staged_.push_back(std::move(staged));
}

void UnitOfWork::unstageTo(std::size_t count) {
    for (; staged_.size() > count; staged_.pop_back()) {
        staged_.back().queue->unreserve(staged_.back().entry);
    }
    trim(staged_);
}

void UnitOfWork::commit(bool isRecorded) {
    Context& context = manager_.context();
    const std::uint64_t changesBefore = context.journal.changeCount();
    for (Taken& taken : taken_) {
        taken.queue->settle(std::move(taken.held));
    }
    taken_.clear();
    for (Staged& staged : staged_) {
        const MessageRef message = staged.entry.message;
        const EntryKey key = staged.queue->place(std::move(staged.entry));
        staged.entry.message = message;
        if (staged.retainedTopic) {
            manager_.router().noteRetained(*staged.retainedTopic, key);
        } else if (Subscription* subscription = staged.subscription.get()) {
            ++subscription->status.messages;
            context.counters.copies.add(message->persistent, message->size);
            subscription->status.lastMessageAt = context.now;
            if (subscription->settings().dropsOldest && !subscription->remote) {
                dropOldestIfOverfull(context, *staged.queue, *subscription);
            }
        }
    }
    if (isRecorded && !staged_.empty()) {
        context.journal.expectChange();
    }
    // If any of the work is durable, none of it may be seen before it is synced.
    if (isRecorded || context.journal.changeCount() != changesBefore) {
        for (const Staged& staged : staged_) {
            staged.entry.message->batch = context.journal.latest();
        }
    }
    staged_.clear();
    trim(staged_);
}

void UnitOfWork::rollBack(Return earlier, Return latest) {
    unstageTo(0);
    for (Taken& taken : taken_) {
        const Return how = &taken == &taken_.back() ? latest : earlier;
        giveBack(manager_, std::move(taken), how);
    }
    taken_.clear();
}

} // namespace orchard::core
