#pragma once

#include "disk.hpp"
#include "folder.hpp"

#include <filesystem>

namespace orchard::store {

/// An unchanging view of a store that a broker may be writing to. It adds no file to the folder, which may be
/// read-only.
class Snapshot {
public:
    /// Throws Corruption if the log is damaged.
    Snapshot(const Folder& folder, std::int64_t maxLogGrowth);

    const Database& database() const { return database_; }
    /// Throws once the view costs the broker too much log. Long statements are interrupted for the same reason.
    void requireAffordable() const;
    /// Throws if a broker has started and written beneath the view. To be asked before what was read is believed.
    void requireUndisturbed() const;

private:
    bool isAffordable() const;

    Database::Access access_;
    std::filesystem::file_time_type writtenAt_;
    Database database_;
    Disk disk_;
    std::string log_;
    std::int64_t logSizeAtStart_;
    std::int64_t maxLogGrowth_;
};

} // namespace orchard::store
