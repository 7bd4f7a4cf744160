#pragma once

#include <cstdint>

namespace orchard::store {

struct DiskSpace {
    std::int64_t total = 0;
    std::int64_t free = 0;
};

/// A SQLite VFS with a capacity of its own answers this file control, from any thread, by filling in a DiskSpace.
/// Where none does, the store asks the file system.
constexpr int diskSpaceFileControl = 0x4F524348;

} // namespace orchard::store
