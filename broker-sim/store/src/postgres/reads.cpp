#include "reads.hpp"

#include "rows.hpp"

#include <fmt/core.h>

namespace orchard::store::postgres {
namespace {

std::int64_t limitOf(std::size_t most) {
    return static_cast<std::int64_t>(std::min(most, rowsPerRead));
}

} // namespace

core::SharedBytes Reads::body(core::BodyId id) {
    const Result first = connection_.query("SELECT * FROM bodies WHERE id = $1 AND start = 0", {id});
    core::SharedBytes bytes = first.size() > 0 ? assemble(first, 0) : nullptr;
    if (!bytes) {
        throw core::DamagedBody(fmt::format("message body {} of {} {}", id, store_,
                                            first.size() > 0 ? "fails its checksum" : "is missing"));
    }
    return bytes;
}

std::vector<core::SharedBytes> Reads::bodies(std::span<const core::BodyId> ids) {
    constexpr std::size_t bodiesPerRead = 64;
    std::vector<core::SharedBytes> found;
    while (found.size() < ids.size()) {
        Numbers wanted;
        const std::size_t begin = found.size();
        found.resize(std::min(begin + bodiesPerRead, ids.size()));
        std::ranges::for_each(ids.subspan(begin, found.size() - begin), [&](core::BodyId id) { wanted.add(id); });
        const Result first = connection_.query(
            "SELECT found.*, place FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted(target, place),"
            " LATERAL (SELECT * FROM bodies WHERE id = target AND start = 0 OFFSET 0) AS found",
            {wanted});
        for (int row = 0; row < first.size(); ++row) {
            found.at(begin + static_cast<std::size_t>(first.integer(row, 5)) - 1) = assemble(first, row);
        }
    }
    return found;
}

core::SharedBytes Reads::assemble(const Result& firstParts, int row) {
    constexpr std::int64_t largestBelievable = 256 << 20;
    const core::BodyId id = firstParts.integer(row, 0);
    const std::int64_t size = firstParts.integer(row, 2);
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(std::clamp<std::int64_t>(size, 0, largestBelievable)));
    bytes = firstParts.bytes(row, 4);
    for (std::int64_t start = 0; start < std::ssize(bytes) && std::ssize(bytes) < size;) {
        start = std::ssize(bytes);
        const Result parts = connection_.query(
            "SELECT bytes FROM bodies WHERE id = $1 AND start >= $2 ORDER BY start LIMIT 8", {id, start});
        for (int part = 0; part < parts.size(); ++part) {
            bytes += parts.bytes(part, 0);
        }
    }
    const bool isIntact = std::ssize(bytes) == size && checksumOfBody(id, bytes) == firstParts.integer(row, 3);
    return isIntact ? std::make_shared<const std::string>(std::move(bytes)) : nullptr;
}

core::StoredEntries Reads::entries(core::EntryRange range, std::size_t most) {
    core::StoredEntries found;
    while (found.entries.size() < most) {
        const std::int64_t limit = limitOf(most - found.entries.size());
        const Result rows = connection_.query("SELECT * FROM entries WHERE queue = $1 AND sequence BETWEEN $2 AND $3"
                                              " ORDER BY sequence LIMIT $4",
                                              {range.queue, range.first, range.last, limit});
        for (int row = 0; row < rows.size(); ++row) {
            if (auto entry = intactEntryIn(rows, row)) {
                found.entries.push_back(std::move(*entry));
            } else {
                found.damage = fmt::format("entry {} of queue {} of {} fails its checksum{}", rows.integer(row, 1),
                                           range.queue, store_, remedy);
            }
        }
        if (rows.size() < limit || rows.integer(rows.size() - 1, 1) >= range.last) {
            break;
        }
        range.first = std::max(range.first, rows.integer(rows.size() - 1, 1)) + 1;
    }
    return found;
}

// Backwards, because a queue's dead rows are at its front.
std::vector<core::QueueId> Reads::queues() {
    const Result rows = connection_.query(R"(
        WITH RECURSIVE used(id) AS (
            SELECT (SELECT queue FROM entries ORDER BY queue DESC LIMIT 1)
            UNION ALL
            SELECT (SELECT queue FROM entries WHERE queue < id ORDER BY queue DESC LIMIT 1) FROM used WHERE id IS NOT NULL)
        SELECT id FROM used WHERE id IS NOT NULL ORDER BY id)");
    std::vector<core::QueueId> queues;
    for (int row = 0; row < rows.size(); ++row) {
        queues.push_back(rows.integer(row, 0));
    }
    return queues;
}

core::LooseBodies Reads::looseBodies(core::BodyId after, std::size_t count) {
    const Result rows = connection_.query("SELECT id, (SELECT 1 FROM entries WHERE body = id LIMIT 1) FROM bodies"
                                          " WHERE id > $1 AND start = 0 ORDER BY id LIMIT $2",
                                          {after, static_cast<std::int64_t>(std::min<std::size_t>(count, INT32_MAX))});
    core::LooseBodies loose;
    for (int row = 0; row < rows.size(); ++row) {
        loose.reached = rows.integer(row, 0);
        if (!rows.isTrue(row, 1)) {
            loose.ids.push_back(loose.reached);
        }
    }
    return loose;
}

Reads::Records Reads::records(std::string_view kind, std::string_view key, std::size_t most) {
    const Result rows = connection_.query(
        "SELECT * FROM records WHERE (kind, substr(key, 1, 1024)) >= ($1::bytea, substr($2::bytea, 1, 1024))"
        " AND (kind, key) >= ($1, $2) ORDER BY kind, substr(key, 1, 1024), key LIMIT $3",
        {kind, key, limitOf(most)});
    Records found;
    for (int row = 0; row < rows.size(); ++row) {
        if (auto record = intactRecordIn(rows, row)) {
            found.intact.push_back(std::move(*record));
        } else {
            found.damage.push_back(
                fmt::format("a record of kind {} of {} fails its checksum", api::quote(rows.bytes(row, 1)), store_));
        }
    }
    if (const int last = rows.size() - 1; last >= 0 && rows.size() == limitOf(most)) {
        found.next.emplace(rows.bytes(last, 1), std::string(rows.bytes(last, 2)) + '\0');
    }
    return found;
}

} // namespace orchard::store::postgres
