#include "clients/disk_pace.hpp"

namespace orchard::server {
namespace {

/// A full cache sends its oldest bodies to disk, whoever sent them. So a growing backlog counts before its own bodies
/// go.
bool buildsBacklog(const core::Footprint& publisher) {
    constexpr std::size_t creditAndReadAhead = 4 << 20;
    return publisher.cachedBytes > creditAndReadAhead;
}

} // namespace

bool DiskPace::isBehindFor(const core::Footprint& publisher) const {
    return isBehind() &&
           (journal_.unsyncedBytesOf(publisher) > limit_ / 8 || buildsBacklog(publisher) || isFarBehindFor(publisher));
}

bool DiskPace::isFarBehindFor(const core::Footprint& publisher) const {
    return journal_.unsyncedBytes() > 2 * limit_ &&
           (journal_.unsyncedBytesOf(publisher) > 0 || buildsBacklog(publisher) || !fitsMemory(0));
}

void DiskPace::onSynced() {
    // A persistent send waits for two batches, and each may have twice the limit.
    constexpr std::uint64_t shortBatchMicroseconds = 30'000;
    const core::Counters& counters = env_.counters;
    const std::uint64_t bytes = counters.syncedBytes - std::exchange(syncedBytes_, counters.syncedBytes);
    const std::uint64_t took = counters.syncMicroseconds - std::exchange(syncMicroseconds_, counters.syncMicroseconds);
    // A small batch shows only what a sync costs.
    if (bytes >= limit_ / 4) {
        const std::size_t fitting = std::min<std::uint64_t>(bytes * shortBatchMicroseconds / (took + 1), 2 * limit_);
        const std::size_t highest = std::min<std::size_t>(env_.memory.total() / 32, 8 << 20);
        limit_ = std::max(lowestLimit, std::min((limit_ + fitting) / 2, highest));
    }
}

} // namespace orchard::server
