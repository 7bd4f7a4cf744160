#pragma once

#include "core/queue_manager.hpp"

namespace orchard::server {

/// Says which publishers must wait for the disk. They are those whose messages keep it busy, so that batches stay short
/// for everybody, and a publisher whose consumers keep up never waits for another's backlog.
class DiskPace {
public:
    explicit DiskPace(core::QueueManager& manager) : env_(manager.env()), journal_(manager.journal()) {}

    /// Whether more waits than the disk writes in a short batch.
    bool isBehind() const { return journal_.unsyncedBytes() > limit_; }
    /// While it is, this publisher gets no more credit.
    bool isBehindFor(const core::Footprint& publisher) const;
    /// While it is, this publisher's socket is not read after a put: the credit of many publishers adds up.
    bool isFarBehindFor(const core::Footprint& publisher) const;
    /// Whether a large message may be read now. It is in memory twice, beside all that waits for the disk.
    bool hasRoomFor(std::size_t size) const { return !isBehind() || fitsMemory(2 * size); }

    /// Learns the disk's speed from the batch that has just been synced.
    void onSynced();

private:
    static constexpr std::size_t lowestLimit = 512 << 10;

    bool fitsMemory(std::size_t more) const { return journal_.unsyncedBytes() + more <= env_.memory.total() / 8; }

    core::Environment& env_;
    core::Journal& journal_;
    std::size_t limit_ = lowestLimit;
    /// The counters, as of the batch before.
    std::uint64_t syncedBytes_ = 0;
    std::uint64_t syncMicroseconds_ = 0;
};

} // namespace orchard::server
