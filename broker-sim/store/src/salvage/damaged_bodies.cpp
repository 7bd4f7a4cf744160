#include "damaged_bodies.hpp"

#include "format.hpp"

namespace orchard::store {
namespace {

const Database& withScratchTables(const Database& database) {
    database.execute(R"(
        CREATE TABLE scratch.places(id, doubtful, chunk, start, size, checksum,
            PRIMARY KEY(id, doubtful, chunk, start)) WITHOUT ROWID;
        CREATE TABLE scratch.chunk_rows(id, size, page, start, overflow, PRIMARY KEY(id, page, start)) WITHOUT ROWID;
        CREATE TABLE scratch.chunk_sizes(id INTEGER PRIMARY KEY, size))");
    return database;
}

/// A chunk's row starts with the header's size, a null for the id, and a varint of twice the length plus 12.
std::int64_t rowSizeOfChunk(std::int64_t length) {
    const std::int64_t type = 2 * length + 12;
    return length + (type < 1 << 7 ? 3 : type < 1 << 14 ? 4 : 5);
}

} // namespace

DamagedBodies::DamagedBodies(const Pages& pages, PageNumber bodiesRoot, PageNumber chunksRoot, PageNumber sharedRoot,
                             const Database& database)
    : pages_(pages), database_(withScratchTables(database)),
      nextPlace_(database, "SELECT min(id) FROM places WHERE id > ?"),
      findPlace_(database, "SELECT chunk, start, size, checksum, doubtful FROM places WHERE id = ? ORDER BY doubtful"),
      findChunk_(database, "SELECT size, page, start, overflow FROM chunk_rows WHERE id = ?"),
      findSize_(database, "SELECT size FROM chunk_sizes WHERE id = ?") {
    Statement addPlace(database_, "INSERT OR IGNORE INTO places VALUES(?, ?, ?, ?, ?, ?)");
    walkTree(pages, bodiesRoot, Keys::RowId, {[&](const TreeRow& row) {
                 const std::vector<Column> place = columnsOf(pages.read(row.payload), 5);
                 addPlace.run(row.id, std::int64_t{row.isIdDoubtful}, place[1].integer, place[2].integer,
                              place[3].integer, place[4].integer);
             }});
    Statement addSize(database_, "INSERT OR IGNORE INTO chunk_sizes VALUES(?, ?)");
    walkTree(pages, sharedRoot, Keys::RowId,
             {[&](const TreeRow& row) { addSize.run(row.id, columnsOf(pages.read(row.payload), 4)[3].integer); }});
    Statement addChunk(database_, "INSERT OR IGNORE INTO chunk_rows VALUES(?, ?, ?, ?, ?)");
    const auto onRow = [&](const TreeRow& row) {
        addChunk.run(row.id, row.payload.size, row.payload.page, row.payload.offset, row.payload.overflow);
    };
    const auto onLooseChains = [&](PageNumber page) {
        std::ranges::copy(pages.findLinked({Link::FirstOverflow, page}), std::back_inserter(looseChains_));
    };
    walkTree(pages, chunksRoot, Keys::RowId, {.onRow = onRow, .onLooseChains = onLooseChains});
}

core::BodyId DamagedBodies::after(core::BodyId id) {
    Rows row = nextPlace_.query(id);
    return row.next() ? row.integer(0) : 0;
}

/// A checksum does not cover the id. Of two rows that claim one with equal right, either may be another message's.
std::optional<DamagedBodies::Place> DamagedBodies::placeOf(core::BodyId id) {
    Rows rows = findPlace_.query(id);
    if (!rows.next()) {
        return std::nullopt;
    }
    const Place place{rows.integer(0), rows.integer(1), rows.integer(2), rows.integer(3)};
    const std::int64_t doubtful = rows.integer(4);
    while (rows.next()) {
        if (rows.integer(4) == doubtful && rows.integer(3) != place.checksum) {
            return std::nullopt;
        }
    }
    return place;
}

std::vector<Payload> DamagedBodies::rowsOf(std::int64_t chunk) {
    std::vector<Payload> found;
    for (Rows rows = findChunk_.query(chunk); rows.next();) {
        found.push_back({rows.integer(0), static_cast<PageNumber>(rows.integer(1)), rows.integer(2),
                         localSizeOf(rows.integer(0), Keys::RowId), static_cast<PageNumber>(rows.integer(3))});
    }
    return found;
}

/// A shared chunk holds many bodies, which must not all go with its id or with the page that it starts in.
std::vector<Payload> DamagedBodies::guessesAt(std::int64_t chunk) {
    std::vector<Payload> guesses{loadedFrom_};
    const std::vector<Payload> rows = rowsOf(chunk);
    for (int bit = 0; bit < 32 && rows.empty(); ++bit) {
        std::ranges::copy(rowsOf(chunk ^ std::int64_t{1} << bit), std::back_inserter(guesses));
    }
    if (Rows row = findSize_.query(chunk); row.next() && row.integer(0) > 0 && row.integer(0) < mebibyte) {
        const std::int64_t size = rowSizeOfChunk(row.integer(0));
        const std::int64_t localSize = localSizeOf(size, Keys::RowId);
        const Payload start = rows.empty() ? Payload{} : rows.front();
        guesses.push_back({size, start.page, start.offset, localSize, start.overflow});
        for (const PageNumber chain : looseChains_) {
            guesses.push_back({size, start.page, start.offset, localSize, chain});
        }
    }
    return guesses;
}

std::string_view DamagedBodies::bytesOf(const Payload& chunk) {
    if (chunk != loadedFrom_) {
        loaded_ = pages_.read(loadedFrom_ = chunk);
    }
    // The header's size follows from the row's, so damage to the header costs nothing.
    std::int64_t header = 3;
    while (rowSizeOfChunk(chunk.size - header) > chunk.size) {
        ++header;
    }
    return std::string_view(loaded_).substr(std::min(static_cast<std::size_t>(header), loaded_.size()));
}

core::SharedBytes DamagedBodies::readFrom(const Payload& first, const Place& place) {
    const auto size = static_cast<std::size_t>(place.size);
    const std::string_view start = bytesOf(first);
    std::string bytes(
        start.substr(std::min(static_cast<std::size_t>(std::max<std::int64_t>(place.start, 0)), start.size()), size));
    for (std::int64_t chunk = place.chunk; place.start < 0 && bytes.size() < size;) {
        const std::vector<Payload> rows = rowsOf(++chunk);
        if (rows.empty()) {
            break;
        }
        bytes += bytesOf(rows.front());
    }
    const bool isIntact = bytes.size() == size && checksumOf(bytes) == place.checksum;
    return isIntact ? std::make_shared<const std::string>(std::move(bytes)) : nullptr;
}

core::SharedBytes DamagedBodies::read(core::BodyId id) {
    constexpr std::int64_t longestBody = 256 * mebibyte;
    const std::optional<Place> place = placeOf(id);
    if (!place || place->size < 0 || place->size > longestBody) {
        return nullptr;
    }
    // An unreadable row gives zeros, which would pass for an empty body and its checksum.
    if (place->size == 0 && (place->chunk != 0 || place->start >= 0)) {
        return nullptr;
    }
    for (const auto candidates : {&DamagedBodies::rowsOf, &DamagedBodies::guessesAt}) {
        for (const Payload& chunk : (this->*candidates)(place->chunk)) {
            if (core::SharedBytes bytes = readFrom(chunk, *place)) {
                return bytes;
            }
        }
    }
    return nullptr;
}

} // namespace orchard::store
