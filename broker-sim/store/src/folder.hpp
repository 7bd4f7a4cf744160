#pragma once

#include <api/descriptor.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace orchard::store {

/// Throws core::StoreError with errno's text.
[[noreturn]] void failWithErrno(const std::string& action, const std::string& path);

std::optional<std::int64_t> fileSize(const std::string& path);

/// An open file or folder. Never use one on a file that SQLite has open and locks (the database and its index):
/// closing any descriptor of a file drops all the POSIX locks that the process holds on it.
class File {
public:
    /// A file that is created is private to its owner.
    File(std::string path, int flags);

    int descriptor() const { return descriptor_.get(); }
    /// False if the file ends first.
    bool read(std::int64_t offset, std::span<std::byte> into) const { return readSome(offset, into) == into.size(); }
    /// Fills less than all only if the file ends first.
    std::size_t readSome(std::int64_t offset, std::span<std::byte> into) const;
    void write(std::int64_t offset, std::string_view bytes) const;
    std::int64_t size() const { return fileSize(path_).value_or(0); }
    void sync() const;

private:
    std::string path_;
    api::Descriptor descriptor_;
};

/// The names in a data folder.
struct Folder {
    std::string path;

    std::string database() const { return path + "/store.db"; }
    std::string log() const { return path + "/store.log"; }
    std::string syncedCount() const { return log() + "-synced"; }
    /// SQLite's own write-ahead log.
    std::string wal() const { return database() + "-wal"; }
    std::string walIndex() const { return database() + "-shm"; }
    std::string lock() const { return path + "/lock"; }
    /// A database is built under this name, so that one that is found is always whole.
    std::string draft() const { return database() + ".new"; }
    /// Salvage's lists.
    std::string scratch() const { return draft() + "-scratch"; }

    /// Makes the folder and any missing parent, private and durable.
    void create() const;
    /// The same, but refuses one that holds anything, except what an interrupted copy has left. The result keeps other
    /// copies out.
    [[nodiscard]] File createForCopy() const;
    /// Makes an empty private draft, in place of any that was abandoned.
    void startDraft() const;
    /// Makes the draft, which must be synced, the database.
    void publishDraft() const;
};

/// Keeps other stores, of this process too, out of a folder. It ends with the process.
class FolderLock {
public:
    /// A reader changes nothing, so the folder must have its lock file already.
    enum class Holder { Writer, Reader };

    explicit FolderLock(const Folder& folder, Holder holder = Holder::Writer);
    ~FolderLock();

private:
    File file_;
};

} // namespace orchard::store
