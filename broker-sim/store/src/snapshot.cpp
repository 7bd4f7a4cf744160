#include "snapshot.hpp"

#include "format.hpp"
#include "log_scan.hpp"

namespace orchard::store {
namespace {

constexpr int instructionsBetweenLooks = 10000;

Database::Access vet(const Folder& folder) {
    if (!fileSize(folder.database())) {
        throw core::StoreError(folder.path + " is not a data folder: there is no " + folder.database());
    }
    requireKnownHeader(folder);
    requireIntactLog(folder);
    // A running broker has both files, and a reader must share them with it. SQLite would make any that is missing.
    const std::optional<std::int64_t> logSize = fileSize(folder.log());
    if (logSize && fileSize(folder.logIndex())) {
        return Database::Access::Read;
    }
    return logSize.value_or(0) > 0 ? Database::Access::ReadAloneWithLog : Database::Access::ReadAlone;
}

std::filesystem::file_time_type lastWriteOf(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
}

} // namespace

Snapshot::Snapshot(const Folder& folder, std::int64_t maxLogGrowth)
    : access_(vet(folder)), writtenAt_(lastWriteOf(folder.database())), database_(folder.database(), access_),
      disk_(database_), log_(folder.log()), logSizeAtStart_(fileSize(log_).value_or(0)), maxLogGrowth_(maxLogGrowth) {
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

void Snapshot::requireUndisturbed() const {
    if (access_ != Database::Access::Read && lastWriteOf(database_.path()) != writtenAt_) {
        throw core::StoreError("gave up because a broker has started on " + database_.path() + " meanwhile; try again");
    }
}

void Snapshot::requireAffordable() const {
    if (!isAffordable()) {
        throw core::StoreError("gave up because " + log_ +
                               " grew past its limit or nearly filled the disk meanwhile; try again when the broker "
                               "is less busy, or allow more growth");
    }
}

} // namespace orchard::store
