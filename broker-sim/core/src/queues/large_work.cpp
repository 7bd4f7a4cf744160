#include "core/queues/large_work.hpp"

namespace orchard::core {

void LargeWork::addPuts(std::vector<Staged> staged) {
    std::erase_if(staged, std::mem_fn(&Staged::isWithdrawn));
    stagedCount_ += staged.size();
    // One publication may have been staged for many queues.
    for (auto first = staged.begin(); first != staged.end();) {
        const auto last = first + std::min<std::ptrdiff_t>(partSize, staged.end() - first);
        Part& part = parts_.emplace_back();
        part.staged.assign(std::make_move_iterator(first), std::make_move_iterator(last));
        WorkPart stored;
        for (const auto& [queue, entry, observer] : part.staged) {
            Share& share = shares_[queue.get()];
            const std::int64_t number = ++share.puts;
            ++share.left;
            if (number == 1) {
                share.queue = queue;
                toFill_.push_back(&share);
            }
            if (queue->isStored(entry)) {
                services_.messages.store(*entry.message);
                stored.puts.push_back(entry.stored(queue->id(), queue->keyFor(entry.priority, number)));
            }
        }
        store(part, stored);
        first = last;
    }
}

void LargeWork::addGets(std::vector<Taken> taken) {
    takenCount_ += taken.size();
    Part& part = parts_.emplace_back();
    std::ranges::move(taken, std::back_inserter(part.taken));
    WorkPart stored;
    for (const Taken& each : part.taken) {
        ++shares_[each.queue.get()].left;
        blame_.add(each);
        if (each.queue->isStored(each.held.mapped())) {
            stored.gets.push_back({each.queue->id(), sequenceOf(each.held.key())});
        }
    }
    store(part, stored);
}

void LargeWork::store(Part& part, const WorkPart& stored) {
    constexpr std::size_t overheadOfDeque = 8;
    memory_.resize(takenCount_ * sizeof(Taken) + (takenCount_ + stagedCount_) * overheadOfDeque +
                   shares_.size() * (treeNodeCost<Shares::value_type> + sizeof(void*)));
    if (!stored.puts.empty() || !stored.gets.empty()) {
        isStored_ = true;
        part.key = fmt::format("{} {}", id_, parts_.size());
        services_.journal.write(record::partOfWork, part.key, stored.encode());
    }
}

void LargeWork::forEachPut(const std::function<void(Staged&)>& visit) {
    for (Part& part : parts_) {
        std::ranges::for_each(part.staged, visit);
    }
}

void LargeWork::forEachGet(const std::function<void(const Taken&)>& visit) const {
    for (const Part& part : parts_) {
        std::ranges::for_each(part.taken, visit);
    }
}

void LargeWork::reviseParts() {
    std::map<Queue*, std::int64_t> numbers;
    for (const Part& part : parts_) {
        const bool hasChanged = !part.key.empty() && std::ranges::any_of(part.staged, &Staged::isWithdrawn);
        WorkPart stored;
        for (const Staged& put : part.staged) {
            const std::int64_t number = ++numbers[put.queue.get()];
            if (hasChanged && !put.isWithdrawn() && put.queue->isStored(put.entry)) {
                stored.puts.push_back(put.entry.stored(put.queue->id(), put.queue->keyFor(put.entry.priority, number)));
            }
        }
        if (hasChanged) {
            services_.journal.write(record::partOfWork, part.key, stored.encode());
        }
    }
}

BatchNumber LargeWork::commit(BatchNumber outcome) {
    isCommitted_ = true;
    if (hasWithdrawals_) {
        reviseParts();
    }
    std::string ranges;
    wire::Writer writer(ranges, wire::ByteOrder::Little);
    ranges.reserve(2 * sizeof(std::int64_t) * toFill_.size());
    const std::vector<Share*> toFill = std::exchange(toFill_, {});
    for (std::size_t index = 0; index < toFill.size(); ++index) {
        // This cannot go in slices, and would otherwise spend nearly all its time waiting for memory.
        if (constexpr std::size_t ahead = 8; index + 2 * ahead < toFill.size()) {
            __builtin_prefetch(toFill[index + 2 * ahead]);
            __builtin_prefetch(&toFill[index + 2 * ahead]->filling);
            toFill[index + ahead]->queue->prefetch();
        }
        Share* share = toFill[index];
        share->nextSequence = share->queue->lastSequence() + 1;
        writer.int64(share->queue->id());
        writer.int64(share->nextSequence);
        share->filling.emplace(std::move(share->queue), share->nextSequence, share->puts);
    }
    const BatchNumber batch =
        isStored_ ? services_.journal.write(record::committing, std::to_string(id_), std::move(ranges)) : nothingToSync;
    commitBatch_ = std::max(batch, outcome);
    services_.finishing.insert(shared_from_this());
    step();
    return batch;
}

void LargeWork::rollBack(Verdict verdict) {
    blame_.decide(verdict);
    for (auto& [queue, share] : shares_) {
        if (share.left > share.puts) { // Later messages must not overtake those that are still to come back.
            share.filling.emplace(queue->shared_from_this(), 0, 0);
        }
    }
    services_.finishing.insert(shared_from_this());
    stepping_.set(services_.env.now());
}

void LargeWork::step() {
    Journal& journal = services_.journal;
    // Each part waits for the one before to be on disk, so that no commit grows long.
    if (journal.isSynced(lastStep_)) {
        Part& part = parts_.front();
        const std::size_t before = journal.unsyncedBytes();
        isCommitted_ ? commitPart(part) : rollBackPart(part);
        if (!part.key.empty()) {
            journal.erase(record::partOfWork, part.key);
        }
        parts_.pop_front();
        lastStep_ = journal.unsyncedBytes() > before ? journal.latest() : nothingToSync;
    }
    if (!parts_.empty()) {
        stepping_.set(services_.env.now() + 1);
        return;
    }
    if (isCommitted_ && isStored_) {
        journal.erase(record::committing, std::to_string(id_));
    }
    services_.finishing.erase(shared_from_this());
}

void LargeWork::noteDone(Shares::iterator share) {
    if (--share->second.left == 0) {
        shares_.erase(share);
    }
}

void LargeWork::commitPart(Part& part) {
    for (Taken& taken : part.taken) {
        taken.queue->settle(std::move(taken.held));
        noteDone(shares_.find(taken.queue.get()));
    }
    for (auto& [queue, entry, observer] : part.staged) {
        const auto share = shares_.find(queue.get());
        const std::int64_t sequence = share->second.nextSequence++;
        if (const MessageRef message = entry.message) {
            message->batch = std::max(message->batch, commitBatch_);
            const EntryKey key = queue->place(std::move(entry), sequence);
            if (observer) {
                observer->onPlaced(*queue, key, *message);
            }
        }
        noteDone(share);
    }
}

void LargeWork::rollBackPart(Part& part) {
    for (const Staged& staged : part.staged) {
        if (!staged.isWithdrawn()) {
            staged.queue->unreserve(staged.entry);
        }
        noteDone(shares_.find(staged.queue.get()));
    }
    for (Taken& taken : part.taken) {
        const auto share = shares_.find(taken.queue.get());
        blame_.giveBack(taken);
        noteDone(share);
    }
}

LargeWork::Commits LargeWork::recover(Journal& journal, Store& store) {
    Commits committed;
    for (const Record& commit : journal.takeRecovered(record::committing)) {
        std::map<QueueId, std::int64_t>& firsts = committed[commit.key];
        for (wire::Reader reader(commit.value, wire::ByteOrder::Little); !reader.rest().empty();) {
            const QueueId queue = reader.int64();
            firsts[queue] = reader.int64();
        }
    }
    Batch batch;
    for (const Record& stored : journal.takeRecovered(record::partOfWork)) {
        if (const auto* firsts = api::findIn(committed, stored.key.substr(0, stored.key.find(' ')))) {
            WorkPart part = WorkPart::decode(stored.value);
            for (StoredEntry& put : part.puts) {
                put.sequence += firsts->at(put.queue) - 1;
                batch.emplace_back(std::move(put));
            }
            batch.insert(batch.end(), part.gets.begin(), part.gets.end());
        }
        batch.emplace_back(change::EraseRecord{stored.kind, stored.key});
        if (batch.size() >= 8 * partSize) {
            store.commit(std::exchange(batch, {}));
        }
    }
    if (!batch.empty()) {
        store.commit(batch);
    }
    return committed;
}

} // namespace orchard::core
