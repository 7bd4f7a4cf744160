#include "snapshot.hpp"

#include "format.hpp"
#include "log_reader.hpp"
#include "recent.hpp"
#include "wal_scan.hpp"

namespace orchard::store {
namespace {

constexpr int instructionsBetweenLooks = 10000;

/// A running broker has both files, and a reader must share them with it. SQLite would make any that is missing.
bool isShared(const Folder& folder) {
    return fileSize(folder.wal()) && fileSize(folder.walIndex());
}

Database::Access vet(const Folder& folder) {
    if (!fileSize(folder.database())) {
        throw core::StoreError(folder.path + " is not a data folder: there is no " + folder.database());
    }
    requireKnownHeader(folder);
    requireIntactWal(folder);
    if (isShared(folder)) {
        return Database::Access::Read;
    }
    return fileSize(folder.wal()).value_or(0) > 0 ? Database::Access::ReadAloneWithWal : Database::Access::ReadAlone;
}

std::filesystem::file_time_type lastWriteOf(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
}

} // namespace

Snapshot::Snapshot(const Folder& folder, std::int64_t maxLogGrowth)
    : access_(vet(folder)), writtenAt_(lastWriteOf(folder.database())), database_(folder.database(), access_),
      disk_(database_), folder_(folder), logSizeAtStart_(sizeOfLogs()), maxLogGrowth_(maxLogGrowth) {
    fixView();
    const auto shouldStop = [](void* self) {
        try {
            return static_cast<const Snapshot*>(self)->isAffordable() ? 0 : 1;
        } catch (const std::exception&) {
            return 1;
        }
    };
    sqlite3_progress_handler(database_.handle(), instructionsBetweenLooks, shouldStop, this);
}

/// The log is read before the view of the tables is fixed. If a checkpoint comes between, the log may have been
/// overwritten, but then the tables have all that it held.
void Snapshot::fixView() {
    const auto isFormat1 = [this] { return database_.queryInteger("PRAGMA user_version") == 1; };
    requireKnownVersion(database_);
    std::optional<Round> round;
    std::exception_ptr damage;
    if (!isFormat1()) {
        round = readRound(database_);
        try {
            logged_ = readIntactLog(folder_, *round);
        } catch (const Corruption&) {
            damage = std::current_exception();
        }
    }
    // A view that is read alone does not see that broker's checkpoints.
    if (access_ != Database::Access::Read && isShared(folder_)) {
        giveUpToBroker();
    }
    database_.execute("BEGIN");
    requireKnownVersion(database_); // The first read fixes the view.
    if (isFormat1()) {
        logged_ = readRecent(database_);
    } else if (readRound(database_) != round) {
        logged_ = {};
    } else if (damage) {
        requireUndisturbed();
        std::rethrow_exception(damage);
    }
}

std::int64_t Snapshot::sizeOfLogs() const {
    return fileSize(folder_.log()).value_or(0) + fileSize(folder_.wal()).value_or(0);
}

bool Snapshot::isAffordable() const {
    const std::int64_t growth = sizeOfLogs() - logSizeAtStart_;
    return growth <= 0 || (growth <= maxLogGrowth_ && !disk_.isNearlyFull());
}

void Snapshot::requireUndisturbed() const {
    if (access_ != Database::Access::Read && lastWriteOf(database_.path()) != writtenAt_) {
        giveUpToBroker();
    }
}

void Snapshot::giveUpToBroker() const {
    throw core::StoreError("gave up because a broker has started on " + database_.path() + " meanwhile; try again");
}

void Snapshot::requireAffordable() const {
    if (!isAffordable()) {
        throw core::StoreError("gave up because " + folder_.wal() +
                               " grew past its limit or nearly filled the disk meanwhile; try again when the broker "
                               "is less busy, or allow more growth");
    }
}

} // namespace orchard::store
