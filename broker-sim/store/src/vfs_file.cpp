#include "vfs_file.hpp"

#include "sqlite.hpp"

#include <cstdlib>
#include <system_error>

namespace orchard::store {
namespace {

void closeAndFree(sqlite3_file* file) {
    if (file->pMethods != nullptr) {
        file->pMethods->xClose(file);
    }
    std::free(file);
}

} // namespace

// A second zero ends the name's list of parameters.
VfsFile::VfsFile(std::string path)
    : path_(std::move(path)), name_(realPath(path_) + '\0'), file_(nullptr, closeAndFree) {
    sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
    file_.reset(static_cast<sqlite3_file*>(std::calloc(1, static_cast<std::size_t>(vfs->szOsFile))));
    if (!file_) {
        throw std::bad_alloc();
    }
    // This is the one kind of lasting file that belongs to no database and takes no locks.
    constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_SUPER_JOURNAL;
    require(vfs->xOpen(vfs, name_.c_str(), file_.get(), flags, nullptr), "open");
}

void VfsFile::write(std::int64_t offset, std::string_view bytes) const {
    constexpr std::size_t longest = 96 << 10; // SQLite's own VFS takes less than 128 KiB.
    for (std::size_t done = 0; done < bytes.size(); done += longest) {
        const std::string_view part = bytes.substr(done, longest);
        require(file_->pMethods->xWrite(file_.get(), part.data(), static_cast<int>(part.size()),
                                        offset + static_cast<std::int64_t>(done)),
                "write");
    }
}

void VfsFile::sync() const {
    require(file_->pMethods->xSync(file_.get(), SQLITE_SYNC_NORMAL | SQLITE_SYNC_DATAONLY), "sync");
}

void VfsFile::empty() const {
    require(file_->pMethods->xTruncate(file_.get(), 0), "shorten");
}

void VfsFile::require(int result, const char* action) const {
    if (result == SQLITE_OK) {
        return;
    }
    int error = 0;
    if (file_->pMethods != nullptr) {
        file_->pMethods->xFileControl(file_.get(), SQLITE_FCNTL_LAST_ERRNO, &error);
    }
    const std::string cause = result == SQLITE_FULL ? "the disk is full; free some space on it"
                              : error != 0          ? std::generic_category().message(error)
                                                    : sqlite3_errstr(result);
    throw core::StoreError(std::string("cannot ") + action + " " + path_ + ": " + cause);
}

} // namespace orchard::store
