#include <store/maintenance.hpp>

#include "bodies.hpp"
#include "format.hpp"
#include "snapshot.hpp"

#include <algorithm>

#include <core/storage/record_kind.hpp>

#include <set>

namespace orchard::store {
namespace {

void checkStructure(const Database& database, CheckReport& report) {
    Statement check(database, "PRAGMA integrity_check");
    for (Rows rows = check.query(); rows.next();) {
        if (rows.bytes(0) != "ok") {
            report.addProblem(database.path() + ": " + std::string(rows.bytes(0)));
        }
    }
}

void checkRows(const Database& database, const NetChanges& logged, CheckReport& report) {
    const auto onDamage = [&](const std::string& problem) { report.addProblem(problem); };
    std::set<std::string> erasing;
    for (const auto& [name, value] : logged.records) {
        if (value && name.first == core::record::erasing.name) {
            erasing.insert(name.second);
        }
    }
    const auto countRecord = [&](const core::Record& record) {
        if (record.kind == core::record::erasing.name && !logged.records.contains({record.kind, record.key})) {
            erasing.insert(record.key);
        }
        report.records += logged.records.contains({record.kind, record.key}) ? 0 : 1;
    };
    scanRecords(database, countRecord, onDamage);
    report.records += std::ranges::count_if(logged.records, [](const auto& item) { return item.second.has_value(); });

    Statement findBody(database, "SELECT 1 FROM bodies WHERE id = ?");
    const auto checkEntry = [&](const core::StoredEntry& entry) {
        if (!erasing.empty() && erasing.contains(std::to_string(entry.queue))) {
            return;
        }
        ++report.entries;
        const auto body = logged.bodies.find(entry.body);
        if (body != logged.bodies.end() ? !body->second : !findBody.query(entry.body).next()) {
            onDamage("entry " + std::to_string(entry.sequence) + " of queue " + std::to_string(entry.queue) +
                     " names message body " + std::to_string(entry.body) + ", which is missing");
        }
    };
    const auto checkUnlessReplaced = [&](const core::StoredEntry& entry) {
        if (!logged.entries.contains({entry.queue, entry.sequence})) {
            checkEntry(entry);
        }
    };
    scanEntries(database, checkUnlessReplaced, onDamage);
    for (const auto& [place, entry] : logged.entries) {
        if (entry) {
            checkEntry(*entry);
        }
    }
}

void checkBodies(const Snapshot& snapshot, CheckReport& report) {
    const NetChanges& logged = snapshot.logged();
    BodyReader reader(snapshot.database());
    Statement select(snapshot.database(), "SELECT id FROM bodies");
    for (Rows rows = select.query(); rows.next(); snapshot.requireAffordable()) {
        if (logged.bodies.contains(rows.integer(0))) {
            continue;
        }
        ++report.bodies;
        try {
            report.bodyBytes += std::ssize(reader.read(rows.integer(0)));
        } catch (const core::DamagedBody& damage) {
            report.addProblem(damage.what());
        }
    }
    for (const auto& [id, bytes] : logged.bodies) {
        if (bytes) {
            ++report.bodies;
            report.bodyBytes += std::ssize(*bytes);
        }
    }
}

} // namespace

CheckReport checkStore(const std::string& folder, std::int64_t maxLogGrowth) {
    CheckReport report{folder};
    std::optional<Snapshot> snapshot;
    try {
        snapshot.emplace(Folder{folder}, maxLogGrowth);
        checkStructure(snapshot->database(), report);
        checkRows(snapshot->database(), snapshot->logged(), report);
        checkBodies(*snapshot, report);
    } catch (const Corruption& damage) {
        report.addProblem(damage.what());
    } catch (const core::StoreError&) {
        if (snapshot) {
            snapshot->requireAffordable(); // Explains an interrupted statement.
        }
        throw;
    }
    if (snapshot) {
        snapshot->requireUndisturbed();
    }
    return report;
}

} // namespace orchard::store
