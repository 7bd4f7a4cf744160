#include "core/queues/unit_of_work.hpp"

#include "core/queues/large_work.hpp"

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
    // Later bodies go to disk as they come, so that the commit's batch is not long.
    constexpr std::size_t mostBytesAtCommit = 1 << 20;
    staged.queue->reserve(staged.entry);
    stagedBytes_ += staged.entry.message->size;
    if (stagedBytes_ > mostBytesAtCommit && staged.queue->isStored(staged.entry)) {
        staged.queue->services().messages.spill(*staged.entry.message);
    }
    staged_.push_back(std::move(staged));
}

std::size_t UnitOfWork::stagedCount() const {
    return staged_.size() + (large_ ? large_->stagedCount() : 0);
}

std::size_t UnitOfWork::takenCount() const {
    return taken_.size() + (large_ ? large_->takenCount() : 0) + singleCount();
}

SingleGets& UnitOfWork::singles() {
    if (!singles_) {
        singles_ = std::make_unique<SingleGets>(env_);
    }
    return *singles_;
}

BatchNumber acknowledge(Queue& queue, Queue::Held held) {
    if (!held.mapped().asksFor(wire::report::delivery)) {
        return queue.settle(std::move(held));
    }
    UnitOfWork work(queue.services().env);
    work.add({queue.shared_from_this(), std::move(held), {}});
    return work.commit();
}

void UnitOfWork::forEachPut(const std::function<void(Staged&)>& visit) {
    const auto unlessWithdrawn = [&visit](Staged& put) {
        if (!put.isWithdrawn()) {
            visit(put);
        }
    };
    if (large_) {
        large_->forEachPut(unlessWithdrawn);
    }
    std::ranges::for_each(staged_, unlessWithdrawn);
}

void UnitOfWork::forEachGet(const std::function<void(const Taken&)>& visit) const {
    if (large_) {
        large_->forEachGet(visit);
    }
    std::ranges::for_each(taken_, visit);
}

void UnitOfWork::withdraw(Staged& put) {
    const std::shared_ptr<Queue> queue = put.queue;
    const Entry entry = std::exchange(put.entry, {});
    queue->unreserve(entry);
    if (large_) {
        large_->noteWithdrawal();
    }
    reportDelivery(*queue, entry);
}

void UnitOfWork::swap(UnitOfWork& other) {
    std::swap(id_, other.id_);
    staged_.swap(other.staged_);
    taken_.swap(other.taken_);
    std::swap(stagedBytes_, other.stagedBytes_);
    large_.swap(other.large_);
}

void UnitOfWork::unstageTo(std::size_t count) {
    for (; !staged_.empty() && stagedCount() > count; staged_.pop_back()) {
        if (!staged_.back().isWithdrawn()) {
            staged_.back().queue->unreserve(staged_.back().entry);
        }
    }
    trim(staged_);
}

LargeWork& UnitOfWork::large(QueueServices& services) {
    if (!large_) {
        large_ = std::make_shared<LargeWork>(services, id_);
    }
    return *large_;
}

void UnitOfWork::keepStaged() {
    if (staged_.size() >= LargeWork::partSize && size_ == Size::Any) {
        large(staged_.front().queue->services()).addPuts(std::exchange(staged_, {}));
    }
}

void UnitOfWork::takeStaged(UnitOfWork& other) {
    std::ranges::move(other.staged_, std::back_inserter(staged_));
    other.staged_.clear();
    keepStaged();
}

void UnitOfWork::reportDelivery(Queue& queue, const Entry& entry) {
    if (entry.asksFor(wire::report::delivery)) {
        queue.services().reporter->stage(*this, wire::report::delivery, entry);
        keepStaged();
    }
}

void UnitOfWork::add(Taken taken) {
    reportDelivery(*taken.queue, taken.held.mapped());
    addWithoutReport(std::move(taken));
}

void UnitOfWork::addWithoutReport(Taken taken) {
    if (taken_.size() >= LargeWork::partSize && size_ == Size::Any) {
        large(taken.queue->services()).addGets(std::exchange(taken_, {}));
    }
    taken_.push_back(std::move(taken));
}

std::shared_ptr<LargeWork> UnitOfWork::endLarge() {
    large_->addPuts(std::exchange(staged_, {}));
    large_->addGets(std::exchange(taken_, {}));
    finishing_ = large_;
    return std::move(large_);
}

BatchNumber UnitOfWork::commit(BatchNumber outcome) {
    if (singleCount() > 0) {
        std::ranges::for_each(singles_->extractAll(), [this](Taken& taken) { add(std::move(taken)); });
    }
    id_ = env_.newNumber();
    stagedBytes_ = 0;
    std::erase_if(staged_, std::mem_fn(&Staged::isWithdrawn));
    if (large_) {
        return endLarge()->commit(outcome);
    }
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

BatchNumber UnitOfWork::rollBack(Verdict verdict) {
    if (singleCount() > 1) { // They were worked on side by side, so the latest is no more to blame than the others.
        verdict.latest = verdict.earlier;
    }
    if (singleCount() > 0) {
        std::ranges::for_each(singles_->extractAll(), [this](Taken& taken) { addWithoutReport(std::move(taken)); });
    }
    id_ = env_.newNumber();
    stagedBytes_ = 0;
    unstageTo(0);
    if (large_) {
        endLarge()->rollBack(verdict);
        return nothingToSync;
    }
    std::vector<Taken> taken = std::exchange(taken_, {});
    Blame blame;
    for (const Taken& each : taken) {
        blame.add(each);
    }
    blame.decide(verdict);
    BatchNumber batch = nothingToSync;
    for (Taken& each : taken) {
        batch = std::max(batch, blame.giveBack(each));
    }
    return batch;
}

} // namespace orchard::core
