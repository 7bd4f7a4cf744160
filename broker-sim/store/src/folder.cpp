#include "folder.hpp"

#include <core/storage/store.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace orchard::store {

void failWithErrno(const std::string& action, const std::string& path) {
    const std::string cause = std::generic_category().message(errno);
    throw core::StoreError("cannot " + action + " " + path + ": " + cause);
}

std::optional<std::int64_t> fileSize(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0) {
        return status.st_size;
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        failWithErrno("examine", path);
    }
    return std::nullopt;
}

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (!descriptor_) {
        failWithErrno("open", path_);
    }
}

std::size_t File::readSome(std::int64_t offset, std::span<std::byte> into) const {
    std::size_t done = 0;
    while (done < into.size()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::pread(descriptor(), &into[done], into.size() - done, offset));
        if (count < 0) {
            failWithErrno("read", path_);
        }
        if (count == 0) {
            break;
        }
        offset += count;
        done += static_cast<std::size_t>(count);
    }
    return done;
}

void File::write(std::int64_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(::pwrite(descriptor(), bytes.data(), bytes.size(), offset));
        if (count < 0) {
            failWithErrno("write", path_);
        }
        offset += count;
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void File::sync() const {
    // EINVAL and EROFS: this file system has nothing of the kind to sync.
    if (::fsync(descriptor()) != 0 && errno != EINVAL && errno != EROFS) {
        failWithErrno("sync", path_);
    }
}

void Folder::create() const {
    if (path.empty()) {
        throw core::StoreError("the data folder needs a name");
    }
    for (std::size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        const std::string level = path.substr(0, end);
        if (::mkdir(level.c_str(), S_IRWXU) == 0) {
            File(level + "/..", O_RDONLY).sync();
        } else if (errno != EEXIST) {
            failWithErrno("create the folder", level);
        }
    }
}

File Folder::createForCopy() const try {
    create();
    File claim(path, O_RDONLY);
    if (::flock(claim.descriptor(), LOCK_EX | LOCK_NB) != 0) {
        throw core::StoreError("another copy is being made in " + path);
    }
    const std::vector<std::filesystem::path> found(std::filesystem::directory_iterator(path), {});
    const std::set<std::filesystem::path> leftovers{draft(), draft() + "-journal", draft() + "-wal", draft() + "-shm",
                                                    scratch()};
    if (!std::ranges::all_of(found, [&](const auto& file) { return leftovers.contains(file); })) {
        throw core::StoreError(path + " is not an empty folder; give a new one for the copy");
    }
    std::ranges::for_each(found, [](const auto& file) { std::filesystem::remove(file); });
    return claim;
} catch (const std::filesystem::filesystem_error& error) {
    throw core::StoreError(path + " is not an empty folder: " + error.code().message());
}

void Folder::startDraft() const {
    ::unlink(draft().c_str());
    const File created(draft(), O_WRONLY | O_CREAT | O_EXCL);
}

void Folder::publishDraft() const {
    if (std::rename(draft().c_str(), database().c_str()) != 0) {
        failWithErrno("rename", draft());
    }
    File(path, O_RDONLY).sync();
}

// Closing the file would not be enough while a forked child has it open too.
FolderLock::~FolderLock() {
    struct flock whole{.l_type = F_UNLCK, .l_whence = SEEK_SET};
    ::fcntl(file_.descriptor(), F_OFD_SETLK, &whole);
}

// The lock's length is the holder's pid, so the two appear and vanish together. A lock of an open file
// description, unlike a plain POSIX one, also conflicts with others in the same process.
FolderLock::FolderLock(const Folder& folder, Holder holder)
    : file_(folder.lock(), holder == Holder::Writer ? O_RDWR | O_CREAT : O_RDONLY) {
    const short type = holder == Holder::Writer ? F_WRLCK : F_RDLCK;
    while (true) {
        struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = 0, .l_len = ::getpid()};
        if (::fcntl(file_.descriptor(), F_OFD_SETLK, &range) == 0) {
            return;
        }
        if ((errno != EAGAIN && errno != EACCES) || ::fcntl(file_.descriptor(), F_OFD_GETLK, &range) != 0) {
            failWithErrno("lock", folder.path);
        }
        if (range.l_type != F_UNLCK) {
            throw core::StoreError("the data folder " + folder.path + " is in use by process " +
                                   std::to_string(range.l_len) + "; stop that broker or choose another folder");
        }
    }
}

} // namespace orchard::store
