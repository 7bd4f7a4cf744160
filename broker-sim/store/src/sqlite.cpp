#include "sqlite.hpp"

#include <api/guarded.hpp>
#include <api/text.hpp>

#include <cstdlib>
#include <filesystem>
#include <set>
#include <system_error>

namespace orchard::store {
namespace {

/// The real paths of the databases that this process has open, under their lock.
auto openDatabases() {
    static auto* const paths =
        new api::Guarded<std::multiset<std::string>>; // Never destroyed: stores may close at exit.
    return paths->lock();
}

} // namespace

std::string realPath(const std::string& path) {
    const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
    return resolved ? resolved.get() : path;
}

std::string remedyFor(const std::string& file) {
    return "; restore a backup, or copy what is intact with: orchard store salvage " +
           std::filesystem::path(file).parent_path().string() + " NEW-FOLDER";
}

Database::Database(const std::string& path, Access access) : path_(path), realPath_(realPath(path)) {
    const int mode = access == Access::Write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;
    // SQLite reads an immutable file without making a WAL beside it.
    const std::string name =
        access == Access::ReadAlone ? "file:" + api::percentEncoded(realPath_, "?#") + "?immutable=1" : realPath_;
    sqlite3* opened = nullptr;
    const int result = sqlite3_open_v2(name.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX,
                                       access == Access::ReadAloneWithWal ? "unix-none" : nullptr);
    handle_.reset(opened);
    require(result);
    sqlite3_extended_result_codes(opened, 1);
    sqlite3_busy_timeout(opened, busyTimeoutMs);
    checkpointOnClose(false);
    if (access == Access::ReadAloneWithWal) {
        execute("PRAGMA locking_mode = EXCLUSIVE"); // The WAL's index is then kept in memory.
    }
    openDatabases()->insert(realPath_);
}

Database::~Database() {
    handle_.reset();
    openDatabases()->extract(realPath_);
}

void Database::ifUnopened(const std::string& path, const std::function<void()>& action) {
    if (const auto paths = openDatabases(); !paths->contains(realPath(path))) {
        action();
    }
}

sqlite3_file& Database::file() const {
    sqlite3_file* file = nullptr;
    require(sqlite3_file_control(handle(), "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file)));
    return *file;
}

void Database::execute(const std::string& sql) const {
    require(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::queryInteger(const char* sql) const {
    Statement statement(*this, sql);
    Rows rows = statement.query();
    return rows.next() ? rows.integer(0) : 0;
}

void Database::readBlob(const char* table, const char* column, std::int64_t row, std::int64_t offset,
                        std::span<char> into) const {
    sqlite3_blob* blob = nullptr;
    int result = sqlite3_blob_open(handle(), "main", table, column, row, 0, &blob);
    if (result == SQLITE_OK) {
        result = sqlite3_blob_read(blob, into.data(), static_cast<int>(into.size()), static_cast<int>(offset));
        sqlite3_blob_close(blob);
    }
    // SQLITE_ERROR: the row is missing or too short.
    require(result == SQLITE_ERROR ? SQLITE_CORRUPT : result);
}

void Database::syncWal() const {
    sqlite3_file* wal = nullptr;
    require(sqlite3_file_control(handle(), "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&wal)));
    require(wal->pMethods->xSync(wal, SQLITE_SYNC_NORMAL));
}

void Database::checkpointOnClose(bool wanted) const {
    sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr);
}

void Database::require(int result) const {
    if (result == SQLITE_OK) {
        return;
    }
    const int kind = result & 0xFF;
    const std::string cause = sqlite3_errcode(handle()) == result ? sqlite3_errmsg(handle()) : sqlite3_errstr(result);
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB) {
        throw Corruption(path_ + " is damaged (" + cause + ")" + remedyFor(path_));
    }
    if (kind == SQLITE_FULL) {
        throw core::StoreError("cannot write " + path_ + ": the disk is full; free some space on it");
    }
    std::string message = (result == SQLITE_IOERR_FSYNC ? "cannot sync " : "cannot use ") + path_ + ": " + cause;
    if (const int error = sqlite3_system_errno(handle()); error != 0) {
        message += " (" + std::generic_category().message(error) + ")";
    }
    throw core::StoreError(message);
}

bool Rows::next() {
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW && result != SQLITE_DONE) {
        database_.require(result);
    }
    return result == SQLITE_ROW;
}

std::string_view Rows::bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Statement::Statement(const Database& database, const char* sql) : database_(database) {
    sqlite3_stmt* prepared = nullptr;
    const int result = sqlite3_prepare_v2(database.handle(), sql, -1, &prepared, nullptr);
    // SQLITE_ERROR: the schema lacks a table or column.
    database.require(result == SQLITE_ERROR ? SQLITE_CORRUPT : result);
    handle_.reset(prepared);
}

void Statement::bind(int index, std::string_view bytes) {
    const char* data = bytes.empty() ? "" : bytes.data(); // A null pointer would bind NULL.
    database_.require(sqlite3_bind_blob64(handle_.get(), index, data, bytes.size(), SQLITE_STATIC));
}

} // namespace orchard::store
