#include <store/maintenance.hpp>

#include "database_snapshot.hpp"

#include <core/storage/record_kind.hpp>

#include <fmt/core.h>

#include <set>

namespace orchard::store {

CheckReport checkDatabase(const std::string& url, const std::string& queueManager) {
    postgres::DatabaseSnapshot snapshot(url, queueManager, postgres::Address::Use::Reading);
    CheckReport report{snapshot.description()};
    const auto onDamage = [&](const std::string& problem) { report.addProblem(problem); };
    std::set<std::string> erasing;
    const auto countRecord = [&](const core::Change& change) {
        ++report.records;
        if (const auto& record = std::get<core::Record>(change); record.kind == core::record::erasing.name) {
            erasing.insert(record.key);
        }
    };
    const auto countEntry = [&](const core::StoredEntry& entry, bool hasBody) {
        if (erasing.contains(std::to_string(entry.queue))) {
            return;
        }
        ++report.entries;
        if (!hasBody) {
            onDamage(fmt::format("entry {} of queue {} names message body {}, which is missing", entry.sequence,
                                 entry.queue, entry.body));
        }
    };
    const auto countBody = [&](const core::Change& change) {
        ++report.bodies;
        report.bodyBytes += std::ssize(*std::get<core::change::WriteBody>(change).bytes);
    };
    try {
        snapshot.forEachRecord(countRecord, onDamage);
        snapshot.forEachEntry(countEntry, onDamage);
        snapshot.forEachBody(countBody, onDamage);
    } catch (const postgres::DamagedPage& damage) {
        onDamage(damage.what());
    }
    return report;
}

} // namespace orchard::store
