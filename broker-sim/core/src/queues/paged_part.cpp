#include "core/queues/paged_part.hpp"

#include "core/queues/long_jobs.hpp"

namespace orchard::core {
namespace {

/// As many pages as one turn's slice can work through.
constexpr std::size_t mostPagesRequested = TurnSteps::full / blockSize;
constexpr std::size_t mostArrivals = 32;

/// What a row cannot say stays in memory, and so does what would have to come back at once.
bool mayLeave(const Entry& entry, Millis now) {
    constexpr Millis soon = 1000;
    return !entry.suspect && entry.batchLimit == 0 && !entry.message->hasExpired(now) &&
           (!entry.isPostponed || entry.deliverAt > now + soon);
}

/// Reading a page for each message that expires would keep the disk busy for ever. So it is read when half of them have
/// expired, or when the first has waited a while. The more pages there are, the longer that is.
Millis timeToReadExpired(std::vector<Millis>& times, Millis now, std::size_t pages) {
    constexpr Millis patienceForEachPage = 20;
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    return std::min(*middle, std::max(std::ranges::min(times), now + static_cast<Millis>(pages) * patienceForEachPage));
}

} // namespace

/// The rows of one block, under the queue's own id and under its spare one.
struct PagedPart::Rows {
    std::vector<EntryRange> ranges;
    std::vector<StoredEntry> entries;
    std::string damage;
    /// The queue id under which it was found first.
    QueueId damaged = 0;

    void readFrom(Store& store) {
        for (const EntryRange& range : ranges) {
            StoredEntries read = store.readEntries(range, blockSize);
            const auto before = std::ssize(entries);
            std::ranges::move(read.entries, std::back_inserter(entries));
            std::ranges::inplace_merge(entries, entries.begin() + before, {}, &StoredEntry::sequence);
            if (damage.empty() && !read.damage.empty()) {
                damage = read.damage;
                damaged = range.queue;
            }
        }
    }
};

PagedPart::PagedPart(Queue& queue)
    : queue_(&queue), services_(queue.services()), index_(services_.env.memory, services_.fingerprintBytes),
      memory_(services_.env.memory, heapCost(sizeof(PagedPart))) {}

bool PagedPart::isRecorded(const Page& page) const {
    return page.persistent.any() && !queue_->settings().temporary;
}

void PagedPart::restore(Block block, Page page) {
    index_.insert(block, std::move(page));
}

void PagedPart::end() {
    if (spareId_ != 0) {
        services_.journal.erase(record::erasing, std::to_string(spareId_));
    }
}

bool PagedPart::spill(EntryKey key, Entry& entry) {
    // One that has been delivered may have changed since it was spilled.
    if (queue_->isStored(entry) || (entry.isSpilled && entry.backouts == 0)) {
        return true;
    }
    if (services_.store.isNearlyFull()) {
        return false;
    }
    writeSpilled(key, entry);
    return true;
}

void PagedPart::writeSpilled(EntryKey key, Entry& entry) {
    if (spareId_ == 0) {
        spareId_ = services_.objects.newQueueId();
        services_.journal.write(record::erasing, std::to_string(spareId_));
    }
    services_.messages.spill(*entry.message);
    services_.journal.add(entry.stored(spareId_, key));
    entry.isSpilled = true;
}

void PagedPart::eraseSpilled(EntryKey key) {
    services_.journal.add(change::EraseEntry{spareId_, sequenceOf(key)});
}

std::vector<Entries::iterator> PagedPart::entriesIn(Block block) const {
    std::vector<Entries::iterator> found;
    for (Entries* entries : {&queue_->backlog().entries(), &queue_->delayed()}) {
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            const EntryKey first = keyAt(rank, block * blockSize);
            for (auto each = entries->lower_bound(first); each != entries->end() && each->first < first + blockSize;
                 ++each) {
                found.push_back(each);
            }
        }
    }
    return found;
}

std::optional<Block> PagedPart::residentBlockBelow(Block block) const {
    std::optional<Block> highest;
    for (Entries* entries : {&queue_->backlog().entries(), &queue_->delayed()}) {
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            const auto beyond = entries->lower_bound(keyAt(rank, block * blockSize));
            if (beyond != entries->begin() && rankOf(std::prev(beyond)->first) == rank) {
                highest = std::max(blockOf(sequenceOf(std::prev(beyond)->first)), highest.value_or(0));
            }
        }
    }
    return highest;
}

bool PagedPart::hasJustArrived(Block block) const {
    constexpr Millis grace = 2000;
    return std::ranges::any_of(arrivals_, [&](const Arrival& each) {
        return each.block == block && each.at + grace > services_.env.now() &&
               each.mark + services_.env.memory.forPagesInUse() > services_.bytesPagedIn;
    });
}

bool PagedPart::shed(Shedding& pass, Slice& slice, SpillPace& pace) {
    std::size_t leaving = 0;
    for (auto each = leaving_.begin(); each != leaving_.end();) {
        if (!services_.journal.isSynced(each->second.batch)) {
            leaving += each++->second.count;
        } else if (slice.takeSteps(each->second.count / 4)) {
            pageOut(each->first);
            each = leaving_.erase(each);
        } else {
            return false;
        }
    }
    if (!pass.below) { // A deep queue keeps its tail until the block is full, so that the page is written once.
        pass.below = blockOf(queue_->lastSequence() + 1) + (pass.keep > blockSize ? 0 : 1);
    }
    for (std::optional<Block> block;
         queue_->residentCount() > pass.keep + leaving && (block = residentBlockBelow(*pass.below));
         pass.below = block) {
        if (leaving_.contains(*block) || reading_.contains(*block) || hasJustArrived(*block)) {
            continue;
        }
        const std::vector<Entries::iterator> entries = entriesIn(*block);
        if (!slice.takeSteps(1 + entries.size() / 8) || !prepareToLeave(*block, entries, slice, pace)) {
            return false;
        }
        leaving += leaving_.contains(*block) ? leaving_.at(*block).count : 0;
    }
    pass.below = 0;
    return leaving_.empty();
}

bool PagedPart::prepareToLeave(Block block, const std::vector<Entries::iterator>& entries, Slice& slice,
                               SpillPace& pace) {
    std::size_t count = 0;
    for (const Entries::iterator position : entries) {
        Entry& entry = position->second;
        bool isFree = mayLeave(entry, services_.env.now());
        if (isFree && !queue_->isStored(entry) && !entry.isSpilled) {
            const SpillPace::Verdict verdict = pace.judge(entry, slice);
            if (verdict == SpillPace::Verdict::Wait) {
                return false;
            }
            isFree = verdict == SpillPace::Verdict::Spill;
        }
        entry.isLeaving = isFree && spill(position->first, entry);
        count += entry.isLeaving ? 1 : 0;
    }
    if (count > 0) {
        leaving_[block] = {services_.journal.latest(), count};
    }
    return true;
}

void PagedPart::pageOut(Block block) {
    const Environment& env = services_.env;
    const std::vector<Entries::iterator> entries = entriesIn(block);
    if (reading_.contains(block) || hasJustArrived(block) ||
        std::ranges::none_of(entries, [](Entries::iterator each) { return bool{each->second.isLeaving}; })) {
        return;
    }
    Page page = index_.extract(block);
    if (page.paged.none()) {
        page.hasFingerprints = env.memory.hasRoomForHints(services_.fingerprintBytes);
    }
    page.hasOthers = queue_->mayHaveEntriesElsewhere() || queue_->lastSequence() < (block + 1) * blockSize - 1;
    std::vector<Millis> expiries;
    for (const Entries::iterator position : entries) {
        const Entry& entry = position->second;
        if (!entry.isLeaving) {
            page.hasOthers = true;
            continue;
        }
        page.add(position->first, entry);
        if (entry.message->expiresAt != 0) {
            expiries.push_back(entry.message->expiresAt);
        }
        queue_->pageOut(position);
    }
    page.hasOthers = page.hasOthers && !page.paged.all();
    page.sortFingerprints();
    if (!expiries.empty()) {
        const Millis time = timeToReadExpired(expiries, env.now(), index_.pages().size());
        page.nextExpiry = page.nextExpiry != 0 ? std::min(page.nextExpiry, time) : time;
    }
    if (isRecorded(page)) {
        services_.journal.write(record::page, Page::recordKey(queue_->id(), block), page.encode());
    }
    index_.insert(block, std::move(page));
}

PagedPart::Rows PagedPart::rowsFor(Block block) const {
    const Page& page = index_.pages().at(block);
    Rows rows;
    if (isRecorded(page)) {
        rows.ranges.push_back({queue_->id(), block * blockSize, (block + 1) * blockSize - 1});
    }
    if (!isRecorded(page) || page.persistent != page.paged) {
        rows.ranges.push_back({spareId_, block * blockSize, (block + 1) * blockSize - 1});
    }
    return rows;
}

void PagedPart::request(Block block) {
    const std::uint64_t number = services_.env.newNumber();
    if (!reading_.emplace(block, number).second) {
        return;
    }
    const auto rows = std::make_shared<Rows>(rowsFor(block));
    services_.messages.pageIns().request({[rows](Store& store) { rows->readFrom(store); },
                                          [rows, block, number, weak = weak_from_this()] {
                                              if (const auto self = weak.lock();
                                                  self && api::valueIn(self->reading_, block) == number) {
                                                  self->pageIn(block, *rows);
                                              }
                                          }});
}

void PagedPart::load(Block block) {
    Rows rows = rowsFor(block);
    rows.readFrom(services_.store);
    pageIn(block, rows);
}

void PagedPart::pageIn(Block block, Rows& rows) {
    const auto alive = shared_from_this();
    reading_.erase(block);
    const std::size_t before = services_.env.memory.taken();
    const Page page = index_.extract(block);
    // A start takes paged entries to be unseen, so none may be delivered while the record could come back.
    const BatchNumber batch =
        isRecorded(page) ? services_.journal.erase(record::page, Page::recordKey(queue_->id(), block)) : nothingToSync;
    std::size_t missing = page.paged.count();
    for (const StoredEntry& row : rows.entries) {
        if (const std::size_t slot = slotOf(row.sequence); page.paged[slot]) {
            Entry entry = Entry::of(row, services_.messages.recall(row, page.persistent[slot]));
            entry.isSpilled = row.queue == spareId_;
            entry.message->batch = std::max(entry.message->batch, batch);
            const EntryKey key = queue_->keyOf(row);
            const bool wasReady =
                (page.readyRanks >> rankOf(key) & 1) != 0 && (page.delayedRanks == 0 || row.deliverAt == 0);
            queue_->pageIn(key, std::move(entry), wasReady);
            --missing;
        }
    }
    if (arrivals_.size() == mostArrivals) {
        arrivals_.erase(arrivals_.begin());
    }
    services_.bytesPagedIn += services_.env.memory.taken() - std::min(services_.env.memory.taken(), before);
    arrivals_.push_back({block, services_.env.now(), services_.bytesPagedIn});
    queue_->endPageIn(page.bytes, missing);
    if (missing > 0) {
        // A start reads only the rows under the id of a queue that exists, and does not notice an absent one.
        const bool stopsStart = rows.damaged == queue_->id() && !queue_->isDeleted();
        services_.env.log(Severity::Error,
                          fmt::format("{} messages of queue {} cannot be read, and are left out{}: {}", missing,
                                      queue_->name(),
                                      stopsStart ? ". The next start will be refused until the folder is salvaged" : "",
                                      rows.damage.empty() ? "their entries are missing" : rows.damage));
    }
}

bool PagedPart::handleDue(Effort& effort) {
    const Millis now = services_.env.now();
    while (!index_.byDelivery().empty() && index_.byDelivery().begin()->first <= now) {
        if (!effort.take()) {
            return false;
        }
        const Block block = index_.byDelivery().begin()->second;
        Page page = index_.extract(block);
        page.readyRanks |= page.delayedRanks;
        page.nextDelivery = 0;
        for (std::size_t rank = 0; rank < rankCount; ++rank) {
            if ((page.delayedRanks >> rank & 1) != 0) {
                queue_->announce(keyAt(rank, block * blockSize) + page.firstFrom(0).value());
            }
        }
        index_.insert(block, std::move(page));
    }
    std::size_t requested = 0;
    for (const auto& [time, block] : index_.byExpiry()) {
        if (time > now || requested == mostPagesRequested) {
            break;
        }
        request(block);
        ++requested;
    }
    return requested == 0;
}

std::optional<Millis> PagedPart::nextTime() const {
    std::optional<Millis> next;
    for (const PageIndex::Times* times : {&index_.byDelivery(), &index_.byExpiry()}) {
        if (!times->empty()) {
            next = std::min(times->begin()->first, next.value_or(INT64_MAX));
        }
    }
    return next;
}

void PagedPart::requestOldest() {
    auto page = index_.pages().begin();
    for (std::size_t count = 0; count < mostPagesRequested && page != index_.pages().end(); ++count, ++page) {
        request(page->first);
    }
}

} // namespace orchard::core
