#pragma once

#include "core/messages/entry.hpp"

#include <bitset>
#include <fmt/core.h>

namespace orchard::core {

/// A queue's sequence numbers are cut into blocks, which are numbered from 0. The size is part of the stored format.
using Block = std::int64_t;
constexpr std::int64_t blockSize = 512;
constexpr Block blockOf(std::int64_t sequence) {
    return sequence / blockSize;
}
constexpr std::size_t slotOf(std::int64_t sequence) {
    return static_cast<std::size_t>(sequence % blockSize);
}

/// What memory keeps of the entries of one block that are only on disk. It may claim too much, and never too little.
struct Page {
    using Slots = std::bitset<blockSize>;

    Slots paged;
    Slots persistent;
    /// A bit for each rank with an entry that is ready, and for each with one that was delayed.
    std::uint16_t readyRanks = 0;
    std::uint16_t delayedRanks = 0;
    /// The block may have stored entries that are not paged, so a start must read it.
    bool hasOthers = false;
    bool hasFingerprints = false;
    /// When the first delayed entry is due, and when the page is to be read for its expired ones. 0 for never.
    Millis nextDelivery = 0;
    Millis nextExpiry = 0;
    /// The sizes of its messages.
    std::int64_t bytes = 0;
    /// Short hashes of its ids and groups, sorted. They are not stored, and are made only while there is room.
    std::vector<std::uint32_t> fingerprints;

    void add(EntryKey key, const Entry& entry);
    /// Call it after the last add().
    void sortFingerprints();
    bool mayAnswer(Probe probe) const;
    /// The first paged slot at or after this one.
    std::optional<std::size_t> firstFrom(std::size_t slot) const;

    static std::string recordKey(QueueId queue, Block block) { return fmt::format("{} {}", queue, block); }
    /// Leaves out the entries that a restart drops.
    std::string encode() const;
    /// Throws wire::WireError.
    static Page decode(std::string_view bytes);
};

} // namespace orchard::core
