#include "core/queues/leftovers.hpp"

namespace orchard::core {
namespace {

constexpr std::size_t leftoversPerStep = 2048;

} // namespace

LongJob::State Leftovers::goOn(Effort&) {
    if (isReading_ || services_.env.now() < restsUntil_) {
        return State::Stalled;
    }
    const auto read = std::exchange(read_, {});
    if (const auto* entries = std::get_if<StoredEntries>(&read)) {
        erase(*entries);
    } else if (const auto* loose = std::get_if<LooseBodies>(&read)) {
        release(*loose);
    } else if (queues_.empty() && sweptUpTo_ >= lastBody_) {
        return State::Ended;
    } else {
        requestNext();
    }
    return State::Going;
}

void Leftovers::requestNext() {
    const auto read = std::make_shared<decltype(read_)>();
    StoreRead request{.done = [this, read] {
        read_ = std::move(*read);
        isReading_ = false;
    }};
    if (queues_.empty()) {
        request.read = [read, after = sweptUpTo_](Store& store) {
            *read = store.readLooseBodies(after, leftoversPerStep);
        };
    } else {
        request.read = [read, range = EntryRange{queues_.back(), nextSequence_}](Store& store) {
            *read = store.readEntries(range, leftoversPerStep);
        };
    }
    isReading_ = true;
    services_.messages.pageIns().request(std::move(request));
}

void Leftovers::erase(const StoredEntries& read) {
    for (const StoredEntry& entry : read.entries) {
        services_.journal.add(change::EraseEntry{entry.queue, entry.sequence});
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
}

void Leftovers::release(const LooseBodies& loose) {
    // Looking through a long backlog is in no hurry, and leaves the disk to others.
    constexpr Millis rest = 10;
    for (const BodyId id : loose.ids) {
        if (id <= lastBody_) {
            services_.messages.releaseUnlessInUse(id);
        }
    }
    sweptUpTo_ = loose.reached != 0 ? loose.reached : lastBody_;
    restsUntil_ = services_.env.now() + (loose.ids.empty() ? rest : 0);
}

} // namespace orchard::core
