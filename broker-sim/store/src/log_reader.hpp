#pragma once

#include "changes.hpp"
#include "folder.hpp"
#include "log_format.hpp"

namespace orchard::store {

struct LogContents {
    NetChanges changes;
    /// Where the first frame is that had been synced and cannot be read.
    std::optional<std::int64_t> damageAt;
};

/// Reads a log, to which a broker may be adding. A bad frame is the end of a commit that was cut short, unless that
/// commit is known to have been synced: by a frame of a later one, or by the count of synced commits.
class LogReader {
public:
    /// Gives the bytes at an offset: as many as are asked for, unless the file ends first.
    using Source = std::function<std::string(std::int64_t offset, std::size_t size)>;
    enum class OnDamage {
        Stop,
        /// Mends single bits, and goes on beyond what cannot be mended.
        Salvage
    };

    LogReader(Source source, std::string_view syncedCount, OnDamage onDamage);
    /// Either file may be absent.
    static LogReader of(const Folder& folder, OnDamage onDamage);

    /// The round of the first frame. That is the latest round that has written anything.
    std::optional<Round> firstRound() const;
    /// The round in which a commit was last known to be synced.
    std::optional<Round> syncedRound() const { return synced_ ? std::optional(synced_->round) : std::nullopt; }
    LogContents read(const Round& round) const;

private:
    struct Found {
        std::int64_t offset;
        FrameHeader header;

        std::int64_t end() const { return offset + std::int64_t{FrameHeader::storedSize} + header.changeBytes; }
    };

    std::optional<FrameHeader> headerAt(std::int64_t offset) const;
    std::optional<core::Batch> changesOf(const Found& frame) const;
    std::optional<Found> findHeader(std::int64_t from, const Round& round, std::int64_t leastCommit) const;

    Source source_;
    std::optional<FrameHeader> synced_;
    OnDamage onDamage_;
};

/// What a folder's log adds to a database in that round. Throws Corruption.
NetChanges readIntactLog(const Folder& folder, const Round& round);

} // namespace orchard::store
