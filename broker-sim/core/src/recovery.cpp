#include "recovery.hpp"

#include "core/queues/leftovers.hpp"

namespace orchard::core {
namespace {

/// What the records say of the messages of one queue id.
struct Recorded {
    std::map<Block, Page> pages;
    std::int64_t watermark = 0;
    bool hasEntries = false;
};

/// The sequence numbers that may have entries beside those of the pages.
std::vector<EntryRange> unpagedRanges(QueueId queue, const std::map<Block, Page>& pages) {
    std::vector<EntryRange> ranges;
    std::int64_t next = 0;
    for (const auto& [block, page] : pages) {
        std::int64_t known = page.hasOthers ? 0 : blockSize;
        while (known < blockSize && (page.paged[static_cast<std::size_t>(known)] || block + known == 0)) {
            ++known;
        }
        if (next < block * blockSize) {
            ranges.push_back({queue, next, block * blockSize - 1});
        }
        next = block * blockSize + known;
    }
    ranges.push_back({queue, next});
    return ranges;
}

constexpr std::size_t mostUnsynced = 4 << 20;

void syncNow(Store& store, Journal& journal) {
    if (journal.hasChanges()) {
        store.commit(journal.take());
        journal.markSynced();
    }
}

void restoreMessages(Store& store, Pager& pager, const std::shared_ptr<Queue>& queue, Recorded recorded) {
    constexpr std::size_t entriesPerRead = 4096;
    Journal& journal = queue->services().journal;
    const auto sync = [&] { syncNow(store, journal); };
    const Filling unfinished(queue, 0, 0);
    const std::vector<EntryRange> ranges = unpagedRanges(queue->id(), recorded.pages);
    for (auto page = recorded.pages.begin(); page != recorded.pages.end(); page = recorded.pages.erase(page)) {
        queue->restore(page->first, std::move(page->second));
    }
    for (EntryRange range : ranges) {
        for (bool hasMore = true; hasMore;) {
            const StoredEntries read = store.readEntries(range, entriesPerRead);
            if (!read.damage.empty()) {
                throw StoreError(read.damage);
            }
            for (const StoredEntry& entry : read.entries) {
                queue->restore(entry, entry.sequence <= recorded.watermark);
                range.first = entry.sequence + 1;
            }
            hasMore = read.entries.size() == entriesPerRead;
            pager.shedNow(*queue, sync);
            if (journal.unsyncedBytes() > mostUnsynced) {
                sync();
            }
        }
    }
}

} // namespace

LargeWork::Commits recoverQueues(Store& store, Objects& objects, Queues& queues) {
    QueueServices& services = queues.services();
    Journal& journal = services.journal;
    std::map<QueueId, Recorded> recorded;
    store.recover([&](Record stored) {
        if (stored.kind == record::page.name) {
            recorded[std::stoll(stored.key)].pages.emplace(std::stoll(stored.key.substr(stored.key.find(' '))),
                                                           Page::decode(stored.value));
        } else if (!record::staysOnDisk(stored.kind)) {
            journal.keepRecovered(std::move(stored));
        }
    });
    LargeWork::Commits commits = LargeWork::recover(journal, store);
    for (const Record& saved : journal.takeRecovered(record::clock)) {
        services.env.clock.restore(saved.value, store.sharedTime());
    }
    const std::vector<Record> watermarks = journal.takeRecovered(record::watermark);
    for (const Record& watermark : watermarks) {
        recorded[std::stoll(watermark.key)].watermark = std::stoll(watermark.value);
    }
    for (const QueueId id : store.queuesWithEntries()) {
        recorded[id].hasEntries = true;
    }
    for (const Record& unfinished : journal.takeRecovered(record::erasing)) {
        recorded[std::stoll(unfinished.key)].hasEntries = true;
    }
    const BodyId lastBody = store.lastBody();
    services.messages.continueAfter(lastBody);
    objects.keepQueueIdsAbove(recorded.empty() ? 0 : recorded.rbegin()->first);
    objects.restore();

    for (const Definition* definition : objects.list(ObjectKind::LocalQueue)) {
        if (auto own = recorded.extract(definition->state.queueId)) {
            restoreMessages(store, queues.pager(), queues.find(definition->name), std::move(own.mapped()));
        }
    }
    // Only now that every entry that may have been seen is flagged.
    for (const Record& watermark : watermarks) {
        journal.erase(record::watermark, watermark.key);
    }
    // The ids that are left were those of deleted or cleared queues, or of spilled entries.
    std::vector<QueueId> gone;
    for (const auto& [id, left] : recorded) {
        for (const auto& [block, page] : left.pages) {
            journal.erase(record::page, Page::recordKey(id, block));
        }
        if (left.hasEntries) {
            gone.push_back(id);
        }
    }
    services.upkeep->add(std::make_unique<Leftovers>(services, std::move(gone), lastBody));
    return commits;
}

void endCommits(const LargeWork::Commits& commits, QueueServices& services, const Subscriptions& subscriptions) {
    if (commits.empty()) {
        return;
    }
    for (const auto& [id, subscription] : subscriptions.all()) {
        Queue* queue = subscription->settings().dropsOldest ? subscriptions.destinationOf(*subscription) : nullptr;
        if (queue == nullptr || subscription->remote ||
            std::ranges::none_of(commits, [queue](const auto& each) { return each.second.contains(queue->id()); })) {
            continue;
        }
        while (subscription->dropIfOverfull(*queue)) {
            if (services.journal.unsyncedBytes() > mostUnsynced) {
                syncNow(services.store, services.journal);
            }
        }
    }
    // Only now, so that after another crash the next start does the same.
    for (const auto& [key, firsts] : commits) {
        services.journal.erase(record::committing, key);
    }
    syncNow(services.store, services.journal);
}

} // namespace orchard::core
