#include "bodies.hpp"

#include "format.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace orchard::store {
namespace {

constexpr std::int64_t chunkSize = 256 * kibibyte;
/// The `start` of a body that shares no chunk.
constexpr std::int64_t alone = -1;
/// The bodies of a shared chunk are found by scanning their range of ids, so that range is kept short.
constexpr std::int64_t maxIdSpread = 4096;
/// A writer that is never idle cannot leave all evacuation to tidy().
constexpr std::int64_t sparseChunksSparedWhenBusy = 64;

constexpr const char* findBodySql = "SELECT chunk, start, size, checksum FROM bodies WHERE id = ?";

struct Location {
    explicit Location(const Rows& row)
        : chunk(row.integer(0)), start(row.integer(1)), size(row.integer(2)), checksum(row.integer(3)) {}

    std::int64_t chunk;
    std::int64_t start;
    std::int64_t size;
    std::int64_t checksum;
};

std::string readBytes(const Database& database, const Location& location) {
    // A damaged size must not decide how much is allocated, so a large one has to show its last byte first.
    if (const std::int64_t last = location.size - 1; last >= chunkSize) {
        char byte = 0;
        database.readBlob("chunks", "bytes", location.chunk + last / chunkSize, last % chunkSize, {&byte, 1});
    }
    std::string bytes(static_cast<std::size_t>(std::max<std::int64_t>(location.size, 0)), '\0');
    for (std::int64_t done = 0; done < location.size; done += chunkSize) {
        const auto size = static_cast<std::size_t>(std::min(chunkSize, location.size - done));
        database.readBlob("chunks", "bytes", location.chunk + done / chunkSize,
                          location.start == alone ? 0 : location.start, {bytes.data() + done, size});
    }
    return bytes;
}

} // namespace

BodyWriter::BodyWriter(const Database& database)
    : database_(database), insertBody_(database, "INSERT OR IGNORE INTO bodies VALUES(?, ?, ?, ?, ?)"),
      findBody_(database, findBodySql), deleteBody_(database, "DELETE FROM bodies WHERE id = ?"),
      insertChunk_(database, "INSERT INTO chunks VALUES(?, ?)"),
      deleteChunk_(database, "DELETE FROM chunks WHERE id = ?"),
      insertShared_(database, "INSERT INTO shared_chunks VALUES(?1, ?2, ?3, ?4, ?4)"),
      reduceShared_(database, "UPDATE shared_chunks SET live = live - ?2 WHERE id = ?1"),
      deleteSharedIfEmptied_(database, "DELETE FROM shared_chunks WHERE id = ? AND live = ?"),
      deleteShared_(database, "DELETE FROM shared_chunks WHERE id = ?"),
      selectSparse_(database,
                    "SELECT id FROM shared_chunks INDEXED BY chunks_to_evacuate WHERE size > live * 2 ORDER BY id "
                    "DESC LIMIT ? OFFSET ?"),
      selectSurvivors_(database,
                       "SELECT chunk, start, b.size, checksum, b.id FROM shared_chunks s JOIN bodies b"
                       " ON b.id BETWEEN first_body AND last_body AND chunk = s.id WHERE s.id = ? ORDER BY b.id"),
      nextChunk_(database.queryInteger("SELECT max(id) FROM chunks") + 1) {}

void BodyWriter::write(core::BodyId id, const core::SharedBytes& bytes) {
    add({id, bytes, checksumOf(*bytes)});
}

void BodyWriter::add(Body body) {
    const std::int64_t size = std::ssize(*body.bytes);
    const bool mayShare = size > 0 && size <= chunkSize / 2;
    if (!waiting_.empty() && (!mayShare || waitingBytes_ + size > chunkSize || body.id <= waiting_.back().id ||
                              body.id - waiting_.front().id > maxIdSpread)) {
        writeWaiting();
    }
    if (mayShare) {
        waiting_.push_back(std::move(body));
        waitingBytes_ += size;
    } else {
        writeAlone(body);
    }
}

void BodyWriter::writeAlone(const Body& body) {
    locate(body, body.bytes->empty() ? 0 : nextChunk_, alone);
    for (std::size_t done = 0; done < body.bytes->size(); done += chunkSize) {
        insertChunk_.run(nextChunk_++, std::string_view(*body.bytes).substr(done, chunkSize));
    }
}

void BodyWriter::writeWaiting() {
    const std::vector<Body> bodies = std::exchange(waiting_, {});
    if (bodies.size() == 1) {
        writeAlone(bodies.front());
    } else if (!bodies.empty()) {
        const std::int64_t chunk = nextChunk_++;
        std::string bytes;
        bytes.reserve(static_cast<std::size_t>(waitingBytes_));
        for (const Body& body : bodies) {
            locate(body, chunk, std::ssize(bytes));
            bytes += *body.bytes;
        }
        insertChunk_.run(chunk, bytes);
        insertShared_.run(chunk, bodies.front().id, bodies.back().id, std::ssize(bytes));
    }
    waitingBytes_ = 0;
}

void BodyWriter::locate(const Body& body, std::int64_t chunk, std::int64_t start) {
    const auto insert = [&] { return insertBody_.run(body.id, chunk, start, std::ssize(*body.bytes), body.checksum); };
    if (!insert()) {
        erase(body.id);
        insert();
    }
}

void BodyWriter::erase(core::BodyId id) {
    const auto waiting = std::ranges::lower_bound(waiting_, id, {}, &Body::id);
    if (waiting != waiting_.end() && waiting->id == id) {
        waitingBytes_ -= std::ssize(*waiting->bytes);
        waiting_.erase(waiting);
    }
    std::optional<Location> location;
    if (Rows row = findBody_.query(id); row.next()) {
        location.emplace(row);
    } else {
        return;
    }
    deleteBody_.run(id);
    if (location->start != alone) {
        releasedBytes_[location->chunk] += location->size;
        return;
    }
    std::int64_t done = 0;
    while (done < location->size && deleteChunk_.run(location->chunk + done / chunkSize)) {
        done += chunkSize;
    }
}

void BodyWriter::finish() {
    writeWaiting();
    if (const std::int64_t touched = std::ssize(releasedBytes_); touched > 0) {
        // A chunk turns sparse only by losing more than it keeps, so moving as much as was erased keeps up.
        std::int64_t allowance = releaseSharedChunks();
        for (const std::int64_t chunk : sparseChunks(sparseChunksSparedWhenBusy, touched)) {
            if ((allowance -= evacuate(chunk)) <= 0) {
                break;
            }
        }
        writeWaiting();
    }
}

/// Returns how many bytes have died in them.
std::int64_t BodyWriter::releaseSharedChunks() {
    std::int64_t total = 0;
    for (const auto& [chunk, bytes] : releasedBytes_) {
        total += bytes;
        if (deleteSharedIfEmptied_.run(chunk, bytes)) {
            deleteChunk_.run(chunk);
        } else {
            reduceShared_.run(chunk, bytes);
        }
    }
    releasedBytes_.clear();
    return total;
}

std::vector<std::int64_t> BodyWriter::sparseChunks(std::int64_t spared, std::int64_t limit) {
    std::vector<std::int64_t> chunks;
    for (Rows rows = selectSparse_.query(limit, spared); rows.next();) {
        chunks.push_back(rows.integer(0));
    }
    std::ranges::reverse(chunks);
    return chunks;
}

std::int64_t BodyWriter::evacuate(std::int64_t chunk) {
    std::vector<Body> survivors;
    for (Rows rows = selectSurvivors_.query(chunk); rows.next();) {
        // The old checksum moves along, so that a damaged body is still found to be so.
        const Location location(rows);
        survivors.push_back(
            {rows.integer(4), std::make_shared<const std::string>(readBytes(database_, location)), location.checksum});
    }
    std::int64_t moved = 0;
    for (Body& body : survivors) {
        moved += std::ssize(*body.bytes);
        deleteBody_.run(body.id);
        add(std::move(body));
    }
    deleteShared_.run(chunk);
    deleteChunk_.run(chunk);
    return moved;
}

BodyReader::BodyReader(const Database& database) : database_(database), findBody_(database, findBodySql) {}

std::string BodyReader::read(core::BodyId id) {
    const auto damaged = [&](const std::string& how) {
        return core::DamagedBody("message body " + std::to_string(id) + " in " + database_.path() + " " + how);
    };
    try {
        Rows row = findBody_.query(id); // Holds one snapshot for all the chunks.
        if (!row.next()) {
            throw damaged("is missing");
        }
        const Location location(row);
        std::string bytes = readBytes(database_, location);
        if (checksumOf(bytes) != location.checksum) {
            throw damaged("fails its checksum");
        }
        return bytes;
    } catch (const Corruption&) {
        throw damaged("lies in a damaged page");
    }
}

} // namespace orchard::store
