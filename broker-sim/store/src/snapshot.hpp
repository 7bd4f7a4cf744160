#pragma once

#include "changes.hpp"
#include "disk.hpp"
#include "folder.hpp"

#include <filesystem>

namespace orchard::store {

/// An unchanging view of a store that a broker may be writing to. It adds no file to the folder, which may be
/// read-only.
class Snapshot {
public:
    /// Throws Corruption if the log or the WAL is damaged.
    Snapshot(const Folder& folder, std::int64_t maxLogGrowth);

    const Database& database() const { return database_; }
    /// The commits that the tables lack.
    const NetChanges& logged() const { return logged_; }
    /// Throws once the view costs the broker too much log. Long statements are interrupted for the same reason.
    void requireAffordable() const;
    /// Throws if a broker has started and written beneath the view. To be asked before what was read is believed.
    void requireUndisturbed() const;

private:
    void fixView();
    std::int64_t sizeOfLogs() const;
    bool isAffordable() const;
    [[noreturn]] void giveUpToBroker() const;

    Database::Access access_;
    std::filesystem::file_time_type writtenAt_;
    Database database_;
    Disk disk_;
    Folder folder_;
    std::int64_t logSizeAtStart_;
    std::int64_t maxLogGrowth_;
    NetChanges logged_;
};

} // namespace orchard::store
