#include <store/copy.hpp>
#include <store/postgres.hpp>

#include "changes.hpp"
#include "contents.hpp"

#include <fmt/core.h>

#include <utility>

namespace orchard::store {
namespace {

/// Counts the change, and returns about the memory that it takes.
std::size_t tally(const core::Change& change, CopyReport& report) {
    const Overloaded count{[&](const core::change::WriteBody& body) {
                               ++report.bodies;
                               report.bodyBytes += std::ssize(*body.bytes);
                               return body.bytes->size();
                           },
                           [&](const core::StoredEntry& entry) {
                               ++report.entries;
                               return entry.envelope.size();
                           },
                           [&](const core::Record& record) {
                               ++report.records;
                               return record.key.size() + record.value.size();
                           },
                           [](const auto&) { return std::size_t{0}; }};
    return sizeof change + std::visit(count, change);
}

} // namespace

CopyReport copyStore(const std::string& from, const std::string& to, const std::string& queueManager,
                     const std::function<void(const CopyReport&)>& onProgress) {
    constexpr std::size_t bytesPerBatch = 2 << 20;
    const auto source = isDatabaseUrl(from) ? contentsOfDatabase(from, queueManager) : contentsOfFolder(from);
    CopyReport report{source->queueManager()};
    if (report.queueManager.empty()) {
        report.queueManager = queueManager;
    } else if (!queueManager.empty() && queueManager != report.queueManager) {
        throw core::StoreError(fmt::format("the data folder belongs to queue manager {}, not {}; a copy keeps its name",
                                           report.queueManager, queueManager));
    }
    const Filler fill = [&](const BatchWriter& write) {
        report.expected = source->countEntriesAndBodies();
        core::Batch batch;
        std::size_t bytes = 0;
        const auto flush = [&] {
            write(std::exchange(batch, {}));
            bytes = 0;
            if (onProgress) {
                onProgress(report);
            }
        };
        source->forEach([&](core::Change change) {
            bytes += tally(batch.emplace_back(std::move(change)), report);
            if (bytes >= bytesPerBatch) {
                flush();
            }
        });
        flush();
    };
    isDatabaseUrl(to) ? buildInDatabase(to, report.queueManager, fill) : buildInFolder(to, fill);
    return report;
}

} // namespace orchard::store
