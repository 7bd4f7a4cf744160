#include "format.hpp"

#include "recent.hpp"

#include <algorithm>
#include <tuple>

#include <endian.h>
#include <zlib.h>

namespace orchard::store {
namespace {

constexpr std::int64_t formatVersion = 1;
constexpr std::int64_t applicationId = 0x4F524348; // "ORCH"

constexpr const char* schema = R"(
    CREATE TABLE records(kind BLOB, key BLOB, value BLOB, checksum INTEGER, PRIMARY KEY(kind, key)) WITHOUT ROWID;
    CREATE TABLE entries(queue INTEGER, sequence INTEGER, body INTEGER, size INTEGER, priority INTEGER,
        expires_at INTEGER, deliver_at INTEGER, group_key INTEGER, correlation_key INTEGER, backouts INTEGER,
        failures INTEGER, stamp BLOB, checksum INTEGER, PRIMARY KEY(queue, sequence)) WITHOUT ROWID;
    CREATE TABLE bodies(id INTEGER PRIMARY KEY, chunk INTEGER, start INTEGER, size INTEGER, checksum INTEGER);
    CREATE TABLE chunks(id INTEGER PRIMARY KEY, bytes BLOB);
    CREATE TABLE shared_chunks(id INTEGER PRIMARY KEY, first_body INTEGER, last_body INTEGER, size INTEGER,
        live INTEGER);
    CREATE INDEX sparse_chunks ON shared_chunks(id) WHERE live * 2 < size;
    CREATE TABLE recent(id INTEGER PRIMARY KEY, bytes BLOB);
)";

void requireVersion(const std::string& path, std::int64_t version) {
    if (version > formatVersion) {
        throw core::StoreError(path + " has format " + std::to_string(version) + ", but this Orchard reads only " +
                               std::to_string(formatVersion) + "; use the newer Orchard that wrote it");
    }
}

} // namespace

void createDatabase(const Folder& folder) {
    if (fileSize(folder.log()).value_or(0) > 0) {
        throw core::StoreError(folder.database() + " is missing but its log is there; put it back, or empty " +
                               folder.path + " to start afresh");
    }
    folder.startDraft();
    {
        // Nobody sees the draft, so it needs no journal and one sync.
        const Database draft(folder.draft(), Database::Access::Write);
        draft.execute("PRAGMA page_size = " + std::to_string(pageSize) +
                      "; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL;"
                      "BEGIN; PRAGMA application_id = " +
                      std::to_string(applicationId) + "; PRAGMA user_version = " + std::to_string(formatVersion) + ";" +
                      schema);
        RecentWriter(draft).clear();
        draft.execute("COMMIT; PRAGMA journal_mode = WAL");
        draft.syncFile();
    }
    folder.publishDraft();
}

void requireKnownHeader(const Folder& folder) {
    constexpr std::size_t versionWord = 15;
    constexpr std::size_t applicationWord = 17;
    std::array<std::uint32_t, 25> header{};
    const Database database(folder.database(), Database::Access::Read);
    const int result = database.file().pMethods->xRead(&database.file(), header.data(), sizeof header, 0);
    database.require(result == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : result);
    if (be32toh(header[applicationWord]) != applicationId) {
        throw core::StoreError(folder.database() +
                               " is damaged or is not an Orchard store; restore a backup or choose another folder");
    }
    requireVersion(folder.database(), be32toh(header[versionWord]));
}

void requireKnownVersion(const Database& database) {
    requireVersion(database.path(), database.queryInteger("PRAGMA user_version"));
}

std::int64_t extendChecksum(std::int64_t checksum, std::string_view bytes) {
    const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
    return bytes.empty() ? checksum
                         : static_cast<std::int64_t>(crc32_z(static_cast<uLong>(checksum), data, bytes.size()));
}

std::int64_t checksumOf(std::string_view bytes) {
    return extendChecksum(0, bytes);
}

std::int64_t checksumOf(const core::Record& record) {
    return extendChecksum(extendChecksum(checksumOf(record.kind), record.key), record.value);
}

std::int64_t checksumOf(const core::StoredEntry& entry) {
    std::array<std::uint64_t, entryNumbers.size()> numbers{};
    std::ranges::transform(entryNumbers, numbers.begin(),
                           [&](auto number) { return htole64(static_cast<std::uint64_t>(entry.*number)); });
    return extendChecksum(checksumOf(entry.envelope), {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
}

void readRecords(const Database& database, const std::function<void(core::Record)>& onRecord,
                 const DamageHandler& onDamage) {
    Statement select(database, "SELECT * FROM records ORDER BY kind, key");
    std::int64_t count = 0;
    for (Rows rows = select.query(); rows.next();) {
        ++count;
        core::Record record{std::string(rows.bytes(0)), std::string(rows.bytes(1)), std::string(rows.bytes(2))};
        if (checksumOf(record) == rows.integer(3)) {
            onRecord(std::move(record));
        } else {
            onDamage("record " + std::to_string(count) + " in " + database.path() + " fails its checksum");
        }
    }
}

void readEntries(const Database& database, const std::function<void(core::StoredEntry)>& onEntry,
                 const DamageHandler& onDamage) {
    Statement select(database, "SELECT * FROM entries ORDER BY queue, sequence");
    for (Rows rows = select.query(); rows.next();) {
        core::StoredEntry entry;
        int column = 0;
        for (const auto number : entryNumbers) {
            entry.*number = rows.integer(column++);
        }
        entry.envelope = rows.bytes(column++);
        if (checksumOf(entry) == rows.integer(column)) {
            onEntry(std::move(entry));
        } else {
            onDamage("entry " + std::to_string(entry.sequence) + " of queue " + std::to_string(entry.queue) + " in " +
                     database.path() + " fails its checksum");
        }
    }
}

RowWriter::RowWriter(const Database& database)
    : putRecord_(database, "REPLACE INTO records VALUES(?, ?, ?, ?)"),
      eraseRecord_(database, "DELETE FROM records WHERE kind = ? AND key = ?"),
      putEntry_(database, "REPLACE INTO entries VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
      eraseEntry_(database, "DELETE FROM entries WHERE queue = ? AND sequence = ?") {}

void RowWriter::apply(const core::Record& record) {
    putRecord_.run(record.kind, record.key, record.value, checksumOf(record));
}

void RowWriter::apply(const core::change::EraseRecord& erase) {
    eraseRecord_.run(erase.kind, erase.key);
}

void RowWriter::apply(const core::StoredEntry& entry) {
    std::apply([&](auto... numbers) { putEntry_.run(entry.*numbers..., entry.envelope, checksumOf(entry)); },
               entryNumbers);
}

void RowWriter::apply(const core::change::EraseEntry& erase) {
    eraseEntry_.run(erase.queue, erase.sequence);
}

} // namespace orchard::store
