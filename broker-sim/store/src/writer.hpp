#pragma once

#include "disk.hpp"
#include "log_writer.hpp"
#include "tables.hpp"

#include <mutex>

namespace orchard::store {

/// The writing half of a store: commits, checkpoints and giving space back.
/// After its first failure it refuses everything, since a later sync that succeeds says nothing of the one that failed.
class Writer {
public:
    /// Makes all that can be read from the log and the database durable. Throws Corruption if the log is damaged.
    explicit Writer(const Folder& folder);
    ~Writer();

    const Database& database() const { return database_; }
    const Disk& disk() const { return disk_; }

    void commit(const core::Batch& batch);
    bool tidy();
    /// Makes a checkpoint: brings the tables up to date with the log.
    void settle();
    /// Shows `look` what the log holds beyond the tables. Safe from any thread, which must look here first.
    auto lookAtLog(const auto& look) const {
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
    bool suitsLog(const core::Batch& batch, std::size_t weight) const;
    void commitToLog(const core::Batch& batch);
    void commitToTables(const core::Batch& batch);
    bool foldWal(int mode);
    bool evacuateSparseChunks();
    bool shrinkFile();
    void dropFreePages();

    Connection database_;
    Disk disk_;
    Tables tables_;
    LogWriter log_;
    /// What the log comes to. Only the writing thread changes it, under the mutex.
    NetChanges unsettled_;
    mutable std::mutex mutex_;
    BacklogTrend trend_;
    Statement begin_, commit_;
    std::int64_t mostWalBytes_;
    std::int64_t walBytes_ = 0;
    std::int64_t pagesToCutOff_ = 0; ///< When the WAL is next folded in
    bool mayHaveWaste_ = true;
    bool shrinking_ = false;
    std::string failure_;
};

} // namespace orchard::store
