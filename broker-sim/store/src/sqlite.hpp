#pragma once

#include <core/storage/store.hpp>

#include <sqlite3.h>

#include <span>

namespace orchard::store {

/// What is in a file is not what was written there.
class Corruption : public core::StoreError {
public:
    using StoreError::StoreError;
};

/// The end of a sentence on damage to a file of a data folder.
std::string remedyFor(const std::string& file);

/// Being absolute, the result cannot be mistaken for a `file:` URI either.
std::string realPath(const std::string& path);

/// One connection, for one thread at a time. Closing it leaves the WAL as it is, unless told otherwise.
class Database {
public:
    enum class Access {
        Read,
        Write,
        /// These two read what no broker has open. They make no file and take no lock, so they see no writer.
        ReadAlone,
        ReadAloneWithWal,
    };
    static constexpr int busyTimeoutMs = 10000;

    Database(const std::string& path, Access access);
    ~Database();

    /// Runs `action` only if this process has no connection to the database, and lets none open meanwhile.
    static void ifUnopened(const std::string& path, const std::function<void()>& action);

    sqlite3* handle() const { return handle_.get(); }
    const std::string& path() const { return path_; }
    /// The database file, beneath SQLite's cache and wal.
    sqlite3_file& file() const;

    void execute(const std::string& sql) const;
    std::int64_t queryInteger(const char* sql) const;
    void readBlob(const char* table, const char* column, std::int64_t row, std::int64_t offset,
                  std::span<char> into) const;
    void syncFile() const { require(file().pMethods->xSync(&file(), SQLITE_SYNC_NORMAL)); }
    void syncWal() const;
    void checkpointOnClose(bool wanted) const;

    /// Throws Corruption or core::StoreError unless `result` is SQLITE_OK.
    void require(int result) const;

private:
    std::string path_;
    std::string realPath_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close_v2};
};

/// A run of a statement. The snapshot that it reads lasts until it is destroyed.
class Rows {
public:
    Rows(const Database& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows() { sqlite3_reset(statement_); }

    bool next();
    int columnCount() const { return sqlite3_column_count(statement_); }
    std::int64_t integer(int column) const { return sqlite3_column_int64(statement_, column); }
    /// Valid until the next row.
    std::string_view bytes(int column) const;

private:
    const Database& database_;
    sqlite3_stmt* statement_;
};

/// Parameters are integers and blobs. Blobs are not copied.
class Statement {
public:
    Statement(const Database& database, const char* sql);

    Rows query(const auto&... parameters) {
        [[maybe_unused]] int index = 0;
        (bind(++index, parameters), ...);
        return {database_, handle_.get()};
    }

    /// True if a row was changed.
    bool run(const auto&... parameters) {
        query(parameters...).next();
        return sqlite3_changes(database_.handle()) > 0;
    }

private:
    void bind(int index, std::int64_t value) { database_.require(sqlite3_bind_int64(handle_.get(), index, value)); }
    void bind(int index, std::string_view bytes);

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_{nullptr, sqlite3_finalize};
};

} // namespace orchard::store
