#include <store/maintenance.hpp>

#include "format.hpp"
#include "snapshot.hpp"
#include "tables.hpp"

#include <filesystem>

namespace orchard::store {
namespace {

constexpr int pagesPerCopy = 64;

void copyPages(const Snapshot& snapshot, const Database& copy) {
    const std::int64_t size = snapshot.database().queryInteger("PRAGMA page_count") * pageSize +
                              static_cast<std::int64_t>(snapshot.logged().weight());
    // The target may share the broker's disk, and must not take its reserve.
    if (Disk(copy).measureRoom() < size) {
        throw core::StoreError("there is no room for the " + std::to_string(size / mebibyte + 1) + " MiB of " +
                               copy.path() + "; free some space or choose another disk");
    }
    copy.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    // Steps start over whenever the source changes, unless it is inside one read transaction, as here.
    std::unique_ptr<sqlite3_backup, int (*)(sqlite3_backup*)> backup(
        sqlite3_backup_init(copy.handle(), "main", snapshot.database().handle(), "main"), sqlite3_backup_finish);
    copy.require(backup ? SQLITE_OK : sqlite3_errcode(copy.handle()));
    for (int result = SQLITE_OK; result != SQLITE_DONE; result = sqlite3_backup_step(backup.get(), pagesPerCopy)) {
        snapshot.requireUndisturbed();
        ((result & 0xFF) == SQLITE_CORRUPT ? snapshot.database() : copy).require(result);
        snapshot.requireAffordable();
    }
    snapshot.requireUndisturbed();
}

/// Format 1 has the latest commits in the pages that were copied.
void addLogged(const Snapshot& snapshot, const Database& copy) {
    if (snapshot.logged().size() == 0 || snapshot.database().queryInteger("PRAGMA user_version") == 1) {
        return;
    }
    copy.execute("PRAGMA journal_mode = OFF; BEGIN");
    Tables tables(copy);
    tables.apply(snapshot.logged());
    tables.bodies().finish();
    copy.execute("COMMIT; PRAGMA journal_mode = WAL");
}

} // namespace

std::int64_t backUpStore(const std::string& folder, const std::string& target, std::int64_t maxLogGrowth) {
    std::optional<Snapshot> snapshot(std::in_place, Folder{folder}, maxLogGrowth);
    const Folder destination{target};
    const File claim = destination.createForCopy();
    destination.startDraft();
    try {
        const Database copy(destination.draft(), Database::Access::Write);
        copyPages(*snapshot, copy);
        addLogged(*snapshot, copy);
        snapshot.reset(); // The broker need not wait for the sync.
        copy.syncFile();
    } catch (...) {
        std::error_code ignored;
        std::filesystem::remove(destination.draft(), ignored);
        throw;
    }
    destination.publishDraft();
    return fileSize(destination.database()).value_or(0);
}

} // namespace orchard::store
