#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orchard::store {

struct SalvagedQueue {
    std::string name;
    /// The subscription that it belongs to, if any.
    std::string subscription;
    std::int64_t kept = 0;
    /// Messages whose bodies are damaged.
    std::int64_t lost = 0;
    /// Entries that may have been this queue's cannot be read.
    bool mayHaveLostMore = false;
};

struct SalvageReport {
    /// Those that hold a message or may have lost one.
    std::vector<SalvagedQueue> queues;
    std::int64_t records = 0;
    /// Sentences on all other losses, and on what was done about them.
    std::vector<std::string> notes;
    /// Nothing is lost, whatever damage there was.
    bool isWhole = true;
};

/// Makes `target`, which must be new or empty, a data folder with all that is intact in `folder`, which never changes.
/// Throws core::StoreError, also if a broker holds `folder`, and then leaves no file behind.
SalvageReport salvageStore(const std::string& folder, const std::string& target);

} // namespace orchard::store
