#include "writer.hpp"

#include "log_reader.hpp"

#include <algorithm>
#include <utility>

namespace orchard::store {
namespace {

constexpr std::int64_t usualLogCapacity = 16 * mebibyte;
constexpr std::int64_t usualWalBytes = 16 * mebibyte;
/// Less waste than this is left alone: a working queue is about to use it again.
constexpr std::int64_t toleratedFreePages = 4 * mebibyte / pageSize;
constexpr std::int64_t toleratedSparseChunks = 4;
constexpr std::int64_t chunksPerStep = 16;
constexpr std::int64_t pagesPerStep = 128;
constexpr std::chrono::milliseconds longestStep{10};
/// The file system takes its time over cutting a file, too.
constexpr std::int64_t mostPagesCutOff = 32 * mebibyte / pageSize;
static_assert(NetChanges::mostWeight < FrameHeader::mostChangeBytes);
/// Long enough for a body to be read, without stalling the writer behind a backup.
constexpr int readerPatienceMs = 20;

} // namespace

Writer::Connection::Connection(const Folder& folder) : Database(folder.database(), Access::Write) {
    requireKnownVersion(*this);
    // Some distributions turn secure_delete on, which writes every freed page once more.
    execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
            "PRAGMA cache_size = -2048");
    upgradeDatabase(*this);
    execute("PRAGMA temp_store = MEMORY");
}

Writer::Writer(const Folder& folder)
    : database_(folder), disk_(database_), tables_(database_),
      log_(folder, readRound(database_), std::min(usualLogCapacity, disk_.reserve() / 8)),
      unsettled_(readIntactLog(folder, log_.round())), begin_(database_, "BEGIN IMMEDIATE"),
      commit_(database_, "COMMIT"), mostWalBytes_(std::min(usualWalBytes, disk_.reserve() / 4)) {
    // Overwriting the WAL syncs faster than growing it, so it is cut back only after an unusually large commit.
    database_.execute("PRAGMA journal_size_limit = " + std::to_string(2 * mostWalBytes_));
    // This replaces SQLite's own checkpoints, which hide their errors.
    const auto noteWalSize = [](void* walBytes, sqlite3*, const char*, int frames) {
        *static_cast<std::int64_t*>(walBytes) = frames * pageSize;
        return SQLITE_OK;
    };
    sqlite3_wal_hook(database_.handle(), noteWalSize, &walBytes_);
    // A commit that was killed before its sync, or whose sync failed, can be read now and still vanish with the power.
    if (fileSize(folder.wal()).value_or(0) > 0 && !foldWal(SQLITE_CHECKPOINT_TRUNCATE)) {
        database_.syncWal();
    }
    settle();
}

Writer::~Writer() {
    try {
        settle();
        if (failure_.empty()) {
            log_.remove();
        }
    } catch (const core::StoreError&) {
        // Nothing is lost: the next start settles them.
    }
    database_.checkpointOnClose(failure_.empty());
}

void Writer::unlessFailed(auto work) {
    if (!failure_.empty()) {
        throw core::StoreError(failure_);
    }
    try {
        work();
    } catch (const std::exception& error) {
        failure_ = error.what();
        throw core::StoreError(failure_);
    }
}

/// A transaction that fails is rolled back when the connection closes.
void Writer::transact(auto work) {
    begin_.run();
    work();
    tables_.bodies().finish();
    commit_.run();
    if (walBytes_ >= mostWalBytes_ || pagesToCutOff_ >= mostPagesCutOff) {
        foldWal(SQLITE_CHECKPOINT_PASSIVE);
    }
    disk_.measureRoom();
}

/// False if a reader was in the way.
bool Writer::foldWal(int mode) {
    sqlite3_busy_timeout(database_.handle(), readerPatienceMs);
    const int result = sqlite3_wal_checkpoint_v2(database_.handle(), "main", mode, nullptr, nullptr);
    if ((result & 0xFF) != SQLITE_BUSY) {
        database_.require(result);
    }
    sqlite3_busy_timeout(database_.handle(), Database::busyTimeoutMs);
    walBytes_ = 0;
    pagesToCutOff_ = 0;
    return result == SQLITE_OK;
}

void Writer::commit(const core::Batch& batch) {
    const std::size_t weight = weightOf(batch);
    unlessFailed([&] { suitsLog(batch, weight) ? commitToLog(batch) : commitToTables(batch); });
    trend_.add(batch, weight);
}

bool Writer::suitsLog(const core::Batch& batch, std::size_t weight) const {
    // On a full disk, an erasure must free its space at once.
    return !trend_.isBulk(weight) && std::cmp_less_equal(weight, log_.room()) && unsettled_.canTake(batch, weight) &&
           !disk_.isNearlyFull();
}

void Writer::commitToLog(const core::Batch& batch) {
    if (batch.empty()) {
        return;
    }
    const std::int64_t size = log_.size();
    log_.append(batch);
    if (log_.size() != size) {
        disk_.measureRoom();
    }
    const std::scoped_lock lock(mutex_);
    unsettled_.add(batch);
}

/// The log's changes go first, in the same transaction, which also ends its round. It does so even if the round is
/// empty, or a database that has lost this commit would still match the log.
void Writer::commitToTables(const core::Batch& batch) {
    const Round round = log_.round().next();
    transact([&] {
        tables_.apply(unsettled_);
        writeRound(database_, round);
        tables_.apply(batch);
    });
    log_.startRound(round);
    mayHaveWaste_ = true;
    NetChanges settled; // Freed after the lock is released.
    const std::scoped_lock lock(mutex_);
    std::swap(settled, unsettled_);
}

void Writer::settle() {
    if (log_.isUsed()) {
        unlessFailed([&] { commitToTables({}); });
    }
}

bool Writer::tidy() {
    if (unsettled_.freesSpace) {
        settle();
    } else if (mayHaveWaste_ || shrinking_) {
        unlessFailed([&] { mayHaveWaste_ = evacuateSparseChunks() || shrinkFile(); });
    }
    return mayHaveWaste_;
}

bool Writer::evacuateSparseChunks() {
    const std::vector<std::int64_t> chunks =
        tables_.bodies().sparseChunks(disk_.isNearlyFull() ? 0 : toleratedSparseChunks, chunksPerStep);
    if (!chunks.empty()) {
        transact([&] { std::ranges::for_each(chunks, [&](std::int64_t chunk) { tables_.bodies().evacuate(chunk); }); });
    }
    return !chunks.empty();
}

bool Writer::shrinkFile() {
    const std::int64_t tolerated = shrinking_ || disk_.isNearlyFull() ? 0 : toleratedFreePages;
    if (database_.queryInteger("PRAGMA freelist_count") > tolerated) {
        shrinking_ = true;
        transact([&] { dropFreePages(); });
        return true;
    }
    // The file gets shorter only when the WAL is folded in. If a backup is in the way, a later call tries again.
    if (shrinking_) {
        settle();
        log_.giveSpaceBack();
        shrinking_ = !foldWal(SQLITE_CHECKPOINT_TRUNCATE);
        disk_.measureRoom();
    }
    return false;
}

/// SQLite may search its whole list of free pages for each one, so a count alone does not keep the step short.
void Writer::dropFreePages() {
    const auto deadline = std::chrono::steady_clock::now() + longestStep;
    Statement vacuum(database_, ("PRAGMA incremental_vacuum(" + std::to_string(pagesPerStep) + ")").c_str());
    for (Rows pages = vacuum.query(); pages.next() && std::chrono::steady_clock::now() < deadline;) {
        ++pagesToCutOff_;
    }
}

} // namespace orchard::store
