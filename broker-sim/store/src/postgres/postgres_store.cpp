#include "postgres_store.hpp"

#include "overlay.hpp"
#include "rows.hpp"

namespace orchard::store::postgres {

PostgresStore::PostgresStore(std::shared_ptr<Tenure> tenure, std::unique_ptr<Connection> connection,
                             std::int64_t renewals, core::BodyId lastBody, NetChanges logged)
    : tenure_(std::move(tenure)), renewer_(*tenure_, std::move(connection), renewals),
      committer_(*tenure_, lastBody, std::move(logged)),
      reading_(std::make_unique<Link>(*tenure_, Link::Job::Reading)) {}

/// Throws core::DamagedBody for damage of any kind. What was read is believed only if nobody can have taken over by
/// then, or a successor's erasures would pass for damage.
template <class Read>
std::invoke_result_t<Read, Reads> PostgresStore::read(const Read& read) {
    std::invoke_result_t<Read, Reads> result;
    std::string damage;
    try {
        (*reading_.lock())->run([&](Connection& connection) {
            try {
                result = read(Reads(connection, tenure_->schema().description()));
            } catch (const core::DamagedBody& error) {
                damage = error.what();
            }
        });
    } catch (const DamagedPage& error) {
        damage = error.what() + std::string(remedy);
    }
    tenure_->requireSure();
    if (!damage.empty()) {
        throw core::DamagedBody(damage);
    }
    return result;
}

Reads::Records PostgresStore::readIntactRecords(std::string_view kind, std::string_view key, std::size_t most) {
    Reads::Records found = read([&](Reads reads) { return reads.records(kind, key, most); });
    if (!found.damage.empty()) {
        throw core::StoreError(found.damage.front() + remedy);
    }
    return found;
}

void PostgresStore::recover(const std::function<void(core::Record)>& onRecord) {
    committer_.settle();
    for (Reads::Records found{.next = {{"", ""}}}; found.next;) {
        found = readIntactRecords(found.next->first, found.next->second, rowsPerRead);
        for (core::Record& record : found.intact) {
            onRecord(std::move(record));
        }
    }
}

std::vector<core::QueueId> PostgresStore::queuesWithEntries() {
    committer_.settle();
    return read([](Reads reads) { return reads.queues(); });
}

/// Autovacuum does the rest, and holds up no commit.
bool PostgresStore::tidy() {
    if (committer_.hasSpaceToFree()) {
        committer_.settle();
    }
    return false;
}

core::SharedBytes PostgresStore::readBody(core::BodyId id) {
    tenure_->requireUnended();
    const std::optional<core::SharedBytes> latest = loggedBody(committer_, id);
    if (latest && !*latest) {
        throw core::DamagedBody("message body " + std::to_string(id) + " has been erased");
    }
    return latest ? *latest : read([id](Reads reads) { return reads.body(id); });
}

std::vector<core::SharedBytes> PostgresStore::readBodies(const std::vector<core::BodyId>& ids) try {
    std::vector<std::optional<core::SharedBytes>> latest;
    std::vector<core::BodyId> others;
    for (const core::BodyId id : ids) {
        if (!latest.emplace_back(loggedBody(committer_, id))) {
            others.push_back(id);
        }
    }
    const std::vector<core::SharedBytes> stored =
        others.empty() ? std::vector<core::SharedBytes>() : read([&](Reads reads) { return reads.bodies(others); });
    std::vector<core::SharedBytes> bodies;
    auto next = stored.begin();
    for (const std::optional<core::SharedBytes>& logged : latest) {
        bodies.push_back(logged ? *logged : *next++);
    }
    return bodies;
} catch (const core::DamagedBody&) {
    return Store::readBodies(ids); // A damaged page fails the whole statement.
}

core::StoredEntries PostgresStore::readEntries(const core::EntryRange& range, std::size_t most) try {
    return overlaidEntries(committer_, range, most, [&](std::size_t rows) {
        return read([&](Reads reads) { return reads.entries(range, rows); });
    });
} catch (const core::DamagedBody& damage) {
    return {{}, damage.what()};
}

std::vector<core::Record> PostgresStore::readRecords(std::string_view kind, std::string_view firstKey,
                                                     std::size_t most) {
    return overlaidRecords(committer_, kind, firstKey, most,
                           [&](std::size_t rows) { return readRecordRows(kind, firstKey, rows); });
}

std::vector<core::Record> PostgresStore::readRecordRows(std::string_view kind, std::string_view firstKey,
                                                        std::size_t most) {
    std::vector<core::Record> records;
    for (Reads::Records found{.next = {{std::string(kind), std::string(firstKey)}}};
         found.next && found.next->first == kind && records.size() < most;) {
        found = readIntactRecords(kind, found.next->second, most - records.size());
        std::erase_if(found.intact, [&](const core::Record& record) { return record.kind != kind; });
        std::ranges::move(found.intact, std::back_inserter(records));
    }
    return records;
}

core::LooseBodies PostgresStore::readLooseBodies(core::BodyId after, std::size_t count) try {
    return read([&](Reads reads) { return reads.looseBodies(after, count); });
} catch (const core::DamagedBody&) {
    return {}; // Damage only ends the search. Whoever needs what is in that page reports it.
}

} // namespace orchard::store::postgres
