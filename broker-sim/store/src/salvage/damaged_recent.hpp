#pragma once

#include "changes.hpp"
#include "pages.hpp"

namespace orchard::store {

/// What can be read of the table `recent`.
struct DamagedRecent {
    DamagedRecent(const Pages& pages, PageNumber root);

    /// Up to the first row that is lost.
    NetChanges certain;
    bool hasGap = false;
    /// The lost row may have been the last, and then these are left over from commits that were settled long ago.
    NetChanges beyondGap;
};

} // namespace orchard::store
