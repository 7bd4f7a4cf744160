#include "format.hpp"

#include "log_format.hpp"
#include "recent.hpp"
#include "tables.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include <endian.h>
#include <zlib.h>

namespace orchard::store {
namespace {

constexpr std::int64_t applicationId = 0x4F524348; // "ORCH"

constexpr const char* firstSchema = R"(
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

/// It rewrites no row, and moves no table from the page where salvage looks for it: the last root takes the place of
/// one that is dropped. SQLite never uses `sparse_chunks`, because it turns that comparison round in a query.
constexpr const char* stepToFormat2 = R"(
    ALTER TABLE entries ADD COLUMN rank INTEGER DEFAULT 0;
    ALTER TABLE entries ADD COLUMN message_key INTEGER DEFAULT 0;
    CREATE INDEX chunks_to_evacuate ON shared_chunks(id) WHERE size > live * 2;
    DROP INDEX sparse_chunks;
    CREATE INDEX entries_by_body ON entries(body);
    CREATE TABLE checkpoint(id INTEGER PRIMARY KEY, bytes BLOB);
    DROP TABLE recent;
    PRAGMA user_version = 2;
)";

void requireVersion(const std::string& path, std::int64_t version) {
    if (version > formatVersion) {
        throw core::StoreError(path + " has format " + std::to_string(version) + ", but this Orchard reads only " +
                               std::to_string(formatVersion) + "; use the newer Orchard that wrote it");
    }
}

} // namespace

void createDatabase(const Folder& folder) {
    if (fileSize(folder.log()).value_or(0) > 0 || fileSize(folder.wal()).value_or(0) > 0) {
        throw core::StoreError(folder.database() + " is missing but its log is there; put it back, or empty " +
                               folder.path + " to start afresh");
    }
    buildDatabase(folder, [](const Database&) {});
}

void buildDatabase(const Folder& folder, const std::function<void(const Database&)>& fill) {
    folder.startDraft();
    {
        // Nobody sees the draft, so it needs no journal and one sync.
        const Database draft(folder.draft(), Database::Access::Write);
        draft.execute("PRAGMA page_size = " + std::to_string(pageSize) +
                      "; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL;"
                      "BEGIN; PRAGMA application_id = " +
                      std::to_string(applicationId) + ";" + firstSchema + stepToFormat2);
        writeRound(draft, Round().next());
        draft.execute("COMMIT");
        fill(draft);
        draft.execute("PRAGMA journal_mode = WAL");
        draft.syncFile();
    }
    folder.publishDraft();
}

std::int64_t versionInHeader(std::string_view header) {
    constexpr std::size_t offset = 60;
    return static_cast<std::uint32_t>(wire::Reader(header.substr(offset), wire::ByteOrder::Big).int32());
}

bool isOwnHeader(const std::string& path, std::string_view header) {
    constexpr std::size_t applicationOffset = 68;
    if (wire::Reader(header.substr(applicationOffset), wire::ByteOrder::Big).int32() != applicationId) {
        return false;
    }
    requireVersion(path, versionInHeader(header));
    return true;
}

void requireKnownHeader(const Folder& folder) {
    std::array<char, 100> header{};
    const Database database(folder.database(), Database::Access::Read);
    const int result = database.file().pMethods->xRead(&database.file(), header.data(), sizeof header, 0);
    database.require(result == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : result);
    if (!isOwnHeader(folder.database(), {header.data(), header.size()})) {
        throw core::StoreError(folder.database() + " is damaged or is not an Orchard store" +
                               remedyFor(folder.database()));
    }
}

void requireKnownVersion(const Database& database) {
    requireVersion(database.path(), database.queryInteger("PRAGMA user_version"));
}

void upgradeDatabase(const Database& database) {
    if (database.queryInteger("PRAGMA user_version") != 1) {
        return;
    }
    // The index must not be made from a damaged entry, or its body would be taken for loose.
    const NetChanges recent = readRecent(database);
    scanRecords(database, [](const core::Record&) {}, refusingDamage(database));
    scanEntries(database, [](const core::StoredEntry&) {}, refusingDamage(database));
    // The index is sorted in a temporary file, not in memory.
    database.execute(std::string("PRAGMA temp_store = FILE; BEGIN IMMEDIATE;") + stepToFormat2);
    Tables tables(database);
    tables.apply(recent);
    tables.bodies().finish();
    writeRound(database, Round().next());
    database.execute("COMMIT");
}

std::int64_t extendChecksum(std::int64_t checksum, std::string_view bytes) {
    const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
    return bytes.empty() ? checksum
                         : static_cast<std::int64_t>(crc32_z(static_cast<uLong>(checksum), data, bytes.size()));
}

bool flipUntil(std::span<std::byte> bytes, const std::function<bool()>& isRight) {
    for (std::byte& byte : bytes) {
        for (std::byte bit{1}; bit != std::byte{0}; bit <<= 1) {
            byte ^= bit;
            if (isRight()) {
                return true;
            }
            byte ^= bit;
        }
    }
    return false;
}

bool mendBit(std::int64_t initial, std::string& bytes, std::int64_t checksum) {
    // A CRC is linear, so the difference depends only on how far the wrong bit is from the end.
    constexpr std::uint32_t polynomial = 0xEDB88320;
    const auto difference = static_cast<std::uint64_t>(extendChecksum(initial, bytes) ^ checksum);
    if (std::popcount(difference) <= 1) {
        return true;
    }
    std::uint32_t effect = 1;
    for (std::size_t bit = bytes.size() * 8; bit-- > 0;) {
        effect = (effect >> 1) ^ ((effect & 1) != 0 ? polynomial : 0);
        if (effect == difference) {
            bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
            return true;
        }
    }
    return false;
}

std::int64_t checksumOf(std::string_view bytes) {
    return extendChecksum(0, bytes);
}

std::int64_t checksumOf(const core::Record& record) {
    return extendChecksum(extendChecksum(checksumOf(record.kind), record.key), record.value);
}

std::int64_t checksumOf(const core::StoredEntry& entry) {
    std::array<std::uint64_t, entryNumbers.size() + 2> numbers{};
    std::size_t count = 0;
    const auto add = [&](std::int64_t number) { numbers[count++] = htole64(static_cast<std::uint64_t>(number)); };
    for (const auto number : entryNumbers) {
        add(entry.*number);
    }
    if (hasAddedNumbers(entry)) {
        add(entry.rank);
        add(entry.messageKey);
    }
    return extendChecksum(checksumOf(entry.envelope),
                          {reinterpret_cast<const char*>(numbers.data()), count * sizeof numbers[0]});
}

std::optional<core::Record> intactRecordIn(const Rows& row) {
    core::Record record{std::string(row.bytes(0)), std::string(row.bytes(1)), std::string(row.bytes(2))};
    return checksumOf(record) == row.integer(3) ? std::optional(std::move(record)) : std::nullopt;
}

std::optional<core::StoredEntry> intactEntryIn(const Rows& row) {
    core::StoredEntry entry;
    int column = 0;
    for (const auto number : entryNumbers) {
        entry.*number = row.integer(column++);
    }
    entry.envelope = row.bytes(column++);
    const std::int64_t checksum = row.integer(column++);
    if (column < row.columnCount()) {
        entry.rank = row.integer(column++);
        entry.messageKey = row.integer(column);
    }
    return checksumOf(entry) == checksum ? std::optional(std::move(entry)) : std::nullopt;
}

void scanRecords(const Database& database, const std::function<void(core::Record)>& onRecord,
                 const DamageHandler& onDamage) {
    Statement select(database, "SELECT * FROM records ORDER BY kind, key");
    std::int64_t count = 0;
    for (Rows rows = select.query(); rows.next();) {
        ++count;
        if (std::optional<core::Record> record = intactRecordIn(rows)) {
            onRecord(std::move(*record));
        } else {
            onDamage("record " + std::to_string(count) + " in " + database.path() + " fails its checksum");
        }
    }
}

void scanEntries(const Database& database, const std::function<void(core::StoredEntry)>& onEntry,
                 const DamageHandler& onDamage) {
    Statement select(database, "SELECT * FROM entries ORDER BY queue, sequence");
    for (Rows rows = select.query(); rows.next();) {
        if (std::optional<core::StoredEntry> entry = intactEntryIn(rows)) {
            onEntry(std::move(*entry));
        } else {
            onDamage("entry " + std::to_string(rows.integer(1)) + " of queue " + std::to_string(rows.integer(0)) +
                     " in " + database.path() + " fails its checksum");
        }
    }
}

DamageHandler refusingDamage(const Database& database) {
    return [&database](const std::string& damage) { throw Corruption(damage + remedyFor(database.path())); };
}

RecordReader::RecordReader(const Database& database)
    : database_(database), select_(database, "SELECT * FROM records WHERE kind = ? AND key >= ? ORDER BY key") {}

std::vector<core::Record> RecordReader::read(std::string_view kind, std::string_view firstKey, std::size_t most) {
    std::vector<core::Record> records;
    for (Rows rows = select_.query(kind, firstKey); records.size() < most && rows.next();) {
        std::optional<core::Record> record = intactRecordIn(rows);
        if (!record) {
            throw Corruption("a record in " + database_.path() + " fails its checksum" + remedyFor(database_.path()));
        }
        records.push_back(std::move(*record));
    }
    return records;
}

RowWriter::RowWriter(const Database& database)
    : putRecord_(database, "REPLACE INTO records VALUES(?, ?, ?, ?)"),
      eraseRecord_(database, "DELETE FROM records WHERE kind = ? AND key = ?"),
      putEntry_(database, "REPLACE INTO entries VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
      eraseEntry_(database, "DELETE FROM entries WHERE queue = ? AND sequence = ?") {}

void RowWriter::apply(const core::Record& record) {
    putRecord_.run(record.kind, record.key, record.value, checksumOf(record));
}

void RowWriter::apply(const core::change::EraseRecord& erase) {
    eraseRecord_.run(erase.kind, erase.key);
}

void RowWriter::apply(const core::StoredEntry& entry) {
    std::apply(
        [&](auto... numbers) {
            putEntry_.run(entry.*numbers..., entry.envelope, checksumOf(entry), entry.rank, entry.messageKey);
        },
        entryNumbers);
}

void RowWriter::apply(const core::change::EraseEntry& erase) {
    eraseEntry_.run(erase.queue, erase.sequence);
}

} // namespace orchard::store
