#include "database_snapshot.hpp"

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
    } else {
        connection_->query("BEGIN ISOLATION LEVEL REPEATABLE READ");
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
        std::ranges::for_each(found.intact, take);
    }
}

void DatabaseSnapshot::forEachBody(const Take& take, const OnDamage& onDamage) {
    constexpr std::int64_t bytesPerRead = 4 << 20;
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
        auto id = ids.begin();
        for (core::SharedBytes& bytes : reads.bodies(ids)) {
            bytes ? take(core::change::WriteBody{*id, std::move(bytes)})
                  : onDamage(fmt::format("message body {} of {} fails its checksum", *id, description()));
            ++id;
        }
        after = std::max(after + 1, ids.back());
    }
}

void DatabaseSnapshot::forEachEntry(const std::function<void(core::StoredEntry, bool)>& take,
                                    const OnDamage& onDamage) {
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
            auto entry = intactEntryIn(rows, row);
            entry ? take(std::move(*entry), rows.isTrue(row, 5))
                  : onDamage(fmt::format("entry {} of queue {} of {} fails its checksum", after.second, after.first,
                                         description()));
        }
    }
}

} // namespace orchard::store::postgres
