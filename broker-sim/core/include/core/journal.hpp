#pragma once

#include "core/store.hpp"

#include <deque>

namespace orchard::core {

/// Batches are numbered from 1; 0 is always synced.
using BatchNumber = std::uint64_t;

/// Collects changes for the store. The core acts on a change at once, and whoever talks to clients holds back what
/// depends on it until its batch is synced. A batch is taken only between operations, so each operation is atomic.
class Journal {
public:
    void add(Change change);

    /// Starts a batch for a change that will be added just before it is taken.
    void expectChange() { expectsChange_ = true; }

    /// The batch that holds the latest change.
    BatchNumber latest() const { return hasChanges() ? taken_ + 1 : taken_; }
    /// Rises with every change.
    std::uint64_t changeCount() const { return changeCount_; }
    bool isSynced(BatchNumber batch) const { return batch <= synced_; }
    std::size_t unsyncedBytes() const { return unsyncedBytes_; }

    bool hasChanges() const { return !open_.empty() || expectsChange_; }
    Batch take();
    /// The oldest batch that was taken is on disk.
    void markSynced();

    /// Later changes are dropped, so that tearing the core down erases nothing.
    void close() { closed_ = true; }

private:
    Batch open_;
    std::size_t openBytes_ = 0;
    std::deque<std::size_t> takenBytes_;
    std::size_t unsyncedBytes_ = 0;
    BatchNumber taken_ = 0;
    BatchNumber synced_ = 0;
    std::uint64_t changeCount_ = 0;
    bool expectsChange_ = false;
    bool closed_ = false;
};

} // namespace orchard::core
