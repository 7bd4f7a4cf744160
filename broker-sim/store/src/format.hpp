#pragma once

#include "folder.hpp"
#include "sqlite.hpp"

#include <array>
#include <optional>

namespace orchard::store {

constexpr std::int64_t kibibyte = 1024;
constexpr std::int64_t mebibyte = 1024 * kibibyte;
constexpr std::int64_t pageSize = 16 * kibibyte;
constexpr std::int64_t formatVersion = 2;

/// The first columns of `entries`, in order. Then come the envelope, the checksum, and what format 2 has added.
constexpr std::array entryNumbers = [] {
    using Entry = core::StoredEntry;
    return std::array{&Entry::queue,          &Entry::sequence,  &Entry::body,      &Entry::size,
                      &Entry::priority,       &Entry::expiresAt, &Entry::deliverAt, &Entry::groupKey,
                      &Entry::correlationKey, &Entry::backouts,  &Entry::failures};
}();

/// An entry without them has the checksum, and the stored form, that it had in format 1.
inline bool hasAddedNumbers(const core::StoredEntry& entry) {
    return entry.rank != 0 || entry.messageKey != 0;
}

void createDatabase(const Folder& folder);
/// The same, with what `fill` adds. The database appears whole or not at all.
void buildDatabase(const Folder& folder, const std::function<void(const Database&)>& fill);

std::int64_t versionInHeader(std::string_view header);
/// Whether the start of a file is a store's. Throws if it is a newer one's.
bool isOwnHeader(const std::string& path, std::string_view header);
/// Refuses a file that is no store, or a newer one, by its header alone: nothing in the folder changes.
void requireKnownHeader(const Folder& folder);
/// The same for a version that may so far stand only in the WAL.
void requireKnownVersion(const Database& database);
/// Brings an older database to this format, in one transaction. Throws Corruption, and changes nothing, if it is
/// damaged.
void upgradeDatabase(const Database& database);

std::int64_t extendChecksum(std::int64_t checksum, std::string_view bytes);
std::int64_t checksumOf(std::string_view bytes);
std::int64_t checksumOf(const core::Record& record);
std::int64_t checksumOf(const core::StoredEntry& entry);

/// Flips each bit in turn, and leaves the first that makes `isRight` true. False if none does.
bool flipUntil(std::span<std::byte> bytes, const std::function<bool()>& isRight);
/// Puts right one wrong bit of the bytes or of their checksum. False if there is more damage than that.
/// Other damage passes for one bit at odds of the bits to 2^32, so keep to a page.
bool mendBit(std::int64_t initial, std::string& bytes, std::int64_t checksum);

/// These two take a row with all the columns of its table, in either format.
std::optional<core::Record> intactRecordIn(const Rows& row);
std::optional<core::StoredEntry> intactEntryIn(const Rows& row);

/// Each visits a whole table in the order of its key, and tells `onDamage` of a row that fails its checksum.
using DamageHandler = std::function<void(const std::string& description)>;
void scanRecords(const Database& database, const std::function<void(core::Record)>& onRecord,
                 const DamageHandler& onDamage);
void scanEntries(const Database& database, const std::function<void(core::StoredEntry)>& onEntry,
                 const DamageHandler& onDamage);
/// Throws Corruption, with the remedy.
DamageHandler refusingDamage(const Database& database);

class RecordReader {
public:
    explicit RecordReader(const Database& database);

    /// Throws Corruption.
    std::vector<core::Record> read(std::string_view kind, std::string_view firstKey, std::size_t most);

private:
    const Database& database_;
    Statement select_;
};

/// Changes records and entries, within the caller's transaction.
class RowWriter {
public:
    explicit RowWriter(const Database& database);

    void apply(const core::Record& record);
    void apply(const core::change::EraseRecord& erase);
    void apply(const core::StoredEntry& entry);
    void apply(const core::change::EraseEntry& erase);

private:
    Statement putRecord_;
    Statement eraseRecord_;
    Statement putEntry_;
    Statement eraseEntry_;
};

} // namespace orchard::store
