#include "database_snapshot.hpp"

#include "commit_log.hpp"
#include "net_batch.hpp"
#include "reads.hpp"
#include "rows.hpp"

#include <fmt/core.h>

namespace orchard::store::postgres {
namespace {

std::string chooseQueueManager(const Address& address, std::string wanted) {
    Connection connection(address, commandPatience);
    const std::vector<std::string> names = Schema::list(connection);
    if (wanted.empty() && names.size() == 1) {
        return names.front();
    }
    if (std::ranges::count(names, wanted) == 0) {
        throw core::StoreError(address.description() +
                               (names.empty() ? " holds no queue manager"
                                              : fmt::format(" holds {}{}; choose with --qmgr", api::joined(names, ", "),
                                                            wanted.empty() ? "" : ", but no " + wanted)));
    }
    return wanted;
}

} // namespace

DatabaseSnapshot::DatabaseSnapshot(const std::string& url, std::string queueManager, Address::Use use)
    : DatabaseSnapshot(Address(url, use), std::move(queueManager), use) {}

DatabaseSnapshot::DatabaseSnapshot(const Address& address, std::string queueManager, Address::Use use)
    : queueManager_(chooseQueueManager(address, std::move(queueManager))), schema_(address, queueManager_),
      connection_(schema_.connect(commandPatience)) {
    if (!schema_.exists(*connection_)) {
        throw core::StoreError(description() + " is not an Orchard store");
    }
    if (use == Address::Use::Writing) {
        keepOwnersOut();
        // This makes the counts exact. It is never committed, and leaves the head alone, or a standby would take it
        // for a stuck commit.
        const core::Batch logged = readLog(*connection_, description()).asBatch();
        NetBatch(logged).send(*connection_, INT64_MAX);
        connection_->sync();
    } else {
        connection_->query("BEGIN ISOLATION LEVEL REPEATABLE READ");
        logged_ = readLog(*connection_, description());
    }
}

// Every commit, renewal and takeover changes one of the two rows. An owner that is only cut off loses its lease.
void DatabaseSnapshot::keepOwnersOut() {
    const Result lease =
        connection_->query("SELECT holder, milliseconds = 0 OR pg_try_advisory_xact_lock(owner), renewals FROM lease");
    const auto isUnchanged = [&] {
        connection_->send("BEGIN");
        return connection_->query("SELECT renewals FROM lease, head FOR UPDATE").integer(0, 0) == lease.integer(0, 2);
    };
    if (!lease.isTrue(0, 1) || !isUnchanged()) {
        throw core::StoreError(
            fmt::format("{} is being served by {}; stop it and its standbys first", description(), lease.bytes(0, 0)));
    }
}

std::int64_t DatabaseSnapshot::countEntriesAndBodies() {
    return connection_->query("SELECT (SELECT count(*) FROM entries) + (SELECT count(*) FROM bodies WHERE start = 0)")
        .integer(0, 0);
}

void DatabaseSnapshot::forEachRecord(const Take& take, const OnDamage& onDamage) {
    for (Reads::Records found{.next = {{"", ""}}}; found.next;) {
        found = Reads(*connection_, description()).records(found.next->first, found.next->second, rowsPerRead);
        std::ranges::for_each(found.damage, onDamage);
        std::erase_if(found.intact,
                      [&](const core::Record& record) { return logged_.records.contains({record.kind, record.key}); });
        std::ranges::for_each(found.intact, take);
    }
    for (const auto& [name, value] : logged_.records) {
        if (value) {
            take(core::Record{name.first, name.second, *value});
        }
    }
}

void DatabaseSnapshot::forEachBody(const Take& take, const OnDamage& onDamage) {
    constexpr std::int64_t bytesPerRead = 4 << 20;
    for (const auto& [id, bytes] : logged_.bodies) {
        if (bytes) {
            take(core::change::WriteBody{id, bytes});
        }
    }
    Reads reads(*connection_, description());
    for (core::BodyId after = 0;;) {
        const Result rows = connection_->query(
            "SELECT id, size FROM bodies WHERE id > $1 AND start = 0 ORDER BY id LIMIT 256", {after});
        std::vector<core::BodyId> ids;
        for (std::int64_t bytes = 0; std::ssize(ids) < rows.size() && bytes < bytesPerRead;) {
            const int row = static_cast<int>(ids.size());
            bytes += std::clamp<std::int64_t>(rows.integer(row, 1), 0, bytesPerRead);
            ids.push_back(rows.integer(row, 0));
        }
        if (ids.empty()) {
            return;
        }
        after = std::max(after + 1, ids.back());
        std::erase_if(ids, [this](core::BodyId each) { return logged_.bodies.contains(each); });
        auto id = ids.begin();
        for (core::SharedBytes& bytes : reads.bodies(ids)) {
            bytes ? take(core::change::WriteBody{*id, std::move(bytes)})
                  : onDamage(fmt::format("message body {} of {} fails its checksum", *id, description()));
            ++id;
        }
    }
}

bool DatabaseSnapshot::hasBody(core::BodyId id, const std::function<bool()>& isInTable) const {
    const auto found = logged_.bodies.find(id);
    return found != logged_.bodies.end() ? found->second != nullptr : isInTable();
}

void DatabaseSnapshot::forEachEntry(const std::function<void(core::StoredEntry, bool)>& take,
                                    const OnDamage& onDamage) {
    for (const auto& [key, entry] : logged_.entries) {
        if (entry) {
            const core::BodyId body = entry->body;
            take(*entry, hasBody(body, [&] {
                return connection_->query("SELECT 1 FROM bodies WHERE id = $1 AND start = 0", {body}).size() > 0;
            }));
        }
    }
    for (std::pair<core::QueueId, std::int64_t> after{INT64_MIN, INT64_MIN};;) {
        const Result rows =
            connection_->query("SELECT *, (SELECT 1 FROM bodies WHERE id = body AND start = 0) FROM entries"
                               " WHERE (queue, sequence) > ($1, $2) ORDER BY queue, sequence LIMIT 1024",
                               {after.first, after.second});
        if (rows.size() == 0) {
            return;
        }
        for (int row = 0; row < rows.size(); ++row) {
            after = {rows.integer(row, 0), rows.integer(row, 1)};
            if (logged_.entries.contains(after)) {
                continue;
            }
            auto entry = intactEntryIn(rows, row);
            entry ? take(std::move(*entry), hasBody(rows.integer(row, 2), [&] { return rows.isTrue(row, 5); }))
                  : onDamage(fmt::format("entry {} of queue {} of {} fails its checksum", after.second, after.first,
                                         description()));
        }
    }
}

} // namespace orchard::store::postgres
