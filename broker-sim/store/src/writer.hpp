#pragma once

#include "bodies.hpp"
#include "disk.hpp"
#include "entries.hpp"
#include "format.hpp"
#include "recent.hpp"

#include <mutex>

namespace orchard::store {

/// The writing half of a store: transactions, checkpoints and giving space back.
/// After its first failure it refuses everything, since a later sync that succeeds says nothing of the one that failed.
class Writer {
public:
    /// Makes all that can be read from the database durable.
    explicit Writer(const Folder& folder);
    ~Writer();

    const Database& database() const { return database_; }
    const Disk& disk() const { return disk_; }

    void commit(const core::Batch& batch);
    bool tidy();
    /// Brings the other tables up to date with `recent`.
    void settle();
    /// Shows `look` what `recent` holds beyond the other tables. Safe from any thread, which must look here first.
    auto lookAtRecent(const auto& look) const {
        const std::scoped_lock lock(mutex_);
        return look(unsettled_);
    }

private:
    /// A connection that is configured before any statement is prepared on it.
    struct Connection : Database {
        explicit Connection(const Folder& folder);
    };

    void unlessFailed(auto work);
    void transact(auto work);
    void apply(const core::Batch& batch);
    void commitToTables(const core::Batch& batch);
    bool checkpoint(int mode);
    bool evacuateSparseChunks();
    bool shrinkFile();
    void dropFreePages();

    Connection database_;
    Disk disk_;
    RowWriter rows_;
    BodyWriter bodies_;
    BodyIndex index_;
    RecentWriter recent_;
    /// What `recent` comes to. Only the writing thread changes it, under the mutex.
    NetChanges unsettled_;
    mutable std::mutex mutex_;
    Statement begin_, commit_;
    std::int64_t checkpointBytes_;
    std::int64_t logBytes_ = 0;
    std::int64_t pagesToCutOff_ = 0; ///< At the next checkpoint
    bool mayHaveWaste_ = true;
    bool shrinking_ = false;
    std::string failure_;
};

} // namespace orchard::store
