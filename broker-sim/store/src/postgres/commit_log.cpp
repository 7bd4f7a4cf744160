#include "commit_log.hpp"

#include "columns.hpp"
#include "format.hpp"
#include "net_batch.hpp"
#include "rows.hpp"

#include <fmt/core.h>

namespace orchard::store::postgres {
namespace {

/// A part fills one page, which is cheaper to write and to delete than a value that TOAST cuts up.
constexpr std::int64_t logPartSize = 8000;

std::int64_t checksumOfPart(std::int64_t commit, std::int64_t start, std::int64_t size, std::string_view bytes) {
    return extendChecksum((commit + start + size) & 0xFFFFFFFF, bytes);
}

} // namespace

std::size_t appendToLog(Connection& connection, std::int64_t commit, const core::Batch& batch) {
    std::string bytes;
    bytes.reserve(weightOf(batch));
    wire::Writer writer(bytes, storedOrder);
    for (const core::Change& change : batch) {
        writeChange(writer, change);
    }
    Columns<std::int64_t, std::int64_t, std::int64_t, std::int64_t, std::string_view> parts(
        connection, "INSERT INTO log SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]),"
                    " unnest($4::bigint[]), unnest($5::bytea[])");
    for (std::int64_t start = 0; start < std::ssize(bytes); start += logPartSize) {
        const std::string_view part = std::string_view(bytes).substr(static_cast<std::size_t>(start), logPartSize);
        parts.add(commit, start, std::ssize(bytes), checksumOfPart(commit, start, std::ssize(bytes), part), part);
    }
    parts.send();
    return bytes.size();
}

// The head says where the log begins, since the dead rows before that may be millions.
NetChanges readLog(Connection& connection, const std::string& store) {
    const Result head = connection.query("SELECT settled, logged FROM head ORDER BY number DESC LIMIT 1");
    std::int64_t commit = head.integer(0, 0);
    std::int64_t commitsLeft = head.integer(0, 1);
    std::int64_t start = INT64_MAX;
    const auto requireIntact = [&](bool isIntact) {
        if (!isIntact) {
            throw core::StoreError(
                fmt::format("the log of {} is damaged, as seen at commit {}{}", store, commit, remedy));
        }
    };
    NetChanges logged;
    std::string bytes;
    for (bool hasMore = true; hasMore;) {
        const Result rows = connection.query(
            "SELECT * FROM log WHERE (number, start) > ($1, $2) ORDER BY number, start LIMIT 256", {commit, start});
        for (int row = 0; row < rows.size(); ++row) {
            const bool isSameCommit = std::exchange(commit, rows.integer(row, 0)) == commit;
            start = rows.integer(row, 1);
            const std::int64_t size = rows.integer(row, 2);
            requireIntact(start == std::ssize(bytes) && (start == 0 || isSameCommit) &&
                          rows.integer(row, 3) == checksumOfPart(commit, start, size, rows.bytes(row, 4)));
            bytes += rows.bytes(row, 4);
            if (std::ssize(bytes) >= size) {
                logged.add(decodeBatch(bytes));
                bytes.clear();
                --commitsLeft;
            }
        }
        hasMore = rows.size() > 0;
    }
    requireIntact(bytes.empty() && commitsLeft == 0);
    return logged;
}

void settleLog(Connection& connection, const NetChanges& logged, core::BodyId lastStoredBody) {
    const core::Batch batch = logged.asBatch();
    NetBatch(batch).send(connection, lastStoredBody);
    connection.send("DELETE FROM log WHERE number > (SELECT settled FROM head ORDER BY number DESC LIMIT 1)");
    connection.send("UPDATE head SET settled = number, logged = 0 WHERE number = (SELECT max(number) FROM head)");
}

} // namespace orchard::store::postgres
