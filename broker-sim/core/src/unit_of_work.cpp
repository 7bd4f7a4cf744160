#include "core/unit_of_work.hpp"

#include "backout.hpp"
#include "core/queue_manager.hpp"

namespace orchard::core {
namespace {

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
    while (status.depth - status.uncommittedPuts > most) {
        const std::optional<Queue::Position> oldest = queue.oldestUnheld();
        if (!oldest) {
            return;
        }
        queue.discard(*oldest, Removal::Dropped);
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

void UnitOfWork::stage(Staged staged) {
    staged.queue->reserve(staged.entry);
    staged_.push_back(std::move(staged));
}

void UnitOfWork::signRetained(const std::string& sender) {
    for (Staged& staged : staged_) {
        if (staged.retainedTopic) {
            // The stamp counts in the memory that is reserved.
            staged.queue->unreserve(staged.entry);
            staged.entry.editStamp().sender = sender;
            staged.queue->reserve(staged.entry);
        }
    }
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
    ++round_;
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
            subscription->status.lastMessageAt = context.wallNow();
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
    ++round_;
    unstageTo(0);
    giveBackAll(manager_, std::exchange(taken_, {}), earlier, latest);
}

void UnitOfWork::fail() {
    ++round_;
    unstageTo(0);
    giveBackFailed(manager_, std::exchange(taken_, {}));
}

} // namespace orchard::core
