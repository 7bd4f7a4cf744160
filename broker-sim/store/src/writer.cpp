#include "writer.hpp"

#include <algorithm>

namespace orchard::store {
namespace {

constexpr std::int64_t usualCheckpointBytes = 16 * mebibyte;
/// Less waste than this is left alone: a working queue is about to use it again.
constexpr std::int64_t toleratedFreePages = 4 * mebibyte / pageSize;
constexpr std::int64_t toleratedSparseChunks = 4;
constexpr std::int64_t chunksPerStep = 16;
constexpr std::int64_t pagesPerStep = 128;
constexpr std::chrono::milliseconds longestStep{10};
/// The file system takes its time over cutting a file, too.
constexpr std::int64_t mostPagesCutOff = 32 * mebibyte / pageSize;
/// A longer batch fills its pages well enough in the other tables, and is not worth writing twice.
constexpr std::size_t longestRecentBatch = 64 * kibibyte;
/// Bounds the pause that settling makes.
constexpr std::size_t mostUnsettled = 4096;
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
    : database_(folder), disk_(database_), rows_(database_), bodies_(database_), index_(database_), recent_(database_),
      begin_(database_, "BEGIN IMMEDIATE"), commit_(database_, "COMMIT"),
      checkpointBytes_(std::min(usualCheckpointBytes, disk_.reserve() / 4)) {
    // Overwriting the log syncs faster than growing it, so it is cut back only after an unusually large commit.
    database_.execute("PRAGMA journal_size_limit = " + std::to_string(2 * checkpointBytes_));
    // This replaces SQLite's own checkpoints, which hide their errors.
    const auto noteLogSize = [](void* logBytes, sqlite3*, const char*, int frames) {
        *static_cast<std::int64_t*>(logBytes) = frames * pageSize;
        return SQLITE_OK;
    };
    sqlite3_wal_hook(database_.handle(), noteLogSize, &logBytes_);
    // A commit that was killed before its sync, or whose sync failed, can be read now and still vanish with the power.
    if (fileSize(folder.log()).value_or(0) > 0 && !checkpoint(SQLITE_CHECKPOINT_TRUNCATE)) {
        database_.syncLog();
    }
    unsettled_ = readRecent(database_);
    settle();
}

Writer::~Writer() {
    try {
        settle();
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
    disk_.measureRoom();
}

/// A transaction that fails is rolled back when the connection closes.
void Writer::transact(auto work) {
    begin_.run();
    work();
    bodies_.finish();
    commit_.run();
    if (logBytes_ >= checkpointBytes_ || pagesToCutOff_ >= mostPagesCutOff) {
        checkpoint(SQLITE_CHECKPOINT_PASSIVE);
    }
}

/// False if a reader was in the way.
bool Writer::checkpoint(int mode) {
    sqlite3_busy_timeout(database_.handle(), readerPatienceMs);
    const int result = sqlite3_wal_checkpoint_v2(database_.handle(), "main", mode, nullptr, nullptr);
    if ((result & 0xFF) != SQLITE_BUSY) {
        database_.require(result);
    }
    sqlite3_busy_timeout(database_.handle(), Database::busyTimeoutMs);
    logBytes_ = 0;
    pagesToCutOff_ = 0;
    return result == SQLITE_OK;
}

void Writer::apply(const core::Batch& batch) {
    const auto release = [this](const core::change::ReleaseBody& body) {
        if (!index_.isNamed(body.id)) {
            bodies_.erase(body.id);
        }
    };
    forEachChange(batch, Overloaded{[this](const core::change::WriteBody& body) { bodies_.write(body.id, body.bytes); },
                                    [this](const core::change::EraseBody& body) { bodies_.erase(body.id); }, release,
                                    [this](const auto& row) { rows_.apply(row); }});
}

void Writer::commitToTables(const core::Batch& batch) {
    transact([&] {
        if (unsettled_.size() > 0) {
            apply(unsettled_.asBatch());
            recent_.clear();
        }
        apply(batch);
    });
    mayHaveWaste_ = true;
    const std::scoped_lock lock(mutex_);
    unsettled_ = {};
}

void Writer::commit(const core::Batch& batch) {
    unlessFailed([&] {
        // On a full disk, an erasure must free its space at once.
        const bool mayWait = unsettled_.size() < mostUnsettled && !disk_.isNearlyFull();
        const auto bytes = mayWait ? encodeBatch(batch, std::min(recent_.room(), longestRecentBatch)) : std::nullopt;
        if (!bytes) {
            commitToTables(batch);
            return;
        }
        transact([&] { recent_.append(*bytes); });
        const std::scoped_lock lock(mutex_);
        unsettled_.add(batch);
    });
}

void Writer::settle() {
    if (unsettled_.size() > 0) {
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
        bodies_.sparseChunks(disk_.isNearlyFull() ? 0 : toleratedSparseChunks, chunksPerStep);
    if (!chunks.empty()) {
        transact([&] { std::ranges::for_each(chunks, [&](std::int64_t chunk) { bodies_.evacuate(chunk); }); });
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
    // The file gets shorter only at a checkpoint. If a backup is in the way, a later call tries again.
    if (shrinking_) {
        shrinking_ = !checkpoint(SQLITE_CHECKPOINT_TRUNCATE);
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
