#include "core/queues/unit_of_work.hpp"

namespace orchard::core {
namespace {

/// A session that once had a huge transaction must not keep its memory.
void trim(std::vector<Staged>& staged) {
    constexpr std::size_t mostKept = 4096;
    if (staged.empty() && staged.capacity() > mostKept) {
        staged.shrink_to_fit();
    }
}

} // namespace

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

BatchNumber UnitOfWork::commit(BatchNumber outcome) {
    id_ = env_.newNumber();
    BatchNumber batch = nothingToSync;
    for (Taken& taken : taken_) {
        batch = std::max(batch, taken.queue->settle(std::move(taken.held)));
    }
    taken_.clear();
    for (auto& [queue, entry, observer] : staged_) {
        const Message& message = *entry.message;
        const bool isStored = queue->isStored(entry);
        const EntryKey key = queue->place(std::exchange(entry, {entry.message}));
        batch = std::max({batch, isStored ? queue->lastWrite() : nothingToSync,
                          observer ? observer->onPlaced(*queue, key, message) : nothingToSync});
    }
    // If any of the work is durable, none of it may be seen before it is synced.
    for (const Staged& staged : staged_) {
        staged.entry.message->batch = std::max({staged.entry.message->batch, batch, outcome});
    }
    staged_.clear();
    trim(staged_);
    return batch;
}

std::vector<Taken> UnitOfWork::abandon() {
    id_ = env_.newNumber();
    unstageTo(0);
    return std::exchange(taken_, {});
}

} // namespace orchard::core
