#pragma once

#include "sqlite.hpp"

#include <store/disk_space.hpp>

#include <atomic>
#include <chrono>

namespace orchard::store {

/// Watches the space on a database's disk. Even erasing writes to the WAL, so a reserve is kept for it.
/// Safe from any thread.
class Disk {
public:
    explicit Disk(const Database& database);

    std::int64_t reserve() const { return reserve_; }
    /// The free bytes beyond the reserve; negative once that is being used.
    std::int64_t measureRoom() const;
    /// These two are from a recent measurement.
    std::int64_t room() const;
    bool isNearlyFull() const { return room() < 0; }

private:
    using Clock = std::chrono::steady_clock;

    DiskSpace space() const;

    sqlite3_file& file_;
    std::string path_;
    std::int64_t reserve_;
    mutable std::atomic<std::int64_t> room_{0};
    mutable std::atomic<Clock::time_point> measuredAt_{};
};

} // namespace orchard::store
