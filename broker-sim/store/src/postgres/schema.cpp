#include "schema.hpp"

#include "settings.hpp"

#include <store/postgres.hpp>

#include <fmt/core.h>

namespace orchard::store::postgres {
namespace {

constexpr std::int64_t schemaVersion = 1;
constexpr std::string_view schemaPrefix = "orchard_";
constexpr std::size_t longestIdentifier = 63;

/// docs/maintainers/store-format.md describes these.
constexpr std::array definitions{
    "CREATE TABLE format (version bigint NOT NULL)",
    "CREATE TABLE lease (owner bigint NOT NULL, renewals bigint NOT NULL, milliseconds bigint NOT NULL,"
    " confirmed bigint NOT NULL, holder text NOT NULL, server_started timestamptz)",
    "INSERT INTO lease VALUES (0, 0, 0, 0, '', NULL)",
    // The index finds the row at once, however many dead versions a long snapshot keeps.
    "CREATE TABLE head (number bigint PRIMARY KEY, owner bigint NOT NULL, began bigint NOT NULL,"
    " last_body bigint NOT NULL, settled bigint NOT NULL, logged bigint NOT NULL)",
    "INSERT INTO head VALUES (0, 0, 0, 0, 0, 0)",
    R"(CREATE FUNCTION advance(writer bigint, next bigint, body bigint, appended bigint) RETURNS void
       LANGUAGE plpgsql AS $$
       BEGIN
           UPDATE head SET number = next, last_body = greatest(last_body, body), logged = logged + appended
               WHERE number = next - 1 AND owner = writer;
           IF NOT FOUND OR current_setting('fsync') = 'off' THEN
               RAISE 'commit % is fenced off', next USING ERRCODE = 'OR001';
           END IF;
       END $$)",
    "CREATE TABLE log (number bigint NOT NULL, start bigint NOT NULL, size bigint NOT NULL, checksum bigint NOT NULL,"
    " bytes bytea NOT NULL)",
    "CREATE INDEX log_in_order ON log (number, start)",
    // An index cannot hold a long key whole.
    "CREATE TABLE records (checksum bigint NOT NULL, kind bytea NOT NULL, key bytea NOT NULL, value bytea NOT NULL)",
    "CREATE INDEX records_by_key ON records (kind, substr(key, 1, 1024))",
    "CREATE TABLE entries (queue bigint, sequence bigint, body bigint NOT NULL, checksum bigint NOT NULL,"
    " rest bytea NOT NULL, PRIMARY KEY (queue, sequence))",
    "CREATE INDEX entries_by_body ON entries (body)",
    "CREATE TABLE bodies (id bigint, start bigint, size bigint NOT NULL, checksum bigint NOT NULL,"
    " bytes bytea NOT NULL, PRIMARY KEY (id, start))",
};

std::string quoteIdentifier(std::string_view name) {
    std::string quoted = "\"";
    for (const char each : name) {
        quoted.append(each == '"' ? 2 : 1, each);
    }
    return quoted + '"';
}

} // namespace

std::vector<std::string> Schema::list(Connection& connection) {
    const Result found =
        connection.query("SELECT nspname::text FROM pg_namespace n JOIN pg_class ON relnamespace = n.oid"
                         " WHERE relname = 'lease' AND starts_with(nspname::text, $1) ORDER BY 1",
                         {schemaPrefix});
    std::vector<std::string> names;
    for (int row = 0; row < found.size(); ++row) {
        names.emplace_back(found.bytes(row, 0).substr(schemaPrefix.size()));
    }
    return names;
}

Schema::Schema(Address address, const std::string& queueManager)
    : address_(std::move(address)), name_(quoteIdentifier(std::string(schemaPrefix) + queueManager)),
      description_(queueManager + " in " + address_.description()) {
    if (queueManager.empty() || schemaPrefix.size() + queueManager.size() > longestIdentifier) {
        throw core::StoreError(api::quote(queueManager) + " cannot be the name of a queue manager");
    }
}

std::unique_ptr<Connection> Schema::connect(Patience patience) const {
    auto connection = std::make_unique<Connection>(address_, std::move(patience));
    connection->send("SELECT set_config('search_path', $1, false)", {name_});
    configureSession(*connection);
    return connection;
}

bool Schema::exists(Connection& connection) const {
    if (!connection.query("SELECT to_regclass($1::text) IS NOT NULL", {name_ + ".format"}).isTrue(0, 0)) {
        return false;
    }
    if (const std::int64_t version = connection.query("SELECT version FROM format").integer(0, 0);
        version != schemaVersion) {
        throw core::StoreError(
            fmt::format("{} has format {}, but this Orchard reads only {}; use the Orchard that wrote it", description_,
                        version, schemaVersion));
    }
    return true;
}

void Schema::beginCreating(Connection& connection) const {
    // An administrator may have made it, for a user who cannot. IF NOT EXISTS would still need the privilege.
    const bool isMade = connection.query("SELECT to_regnamespace($1::text) IS NOT NULL", {name_}).isTrue(0, 0);
    connection.send("BEGIN");
    if (!isMade) {
        connection.send("CREATE SCHEMA " + name_);
    }
    for (const char* definition : definitions) {
        connection.send(definition);
    }
    connection.send("INSERT INTO format VALUES ($1)", {schemaVersion});
    // A value stays in its row if that fits a page, and is never compressed. A deep queue does not put off the vacuum.
    for (const auto& [table, column] :
         {std::pair{"records", "value"}, {"entries", "rest"}, {"bodies", "bytes"}, {"log", "bytes"}}) {
        connection.send(fmt::format("ALTER TABLE {0} ALTER {1} SET STORAGE EXTERNAL, ALTER {1} SET STATISTICS 0,"
                                    " SET (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.02,"
                                    " autovacuum_vacuum_cost_limit = 2000)",
                                    table, column));
    }
    // Or a publication of all tables would forbid updating and deleting in those that lack a primary key.
    for (const char* table : {"format", "lease", "log", "records"}) {
        connection.send(fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL", table));
    }
}

// A later owner may have passed the number, but then it began too early.
void Schema::requireReached(const Head& head, const Milestone& milestone) const {
    const std::int64_t kept = head.owner == milestone.owner ? head.commit : head.began - 1;
    if (milestone.commit > 0 && kept < milestone.commit) {
        throw GoneBackInTime(fmt::format(
            "{} has gone back in time: commit {} was confirmed, but the database has lost it, as after promoting an "
            "asynchronous replica or restoring a backup. Messages may be lost or come again. Bring back the server "
            "that has the commit, or start the queue manager again to accept the loss",
            description_, milestone.commit));
    }
}

void Schema::evictStuckWriters(Connection& connection) {
    connection.query(R"(
        SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND xact_start < now() - interval '400 ms' AND pid IN (
            SELECT pid FROM pg_locks
            WHERE relation IN (to_regclass('head'), to_regclass('lease')) AND mode = 'RowExclusiveLock' AND granted))");
}

} // namespace orchard::store::postgres
