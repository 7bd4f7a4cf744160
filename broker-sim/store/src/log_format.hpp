#pragma once

#include "sqlite.hpp"

#include <optional>

/// The log holds the commits since the last checkpoint, end to end from the start of its file. Each is one or more
/// frames, and a frame is a header and whole changes. Beyond them lie zeros, or frames of earlier rounds.
namespace orchard::store {

/// The log's life from one checkpoint to the next. The table `checkpoint` names the round that the other tables lack.
struct Round {
    /// Random, so that no message's body can pass for a frame.
    std::int64_t salt = 0;
    std::int64_t number = 0;

    Round next() const;
    /// Whether a log in this round shows that a database in that one has lost commits, or is another store's.
    bool isAheadOf(const Round& stored) const { return number >= stored.number && *this != stored; }
    bool operator==(const Round&) const = default;
};

/// With no changes after it, a header also serves as the row of `checkpoint` and as the count of synced commits.
struct FrameHeader {
    static constexpr std::size_t storedSize = 32;
    static constexpr std::size_t mostChangeBytes = 8 << 20;

    Round round;
    /// From 0 in each round.
    std::uint32_t commit = 0;
    bool endsCommit = false;
    std::uint32_t changeBytes = 0;
    std::uint32_t changeChecksum = 0;

    /// It starts with the salt.
    std::string encode() const;
    /// Nothing unless these bytes are an intact header.
    static std::optional<FrameHeader> decode(std::string_view bytes);
    /// The same, but puts one wrong bit right.
    static std::optional<FrameHeader> mend(std::string_view bytes);
};

/// Throws Corruption.
Round readRound(const Database& database);
void writeRound(const Database& database, const Round& round);

} // namespace orchard::store
