#pragma once

#include "folder.hpp"

#include <map>

namespace orchard::store {

/// SQLite takes the first bad frame of its WAL for the end, and silently drops all that follows. That is right for
/// a commit that was cut short, and wrong for one that had been synced. This tells them apart, and throws Corruption
/// for the second. Call it before SQLite opens the WAL, which destroys the evidence. A broker may be writing.
void requireIntactWal(const Folder& folder);

/// What a WAL's commits come to, including those beyond any damage.
struct WalPages {
    /// Where in the WAL the latest content of each page is. That content may be damaged.
    std::map<std::uint32_t, std::int64_t> offsets;
    /// The database's size after the last commit, or 0.
    std::uint32_t pageCount = 0;
    /// Some change to an unknown page is lost, so that page may be out of date.
    bool hasGap = false;
};
WalPages readWalPages(const Folder& folder, const File& wal);

} // namespace orchard::store
