#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace orchard::store {

struct CopyReport {
    std::string queueManager;
    std::int64_t records = 0;
    std::int64_t entries = 0;
    std::int64_t bodies = 0;
    std::int64_t bodyBytes = 0;
    /// How many entries and bodies the source has.
    std::int64_t expected = 0;
};

/// Copies a queue manager, all or none. Each side is a data folder or a database's URL. `queueManager` may be empty
/// unless the source is a database that has several. Throws core::StoreError, also if the source is being served or is
/// damaged, or if the target exists.
CopyReport copyStore(const std::string& from, const std::string& to, const std::string& queueManager = {},
                     const std::function<void(const CopyReport& soFar)>& onProgress = {});

} // namespace orchard::store
