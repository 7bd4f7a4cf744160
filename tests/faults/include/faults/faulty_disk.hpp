#pragma once

#include <cstdint>
#include <memory>

namespace orchard::faults {

/// SQLite's default VFS for as long as it lives, so it lies beneath every store that this process opens meanwhile,
/// an embedded broker's too. Those stores must be destroyed before it. Safe from any thread.
class FaultyDisk {
public:
    FaultyDisk();
    ~FaultyDisk();

    /// As SIGKILL: the files that are open take no more I/O, but what was written stays readable.
    /// Destroy their store before opening another.
    void crash();
    /// Crashes in place of a write or sync, after letting this many through.
    void crashAfter(int operations);
    /// Crashes, and undoes the writes that were not synced, except for a random share of them, some in part.
    void losePower(double survivingShare = 0, unsigned seed = 0);

    /// One sync fails, after this many more succeed. Its writes stay readable and unsynced.
    void failSyncAfter(int syncs);
    /// From now on a sync reports success and does nothing: the fault that a durability check must notice.
    void ignoreSyncs();
    /// While it is set, a sync does not return.
    void holdSyncs(bool holds);
    /// Limits the total size of the files.
    void setCapacity(std::int64_t bytes);

    std::int64_t syncs() const;
    std::int64_t bytesRead() const;

    struct State;

private:
    std::unique_ptr<State> state_;
};

} // namespace orchard::faults
