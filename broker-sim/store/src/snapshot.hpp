#pragma once

#include "disk.hpp"
#include "folder.hpp"

namespace orchard::store {

/// An unchanging view of a store that a broker may be writing to.
class Snapshot {
public:
    /// Throws Corruption if the log is damaged.
    Snapshot(const Folder& folder, std::int64_t maxLogGrowth);

    const Database& database() const { return database_; }
    /// Throws once the view costs the broker too much log. Long statements are interrupted for the same reason.
    void requireAffordable() const;

private:
    bool isAffordable() const;

    Database database_;
    Disk disk_;
    std::string log_;
    std::int64_t logSizeAtStart_;
    std::int64_t maxLogGrowth_;
};

} // namespace orchard::store
