#pragma once

#include "core/storage/footprint.hpp"
#include "core/storage/record_kind.hpp"
#include "core/storage/store.hpp"

#include <deque>
#include <map>

namespace orchard::core {

/// Batches are numbered from 1. An operation returns the batch that must be synced before anybody is told its outcome.
using BatchNumber = std::uint64_t;
/// What an operation returns if it has changed nothing durable.
constexpr BatchNumber nothingToSync = 0;

/// Collects changes for the store, in batches. The core acts on a change at once, and whoever talks to clients holds
/// back its outcome until its batch is synced. A batch is taken only between operations, so each operation is atomic.
class Journal {
public:
    /// Has changes and new bodies counted in a footprint, or in none, for as long as it lives.
    class OnBehalfOf {
    public:
        OnBehalfOf(Journal& journal, Footprint* author)
            : journal_(journal), former_(std::exchange(journal.author_, author)) {}
        OnBehalfOf(const OnBehalfOf&) = delete;
        OnBehalfOf& operator=(const OnBehalfOf&) = delete;
        ~OnBehalfOf() { journal_.author_ = former_; }

    private:
        Journal& journal_;
        Footprint* former_;
    };
    Footprint* author() const { return author_; }

    /// These four return the batch that has the change.
    BatchNumber add(Change change);
    BatchNumber write(RecordKind kind, std::string key, std::string value = {}) {
        return add(Record{std::string(kind.name), std::move(key), std::move(value)});
    }
    BatchNumber erase(RecordKind kind, std::string key) {
        return add(change::EraseRecord{std::string(kind.name), std::move(key)});
    }
    /// Calls `writer` just before the batch is taken. A record that changes many times in a batch is then written once.
    BatchNumber writeLast(std::function<void()> writer);

    /// The batch that holds the latest change.
    BatchNumber latest() const { return hasChanges() ? taken_ + 1 : taken_; }
    bool isSynced(BatchNumber batch) const { return batch <= synced_; }
    std::size_t unsyncedBytes() const { return unsyncedBytes_; }
    std::size_t unsyncedBytesOf(const Footprint& author) const { return author.journaledAfter(synced_); }

    bool hasChanges() const { return !open_.empty() || !lastWriters_.empty(); }
    Batch take();
    /// The oldest batch that was taken is on disk.
    void markSynced();
    /// Later changes are dropped, so that tearing the core down erases nothing.
    void close() { closed_ = true; }

    /// Recovery leaves each record here, and the part that wrote it takes it, once.
    void keepRecovered(Record record) { recovered_[record.kind].push_back(std::move(record)); }
    std::vector<Record> takeRecovered(RecordKind kind) { return std::move(recovered_[std::string(kind.name)]); }

private:
    Footprint* author_ = nullptr;
    Batch open_;
    std::vector<std::function<void()>> lastWriters_;
    std::size_t openBytes_ = 0;
    std::deque<std::size_t> takenBytes_;
    std::size_t unsyncedBytes_ = 0;
    BatchNumber taken_ = 0;
    BatchNumber synced_ = 0;
    bool closed_ = false;
    std::map<std::string, std::vector<Record>> recovered_;
};

} // namespace orchard::core
