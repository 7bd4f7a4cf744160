#include <store/maintenance.hpp>

#include "bodies.hpp"
#include "format.hpp"
#include "snapshot.hpp"

namespace orchard::store {
namespace {

void addProblem(CheckReport& report, const std::string& problem) {
    ++report.problemCount;
    if (report.problems.size() < CheckReport::maxListedProblems) {
        report.problems.push_back(problem);
    }
}

void checkStructure(const Database& database, CheckReport& report) {
    Statement check(database, "PRAGMA integrity_check");
    for (Rows rows = check.query(); rows.next();) {
        if (rows.bytes(0) != "ok") {
            addProblem(report, database.path() + ": " + std::string(rows.bytes(0)));
        }
    }
}

void checkRows(const Database& database, CheckReport& report) {
    const auto onDamage = [&](const std::string& problem) { addProblem(report, problem); };
    readRecords(database, [&](const core::Record&) { ++report.records; }, onDamage);
    Statement findBody(database, "SELECT 1 FROM bodies WHERE id = ?");
    const auto onEntry = [&](const core::StoredEntry& entry) {
        ++report.entries;
        if (!findBody.query(entry.body).next()) {
            onDamage("entry " + std::to_string(entry.sequence) + " of queue " + std::to_string(entry.queue) +
                     " names message body " + std::to_string(entry.body) + ", which is missing");
        }
    };
    readEntries(database, onEntry, onDamage);
}

void checkBodies(const Snapshot& snapshot, CheckReport& report) {
    BodyReader reader(snapshot.database());
    Statement select(snapshot.database(), "SELECT id FROM bodies");
    for (Rows rows = select.query(); rows.next(); snapshot.requireAffordable()) {
        ++report.bodies;
        try {
            report.bodyBytes += std::ssize(reader.read(rows.integer(0)));
        } catch (const core::DamagedBody& damage) {
            addProblem(report, damage.what());
        }
    }
}

} // namespace

CheckReport checkStore(const std::string& folder, std::int64_t maxLogGrowth) {
    CheckReport report;
    std::optional<Snapshot> snapshot;
    try {
        snapshot.emplace(Folder{folder}, maxLogGrowth);
        checkStructure(snapshot->database(), report);
        checkRows(snapshot->database(), report);
        checkBodies(*snapshot, report);
    } catch (const Corruption& damage) {
        addProblem(report, damage.what());
    } catch (const core::StoreError&) {
        if (snapshot) {
            snapshot->requireAffordable(); // Explains an interrupted statement.
        }
        throw;
    }
    return report;
}

} // namespace orchard::store
