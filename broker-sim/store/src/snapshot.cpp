#include "snapshot.hpp"

#include "format.hpp"
#include "log_scan.hpp"

namespace orchard::store {
namespace {

constexpr int instructionsBetweenLooks = 10000;

std::string vettedDatabase(const Folder& folder) {
    if (!fileSize(folder.database())) {
        throw core::StoreError(folder.path + " is not a data folder: there is no " + folder.database());
    }
    requireKnownHeader(folder);
    requireIntactLog(folder);
    return folder.database();
}

} // namespace

Snapshot::Snapshot(const Folder& folder, std::int64_t maxLogGrowth)
    : database_(vettedDatabase(folder), Database::Access::Read), disk_(database_), log_(folder.log()),
      logSizeAtStart_(fileSize(log_).value_or(0)), maxLogGrowth_(maxLogGrowth) {
    database_.execute("BEGIN");
    requireKnownVersion(database_); // The first read fixes the view.
    const auto shouldStop = [](void* self) {
        try {
            return static_cast<const Snapshot*>(self)->isAffordable() ? 0 : 1;
        } catch (const std::exception&) {
            return 1;
        }
    };
    sqlite3_progress_handler(database_.handle(), instructionsBetweenLooks, shouldStop, this);
}

bool Snapshot::isAffordable() const {
    const std::int64_t growth = fileSize(log_).value_or(0) - logSizeAtStart_;
    return growth <= 0 || (growth <= maxLogGrowth_ && !disk_.isNearlyFull());
}

void Snapshot::requireAffordable() const {
    if (!isAffordable()) {
        throw core::StoreError("gave up because " + log_ +
                               " grew past its limit or nearly filled the disk meanwhile; try again when the broker "
                               "is less busy, or allow more growth");
    }
}

} // namespace orchard::store
