#pragma once

#include <faults/test_store.hpp>
#include <store/postgres.hpp>
#include <support/postgres.hpp>

#include <sqlite3.h>

#ifdef ORCHARD_HAS_POSTGRES
#define SKIP_WITHOUT_POSTGRES()                                                                                        \
    if (!orchard::test::Postgres::isAvailable())                                                                       \
    QSKIP("PostgreSQL's server is not installed")
#else
#define SKIP_WITHOUT_POSTGRES() QSKIP("this build has no libpq")
#endif

namespace orchard::faults {

inline std::string query(const std::string& path, const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    std::string result;
    const auto keep = [](void* into, int, char** values, char**) {
        *static_cast<std::string*>(into) = values[0];
        return 0;
    };
    sqlite3_exec(database, sql, keep, &result, nullptr);
    sqlite3_close(database);
    return result;
}

inline auto fieldsOf(const core::StoredEntry& e) {
    return std::tie(e.queue, e.sequence, e.body, e.size, e.priority, e.expiresAt, e.deliverAt, e.groupKey,
                    e.correlationKey, e.backouts, e.failures, e.envelope, e.rank, e.messageKey);
}

inline Ids exceptEveryHundredth(Ids ids) {
    std::erase_if(ids, [](core::BodyId id) { return id % 100 == 0; });
    return ids;
}

/// No lease runs out in this time, however loaded the machine is.
constexpr std::chrono::minutes longTakeover{10};

/// Takes over as a new process would.
inline TestStore::Opener inDatabase(const std::string& url, const std::string& queueManager) {
    return [=] { return store::Standby({url, queueManager, longTakeover}).takeOver({}, {}); };
}

} // namespace orchard::faults
