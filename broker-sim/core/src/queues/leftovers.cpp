#include "core/queues/leftovers.hpp"

namespace orchard::core {
namespace {

constexpr std::size_t leftoversPerStep = 2048;

} // namespace

void Leftovers::begin(std::vector<QueueId> queues, BodyId lastBody) {
    queues_ = std::move(queues);
    lastBody_ = lastBody;
    stepping_.set(services_.env.now());
}

void Leftovers::step() {
    PageIns& reads = services_.messages.pageIns();
    if (!services_.journal.isSynced(lastStep_)) {
        stepping_.set(services_.env.now() + 1);
    } else if (!queues_.empty()) {
        const auto read = std::make_shared<StoredEntries>();
        reads.request({[read, range = EntryRange{queues_.back(), nextSequence_}](Store& store) {
                           *read = store.readEntries(range, leftoversPerStep);
                       },
                       [this, read] { erase(*read); }});
    } else if (sweptUpTo_ < lastBody_) {
        const auto loose = std::make_shared<LooseBodies>();
        reads.request(
            {[loose, after = sweptUpTo_](Store& store) { *loose = store.readLooseBodies(after, leftoversPerStep); },
             [this, loose] { release(*loose); }});
    }
}

void Leftovers::erase(const StoredEntries& read) {
    for (const StoredEntry& entry : read.entries) {
        lastStep_ = services_.journal.add(change::EraseEntry{entry.queue, entry.sequence});
        services_.messages.releaseUnlessInUse(entry.body);
        nextSequence_ = entry.sequence + 1;
    }
    if (read.entries.empty()) {
        // Salvage must go on knowing that what cannot be read here was dropped on purpose.
        if (read.damage.empty()) {
            services_.journal.erase(record::erasing, std::to_string(queues_.back()));
        }
        queues_.pop_back();
        nextSequence_ = 0;
    }
    stepping_.set(services_.env.now());
}

void Leftovers::release(const LooseBodies& loose) {
    // Looking through a long backlog is in no hurry, and leaves the disk to others.
    constexpr Millis rest = 10;
    for (const BodyId id : loose.ids) {
        if (id <= lastBody_) {
            services_.messages.releaseUnlessInUse(id);
            lastStep_ = services_.journal.latest();
        }
    }
    sweptUpTo_ = loose.reached != 0 ? loose.reached : lastBody_;
    stepping_.set(services_.env.now() + (loose.ids.empty() ? rest : 0));
}

} // namespace orchard::core
