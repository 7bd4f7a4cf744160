#pragma once

#include "folder.hpp"
#include "sqlite.hpp"

#include <array>

namespace orchard::store {

constexpr std::int64_t kibibyte = 1024;
constexpr std::int64_t mebibyte = 1024 * kibibyte;
constexpr std::int64_t pageSize = 16 * kibibyte;

/// The integer columns of `entries`, in order.
constexpr std::array entryNumbers = [] {
    using Entry = core::StoredEntry;
    return std::array{&Entry::queue,          &Entry::sequence,  &Entry::body,      &Entry::size,
                      &Entry::priority,       &Entry::expiresAt, &Entry::deliverAt, &Entry::groupKey,
                      &Entry::correlationKey, &Entry::backouts,  &Entry::failures};
}();

void createDatabase(const Folder& folder);
/// The same, with what `fill` adds. The database appears whole or not at all.
void buildDatabase(const Folder& folder, const std::function<void(const Database&)>& fill);

/// Whether the start of a file is a store's. Throws if it is a newer one's.
bool isOwnHeader(const std::string& path, std::string_view header);
/// Refuses a file that is no store, or a newer one, by its header alone: nothing in the folder changes.
void requireKnownHeader(const Folder& folder);
/// The same for a version that may so far stand only in the log.
void requireKnownVersion(const Database& database);

std::int64_t extendChecksum(std::int64_t checksum, std::string_view bytes);
std::int64_t checksumOf(std::string_view bytes);
std::int64_t checksumOf(const core::Record& record);
std::int64_t checksumOf(const core::StoredEntry& entry);

/// Flips each bit in turn, and leaves the first that makes `isRight` true. False if none does.
bool flipUntil(std::span<std::byte> bytes, const std::function<bool()>& isRight);
/// Puts right one wrong bit of the bytes or of their checksum. False if there is more damage than that.
/// Other damage passes for one bit at odds of the bits to 2^32, so keep to a page.
bool mendBit(std::int64_t initial, std::string& bytes, std::int64_t checksum);

/// Each visits a whole table in the order of its key, and tells `onDamage` of a row that fails its checksum.
using DamageHandler = std::function<void(const std::string& description)>;
void readRecords(const Database& database, const std::function<void(core::Record)>& onRecord,
                 const DamageHandler& onDamage);
void readEntries(const Database& database, const std::function<void(core::StoredEntry)>& onEntry,
                 const DamageHandler& onDamage);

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
