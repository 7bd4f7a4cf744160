#include "net_batch.hpp"

#include "changes.hpp"
#include "columns.hpp"
#include "format.hpp"
#include "rows.hpp"

// No statement has a join, which could be planned badly on a table that was empty at the time. A subquery with OFFSET
// is never merged into one. Whatever is written is erased first, which is cheaper than ON CONFLICT.
namespace orchard::store::postgres {
namespace {

using Number = std::int64_t;
using Bytes = std::string_view;

/// Calls `take` with the first and last of each run of neighbours, which costs the index one search.
void forEachRun(auto each, auto end, const auto& areNeighbours, const auto& take) {
    while (each != end) {
        const auto first = each;
        auto last = each;
        while (++each != end && areNeighbours(last->first, each->first)) {
            last = each;
        }
        take(first->first, last->first);
    }
}

} // namespace

NetBatch::NetBatch(const core::Batch& batch) {
    namespace change = core::change;
    if (std::ranges::any_of(batch,
                            [](const auto& each) { return std::holds_alternative<change::ReleaseBody>(each); })) {
        named_.emplace();
    }
    const auto setBody = [this](core::BodyId id, const std::string* bytes) {
        bodies_.insert_or_assign(bodies_.end(), id, bytes);
        releases_.erase(id);
    };
    std::int64_t place = 0;
    const Overloaded take{
        [&](const change::WriteBody& body) { setBody(body.id, body.bytes.get()); },
        [&](const change::EraseBody& body) { setBody(body.id, nullptr); },
        [&](const change::ReleaseBody& body) {
            if ((*named_)[body.id] == 0) {
                releases_[body.id] = place;
            }
        },
        [&](const core::StoredEntry& entry) { setEntry(entry.queue, entry.sequence, place, &entry); },
        [&](const change::EraseEntry& entry) { setEntry(entry.queue, entry.sequence, place, nullptr); },
        [&](const core::Record& record) { records_[{record.kind, record.key}] = &record; },
        [&](const change::EraseRecord& record) { records_[{record.kind, record.key}] = nullptr; }};
    for (const core::Change& each : batch) {
        ++place;
        std::visit(take, each);
    }
}

void NetBatch::setEntry(core::QueueId queue, std::int64_t sequence, std::int64_t place,
                        const core::StoredEntry* written) {
    EntryChange& change = entries_.try_emplace(entries_.end(), {queue, sequence}, EntryChange{place})->second;
    if (named_ && change.written != nullptr) {
        --(*named_)[change.written->body];
    }
    if (named_ && written != nullptr) {
        ++(*named_)[written->body];
    }
    change.written = written;
}

void NetBatch::send(Connection& connection, core::BodyId lastStoredBody) const {
    eraseBodies(connection, lastStoredBody);
    writeBodies(connection);
    releaseBodies(connection);
    eraseEntries(connection);
    writeEntries(connection);
    replaceRecords(connection);
}

void NetBatch::eraseBodies(Connection& connection, core::BodyId lastStoredBody) const {
    Columns<Number, Number> runs(connection, R"(
        DELETE FROM bodies WHERE ctid = ANY (ARRAY(
            SELECT found.ctid FROM unnest($1::bigint[], $2::bigint[]) AS run(low, high),
                LATERAL (SELECT ctid FROM bodies WHERE id BETWEEN low AND high OFFSET 0) AS found)))");
    forEachRun(
        bodies_.begin(), bodies_.upper_bound(lastStoredBody), [](Number id, Number next) { return id + 1 == next; },
        [&](Number low, Number high) { runs.add(low, high); });
    runs.send();
}

void NetBatch::writeBodies(Connection& connection) const {
    Columns<Number, Number, Number, Number, Bytes> parts(
        connection, "INSERT INTO bodies SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]),"
                    " unnest($4::bigint[]), unnest($5::bytea[])");
    for (const auto& [id, bytes] : bodies_) {
        if (bytes == nullptr) {
            continue;
        }
        const std::int64_t checksum = checksumOfBody(id, *bytes);
        for (std::int64_t start = 0; start == 0 || start < std::ssize(*bytes); start += partSize) {
            parts.add(id, start, std::ssize(*bytes), checksum,
                      Bytes(*bytes).substr(static_cast<std::size_t>(start), partSize));
        }
    }
    parts.send();
}

/// The table still has the entries from before the batch. A body goes if those that name it are all changed before its
/// release: none is changed later, and there are no more of them than are changed.
void NetBatch::releaseBodies(Connection& connection) const {
    if (releases_.empty()) {
        return;
    }
    Numbers ids, releasePlaces, queues, sequences, changePlaces;
    for (const auto& [id, place] : releases_) {
        ids.add(id);
        releasePlaces.add(place);
    }
    for (const auto& [key, change] : entries_) {
        queues.add(key.first);
        sequences.add(key.second);
        changePlaces.add(change.firstPlace);
    }
    connection.send(R"(
        DELETE FROM bodies WHERE ctid = ANY (ARRAY(
            SELECT found.ctid FROM (
                SELECT target, count(changed) AS going FROM (
                    SELECT target, released, NULL::bigint FROM unnest($1::bigint[], $2::bigint[]) AS r(target, released)
                    UNION ALL
                    SELECT (SELECT body FROM entries WHERE queue = q AND sequence = s), NULL, changed
                    FROM unnest($3::bigint[], $4::bigint[], $5::bigint[]) AS c(q, s, changed)
                ) AS event(target, released, changed)
                GROUP BY target HAVING max(released) > coalesce(max(changed), 0) OFFSET 0) AS candidate,
                LATERAL (SELECT ctid FROM bodies WHERE id = target
                         AND (SELECT 1 FROM entries WHERE body = target OFFSET going LIMIT 1) IS NULL OFFSET 0) AS found)))",
                    {ids, releasePlaces, queues, sequences, changePlaces});
}

void NetBatch::eraseEntries(Connection& connection) const {
    Columns<Number, Number, Number> runs(connection, R"(
        DELETE FROM entries WHERE ctid = ANY (ARRAY(
            SELECT found.ctid FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS run(q, low, high),
                LATERAL (SELECT ctid FROM entries WHERE queue = q AND sequence BETWEEN low AND high OFFSET 0) AS found)))");
    forEachRun(
        entries_.begin(), entries_.end(),
        [](const auto& key, const auto& next) { return key.first == next.first && key.second + 1 == next.second; },
        [&](const auto& low, const auto& high) { runs.add(low.first, low.second, high.second); });
    runs.send();
}

void NetBatch::writeEntries(Connection& connection) const {
    Columns<Number, Number, Number, Number, Bytes> rows(
        connection, "INSERT INTO entries SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]),"
                    " unnest($4::bigint[]), unnest($5::bytea[])");
    for (const auto& [key, change] : entries_) {
        if (const core::StoredEntry* entry = change.written) {
            rows.add(entry->queue, entry->sequence, entry->body, checksumOf(*entry), restOf(*entry));
        }
    }
    rows.send();
}

void NetBatch::replaceRecords(Connection& connection) const {
    Columns<Bytes, Bytes> keys(connection, R"(
        DELETE FROM records WHERE ctid = ANY (ARRAY(
            SELECT found.ctid FROM unnest($1::bytea[], $2::bytea[]) AS wanted(a, b),
                LATERAL (SELECT ctid FROM records
                         WHERE kind = a AND substr(key, 1, 1024) = substr(b, 1, 1024) AND key = b OFFSET 0) AS found)))");
    for (const auto& [name, record] : records_) {
        keys.add(name.first, name.second);
    }
    keys.send();
    Columns<Number, Bytes, Bytes, Bytes> rows(connection,
                                              "INSERT INTO records SELECT unnest($1::bigint[]), unnest($2::bytea[]),"
                                              " unnest($3::bytea[]), unnest($4::bytea[])");
    for (const auto& [name, record] : records_) {
        if (record != nullptr) {
            rows.add(checksumOf(*record), record->kind, record->key, record->value);
        }
    }
    rows.send();
}

} // namespace orchard::store::postgres
