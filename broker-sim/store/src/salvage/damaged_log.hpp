#pragma once

#include "changes.hpp"
#include "pages.hpp"

namespace orchard::store {

/// What can be read of the commits that the tables lack.
struct DamagedLog {
    NetChanges certain;
    /// Some of them are lost, or may be.
    bool hasGap = false;
    /// These may be left over from commits that were settled long ago.
    NetChanges doubtful;
};

/// `root` is that of the table `checkpoint`, where format 1 has `recent`.
DamagedLog readDamagedLog(const Folder& folder, const Pages& pages, PageNumber root);

} // namespace orchard::store
