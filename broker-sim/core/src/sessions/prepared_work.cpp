#include "core/sessions/prepared_work.hpp"

#include "core/queues/large_work.hpp"

namespace orchard::core {
namespace {

/// The keys of a branch sort in the order of its parts.
std::string keyOfPart(std::string_view xid, std::size_t number) {
    return fmt::format("{} {:08}", xid, number);
}

void holdAgain(UnitOfWork& work, const std::shared_ptr<Queue>& queue, std::int64_t sequence) {
    for (std::size_t rank = 0; rank < rankCount; ++rank) {
        const std::optional<Queue::Position> found = queue->finder().findVisible(keyAt(rank, sequence));
        if (found && !(*found)->second.isResting()) {
            queue->prepareDelivery(*found);
            // The start has flagged it as delivered, and a rollback counts that delivery.
            (*found)->second.backouts -= (*found)->second.backouts == 1 && (*found)->second.failures == 0 ? 1 : 0;
            const ConsumerId consumer = work.id() | 1;
            return work.addWithoutReport({queue, queue->hold(*found, consumer), {}, consumer});
        }
    }
}

} // namespace

std::size_t PreparedWork::write(const std::string& xid, std::list<UnitOfWork>& work) {
    std::size_t parts = 0;
    WorkPart part;
    const auto writeIf = [&](std::size_t least) {
        if (part.puts.size() + part.gets.size() >= least) {
            services_.journal.write(record::prepared, keyOfPart(xid, parts++), std::exchange(part, {}).encode());
        }
    };
    for (UnitOfWork& each : work) {
        each.forEachPut([&](const Staged& put) {
            if (put.queue->isStored(put.entry)) {
                services_.messages.spill(*put.entry.message);
                part.puts.push_back(put.entry.stored(put.queue->id(), put.queue->keyFor(put.entry.priority, 0)));
                writeIf(LargeWork::partSize);
            }
        });
        each.forEachGet([&](const Taken& get) {
            if (get.queue->isStored(get.held.mapped())) {
                part.gets.push_back({get.queue->id(), sequenceOf(get.held.key())});
                writeIf(LargeWork::partSize);
            }
        });
    }
    writeIf(1);
    return parts;
}

BatchNumber PreparedWork::erase(const std::string& xid, std::size_t parts) {
    BatchNumber batch = nothingToSync;
    for (std::size_t number = 0; number < parts; ++number) {
        batch = services_.journal.erase(record::prepared, keyOfPart(xid, number));
    }
    return batch;
}

void PreparedWork::restore(const std::function<UnitOfWork*(std::string_view xid)>& workOf) {
    const std::vector<Record> records = services_.journal.takeRecovered(record::prepared);
    std::map<QueueId, std::shared_ptr<Queue>> queues;
    for (const Definition* each :
         records.empty() ? std::vector<const Definition*>() : services_.objects.list(ObjectKind::LocalQueue)) {
        queues.emplace(each->state.queueId, queues_.find(each->name));
    }
    // A subscription's queue may have gone with it, and then no new queue may get its id.
    const auto queueOf = [&](QueueId id) {
        services_.objects.keepQueueIdsAbove(id);
        return api::valueIn(queues, id);
    };
    for (const Record& stored : records) {
        UnitOfWork* work = workOf(std::string_view(stored.key).substr(0, stored.key.find(' ')));
        if (work == nullptr) {
            services_.journal.erase(record::prepared, stored.key);
            continue;
        }
        const WorkPart part = WorkPart::decode(stored.value);
        for (const StoredEntry& put : part.puts) {
            if (const std::shared_ptr<Queue> queue = queueOf(put.queue)) {
                restore(*work, queue, put);
            }
        }
        for (const change::EraseEntry& get : part.gets) {
            if (const std::shared_ptr<Queue> queue = queueOf(get.queue)) {
                holdAgain(*work, queue, get.sequence);
            }
        }
    }
}

void PreparedWork::restore(UnitOfWork& work, const std::shared_ptr<Queue>& queue, const StoredEntry& put) {
    Staged staged{queue, Entry::of(put, services_.messages.recall(put, true))};
    if (queue->name() == retainedQueueName) {
        staged.observer =
            retained_.replacementFor(std::string(services_.messages.content(*staged.entry.message).topic()));
    }
    work.stage(std::move(staged));
    work.keepStaged();
}

} // namespace orchard::core
