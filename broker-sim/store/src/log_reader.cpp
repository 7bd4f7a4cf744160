#include "log_reader.hpp"

#include "format.hpp"

#include <fcntl.h>

namespace orchard::store {
namespace {

/// In a longer frame, other damage would too often pass for one wrong bit.
constexpr std::size_t longestMended = 64 * kibibyte;

LogReader::Source sourceOf(const std::string& path, LogReader::OnDamage onDamage) {
    std::shared_ptr<const File> file;
    try {
        file = fileSize(path) ? std::make_shared<const File>(path, O_RDONLY) : nullptr;
    } catch (const core::StoreError&) {
        if (fileSize(path)) { // Otherwise a broker has just stopped.
            throw;
        }
    }
    return [file, onDamage](std::int64_t offset, std::size_t size) {
        std::string bytes(file ? size : 0, '\0');
        try {
            bytes.resize(file ? file->readSome(offset, std::as_writable_bytes(std::span(bytes))) : 0);
        } catch (const core::StoreError&) {
            // To salvage, a bad sector is damage like any other.
            if (onDamage == LogReader::OnDamage::Stop || offset >= file->size()) {
                throw;
            }
        }
        return bytes;
    };
}

} // namespace

LogReader::LogReader(Source source, std::string_view syncedCount, OnDamage onDamage)
    : source_(std::move(source)), synced_(FrameHeader::decode(syncedCount)), onDamage_(onDamage) {}

LogReader LogReader::of(const Folder& folder, OnDamage onDamage) {
    // The count comes first, so that it cannot be ahead of what is read.
    const std::string count = sourceOf(folder.syncedCount(), onDamage)(0, FrameHeader::storedSize);
    return {sourceOf(folder.log(), onDamage), count, onDamage};
}

std::optional<Round> LogReader::firstRound() const {
    const std::optional<FrameHeader> first = headerAt(0);
    return first ? std::optional(first->round) : std::nullopt;
}

LogContents LogReader::read(const Round& round) const {
    LogContents contents;
    // A commit starts only after the sync of the one before.
    std::int64_t synced = syncedRound() == round ? synced_->commit : 0;
    std::int64_t commit = 0;
    core::Batch pending;
    for (std::int64_t offset = 0;;) {
        const std::optional<FrameHeader> header = headerAt(offset);
        const bool isExpected = header && header->round == round && header->commit == commit;
        if (std::optional<core::Batch> changes = isExpected ? changesOf({offset, *header}) : std::nullopt) {
            std::ranges::move(*changes, std::back_inserter(pending));
            offset = Found{offset, *header}.end();
            if (header->endsCommit) {
                contents.changes.add(std::exchange(pending, {}));
                ++commit;
            }
        } else if (commit >= synced) {
            const std::optional<Found> later = findHeader(offset, round, commit + 1);
            if (!later) {
                return contents;
            }
            // The frame is read once more, since a broker may have been writing it.
            synced = later->header.commit;
        } else {
            contents.damageAt = contents.damageAt.value_or(offset);
            if (onDamage_ == OnDamage::Stop) {
                return contents;
            }
            contents.changes.add(std::exchange(pending, {}));
            const std::optional<Found> next = findHeader(offset + 1, round, commit);
            if (!next) {
                return contents;
            }
            offset = next->offset;
            commit = next->header.commit;
        }
    }
}

std::optional<FrameHeader> LogReader::headerAt(std::int64_t offset) const {
    const std::string bytes = source_(offset, FrameHeader::storedSize);
    return onDamage_ == OnDamage::Salvage ? FrameHeader::mend(bytes) : FrameHeader::decode(bytes);
}

std::optional<core::Batch> LogReader::changesOf(const Found& frame) const try {
    const FrameHeader& header = frame.header;
    std::string bytes = source_(frame.offset + std::int64_t{FrameHeader::storedSize}, header.changeBytes);
    const bool mayMend = onDamage_ == OnDamage::Salvage && bytes.size() <= longestMended;
    const bool isIntact = bytes.size() == header.changeBytes && (mayMend ? mendBit(0, bytes, header.changeChecksum)
                                                                         : checksumOf(bytes) == header.changeChecksum);
    return isIntact ? std::optional(decodeBatch(bytes)) : std::nullopt;
} catch (const wire::WireError&) {
    return std::nullopt;
}

std::optional<LogReader::Found> LogReader::findHeader(std::int64_t from, const Round& round,
                                                      std::int64_t leastCommit) const {
    constexpr std::size_t window = 64 * kibibyte;
    const std::string salt = FrameHeader{round}.encode().substr(0, sizeof round.salt);
    for (;; from += window) {
        const std::string bytes = source_(from, window + FrameHeader::storedSize);
        for (std::size_t at = bytes.find(salt); at < window; at = bytes.find(salt, at + 1)) {
            const auto header = FrameHeader::decode(std::string_view(bytes).substr(at, FrameHeader::storedSize));
            if (header && header->round == round && header->commit >= leastCommit) {
                return Found{from + static_cast<std::int64_t>(at), *header};
            }
        }
        if (bytes.size() <= window) {
            return std::nullopt;
        }
    }
}

NetChanges readIntactLog(const Folder& folder, const Round& round) {
    const LogReader reader = LogReader::of(folder, LogReader::OnDamage::Stop);
    if (const std::optional<Round> first = reader.firstRound(); first && first->isAheadOf(round)) {
        throw Corruption(folder.database() + " is damaged or out of date: it lacks changes that came before those in " +
                         folder.log() + remedyFor(folder.log()));
    }
    LogContents contents = reader.read(round);
    if (contents.damageAt) {
        throw Corruption(folder.log() + " is damaged at byte " + std::to_string(*contents.damageAt) +
                         ", and the confirmed changes from there on would be lost" + remedyFor(folder.log()));
    }
    return std::move(contents.changes);
}

} // namespace orchard::store
