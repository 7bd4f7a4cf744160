#include "wal_scan.hpp"

#include "format.hpp"

#include <array>
#include <bit>
#include <utility>

#include <endian.h>
#include <fcntl.h>

// The layouts are those of https://www.sqlite.org/fileformat2.html and walformat.html.
namespace orchard::store {
namespace {

using Pair = std::array<std::uint32_t, 2>;

struct WalHeader {
    std::uint32_t magic, version, pageSize, checkpoints;
    Pair salt, checksum;
    bool operator==(const WalHeader&) const = default;
};

struct WalFrame {
    std::uint32_t page, pagesAfterCommit;
    Pair salt, checksum;
    std::array<std::uint32_t, pageSize / 4> content;
};

/// In the host's byte order, unlike the WAL.
struct IndexHeader {
    std::array<std::uint32_t, 4> unused;
    std::uint32_t frames, pages;
    Pair lastChecksum, salt, checksum;
    bool operator==(const IndexHeader&) const = default;
};

struct Damage {
    WalHeader header;
    std::int64_t offset;
    bool operator==(const Damage&) const = default;
};

bool read(const File& file, std::int64_t offset, auto& into) {
    return file.read(offset, std::as_writable_bytes(std::span(&into, 1)));
}

constexpr std::int64_t offsetOfFrame(std::int64_t index) {
    return std::int64_t{sizeof(WalHeader)} + index * std::int64_t{sizeof(WalFrame)};
}

/// Continues a checksum, taking and giving it as the WAL stores it.
Pair extend(const WalHeader& header, Pair checksum, std::span<const std::uint32_t> words) {
    const bool bigEndian = (be32toh(header.magic) & 1U) != 0;
    std::uint32_t first = be32toh(checksum[0]);
    std::uint32_t second = be32toh(checksum[1]);
    for (std::size_t i = 0; i < words.size(); i += 2) {
        first += (bigEndian ? be32toh(words[i]) : le32toh(words[i])) + second;
        second += (bigEndian ? be32toh(words[i + 1]) : le32toh(words[i + 1])) + first;
    }
    return {htobe32(first), htobe32(second)};
}

Pair sumOf(const WalHeader& header, Pair previous, const WalFrame& frame) {
    return extend(header, extend(header, previous, Pair{frame.page, frame.pagesAfterCommit}), frame.content);
}

bool isIntact(const WalHeader& header) {
    const std::array words{header.magic,       header.version, header.pageSize,
                           header.checkpoints, header.salt[0], header.salt[1]};
    return be32toh(header.pageSize) == pageSize && extend(header, {}, words) == header.checksum;
}

/// SQLite notes a commit in the WAL's index only after its sync. The index may be out of date, but is never ahead.
std::int64_t framesKnownToBeSynced(const Folder& folder, const WalHeader& header) {
    std::array<IndexHeader, 2> copies{};
    Database::ifUnopened(folder.database(), [&] {
        if (fileSize(folder.walIndex())) {
            read(File(folder.walIndex(), O_RDONLY), 0, copies);
        }
    });
    return copies[0] == copies[1] && copies[0].salt == header.salt ? copies[0].frames : 0;
}

/// The first bad frame, if it is known to have been synced. Each frame is checked against the checksum stored in
/// the one before, so that damage does not hide what lies beyond it.
std::optional<std::int64_t> findDamagedFrame(const File& wal, const WalHeader& header, std::int64_t synced) {
    const auto frame = std::make_unique<WalFrame>();
    std::optional<std::int64_t> firstBad;
    bool badCommitEnded = false;
    Pair previous = header.checksum;
    std::int64_t index = 0;
    for (; read(wal, offsetOfFrame(index), *frame); ++index) {
        const bool sumMatches = sumOf(header, previous, *frame) == frame->checksum && frame->page != 0;
        const bool saltMatches = frame->salt == header.salt;
        const bool endsCommit = frame->pagesAfterCommit != 0;
        previous = frame->checksum;
        if (!firstBad && !(sumMatches && saltMatches)) {
            firstBad = index;
        }
        // The frames of one commit reach the disk in any order, but the next commit starts only after their sync.
        if (badCommitEnded && endsCommit && sumMatches && saltMatches) {
            return firstBad;
        }
        // Frames of the WAL's earlier rounds have another salt; the first bad one may just have had it damaged.
        if (firstBad && endsCommit && (saltMatches || (sumMatches && index == *firstBad))) {
            badCommitEnded = true;
        }
    }
    const std::int64_t goodFrames = firstBad.value_or(index);
    return goodFrames < synced ? std::optional(goodFrames) : std::nullopt;
}

std::optional<Damage> findDamage(const Folder& folder, const File& wal) {
    WalHeader header{};
    if (!read(wal, 0, header)) {
        return std::nullopt;
    }
    if (!isIntact(header)) {
        // A header is synced before any frame is written.
        const bool hasFrames = fileSize(folder.wal()).value_or(0) >= offsetOfFrame(1);
        return hasFrames ? std::optional(Damage{header, 0}) : std::nullopt;
    }
    const auto frame = findDamagedFrame(wal, header, framesKnownToBeSynced(folder, header));
    return frame ? std::optional(Damage{header, offsetOfFrame(*frame)}) : std::nullopt;
}

/// Failing a header, the first frame that follows from the one before gives the salt.
WalHeader mendedHeader(const File& wal) {
    WalHeader header{};
    if (!read(wal, 0, header) || isIntact(header)) {
        return header;
    }
    const auto bytes = std::as_writable_bytes(std::span(&header, 1));
    if (flipUntil(bytes, [&] { return isIntact(header); })) {
        return header;
    }
    header.magic = htobe32(std::endian::native == std::endian::big ? 1 : 0);
    const auto frame = std::make_unique<WalFrame>();
    Pair previous = header.checksum;
    for (std::int64_t index = 0; read(wal, offsetOfFrame(index), *frame); ++index) {
        if (frame->page != 0 && sumOf(header, std::exchange(previous, frame->checksum), *frame) == frame->checksum) {
            header.salt = frame->salt;
            break;
        }
    }
    return header;
}

/// A wrong page number would put the content in another page's place.
bool mendNumbers(const WalHeader& header, Pair previous, WalFrame& frame) {
    return flipUntil(std::as_writable_bytes(std::span(&frame, 1)).first(offsetof(WalFrame, salt)),
                     [&] { return sumOf(header, previous, frame) == frame.checksum; });
}

} // namespace

void requireIntactWal(const Folder& folder) {
    if (fileSize(folder.wal()).value_or(0) == 0) {
        return;
    }
    const File wal(folder.wal(), O_RDONLY);
    // Opening the WAL puts every readable commit in the index, which must not get ahead of the disk.
    wal.sync();
    // A scan that races with a writer can see damage that is not there, but not twice, and the header last.
    const std::optional<Damage> damage = findDamage(folder, wal);
    WalHeader header{};
    if (damage && damage == findDamage(folder, wal) && read(wal, 0, header) && header == damage->header) {
        throw Corruption(folder.wal() + " is damaged at byte " + std::to_string(damage->offset) +
                         ", and the confirmed changes from there on would be lost" + remedyFor(folder.wal()));
    }
}

WalPages readWalPages(const Folder& folder, const File& wal) {
    const WalHeader header = mendedHeader(wal);
    const std::int64_t synced = framesKnownToBeSynced(folder, header);
    const bool isDamaged = findDamage(folder, wal).has_value();
    const auto frame = std::make_unique<WalFrame>();
    WalPages committed, pending;
    // One of the two is right, whether the damage is in a frame's content or in its checksum.
    Pair stored = header.checksum, computed = header.checksum;
    std::int64_t index = 0;
    for (; read(wal, offsetOfFrame(index), *frame); ++index) {
        const bool saltMatches = frame->salt == header.salt;
        const bool mayBeMended = isDamaged && (saltMatches || index < synced || !pending.hasGap);
        const bool sumMatches = frame->page != 0 && sumOf(header, stored, *frame) == frame->checksum;
        if (!isDamaged && !(sumMatches && saltMatches)) {
            break;
        }
        const bool isSound = sumMatches || (mayBeMended && (sumOf(header, computed, *frame) == frame->checksum ||
                                                            mendNumbers(header, stored, *frame)));
        computed = sumOf(header, stored, *frame);
        stored = frame->checksum;
        // Frames of the WAL's earlier rounds have another salt.
        const bool isOurs = frame->page != 0 && (saltMatches || (isSound && !pending.hasGap));
        if (isOurs) {
            pending.offsets[be32toh(frame->page)] = offsetOfFrame(index) + std::int64_t{offsetof(WalFrame, content)};
        }
        pending.hasGap = pending.hasGap || !isOurs;
        if ((isOurs && isSound && frame->pagesAfterCommit != 0) || index + 1 == synced) {
            for (const auto& [page, offset] : pending.offsets) {
                committed.offsets[page] = offset;
            }
            committed.pageCount = isOurs ? be32toh(frame->pagesAfterCommit) : 0;
            committed.hasGap = committed.hasGap || pending.hasGap;
            pending = {};
        }
    }
    // The WAL may also have been cut short, or be damaged all through.
    committed.hasGap = committed.hasGap || index < synced || (isDamaged && committed.offsets.empty());
    return committed;
}

} // namespace orchard::store
