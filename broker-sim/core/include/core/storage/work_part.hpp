#pragma once

#include "core/storage/store.hpp"

namespace orchard::core {

/// The stored form of a part of a large unit of work: the value of a record `part of work` or `prepared`.
struct WorkPart {
    /// Their sequence numbers count the work's puts on each queue, from 1. The record `committing` says what to add.
    std::vector<StoredEntry> puts;
    std::vector<change::EraseEntry> gets;

    std::string encode() const;
    /// Throws wire::WireError.
    static WorkPart decode(std::string_view bytes);
};

} // namespace orchard::core
