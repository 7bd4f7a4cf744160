#pragma once

#include "folder.hpp"

namespace orchard::store {

/// SQLite takes the first bad frame of its log for the end, and silently drops all that follows. That is right for
/// a commit that was cut short, and wrong for one that had been synced. This tells them apart, and throws Corruption
/// for the second. Call it before SQLite opens the log, which destroys the evidence. A broker may be writing.
void requireIntactLog(const Folder& folder);

} // namespace orchard::store
