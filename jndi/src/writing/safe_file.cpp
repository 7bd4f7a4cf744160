#include "writing/safe_file.hpp"

#include <fmt/core.h>
#include <orchard/jndi/exceptions.hpp>

#include <chrono>
#include <filesystem>
#include <random>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace orchard::jndi {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto longestLockWait = 30s;

void check(bool succeeded, const std::string& path) {
    if (!succeeded) {
        const std::string cause = std::generic_category().message(errno);
        throw NamingException{fmt::format("cannot write {}: {}", path, cause)};
    }
}

fs::path realPath(const std::string& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error ? fs::absolute(path) : real;
}

int openFolder(const fs::path& folder) {
    const int number = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    check(number >= 0, folder);
    return number;
}

fs::path folderOf(const std::string& path) {
    const fs::path real = realPath(path);
    std::error_code error;
    return fs::is_directory(real, error) ? real : real.parent_path();
}

void syncFolder(const fs::path& folder) {
    const api::Descriptor descriptor{openFolder(folder)};
    check(::fsync(descriptor.get()) == 0, folder);
}

void writeAll(int descriptor, std::string_view bytes, const std::string& path) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        check(count >= 0 || errno == EINTR, path);
        bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
    }
}

void copyAccess(const struct stat& old, int descriptor, const std::string& path) {
    // Only root can keep another user as owner. If the group cannot be kept either, it gets only the rights of others.
    const bool groupKept = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    const mode_t others = old.st_mode & S_IRWXO;
    const mode_t mode = groupKept ? old.st_mode & 0777 : (old.st_mode & S_IRWXU) | others << 3 | others;
    check(::fchmod(descriptor, mode) == 0, path);
}

} // namespace

WriterLock::WriterLock(const std::string& path) : folder_{openFolder(folderOf(path))} {
    const auto deadline = std::chrono::steady_clock::now() + longestLockWait;
    while (::flock(folder_.get(), LOCK_EX | LOCK_NB) != 0) {
        check(errno == EWOULDBLOCK || errno == EINTR, path);
        if (std::chrono::steady_clock::now() > deadline) {
            throw NamingException{
                fmt::format("cannot write {}: another writer has kept its folder locked for {} seconds", path,
                            longestLockWait.count())};
        }
        std::this_thread::sleep_for(2ms);
    }
}

void replaceFile(const std::string& path, std::string_view bytes, bool holdsSecret) {
    const fs::path target = realPath(path);
    struct stat old{};
    const bool exists = ::stat(target.c_str(), &old) == 0;
    check(!exists || ::access(target.c_str(), W_OK) == 0, path); // A rename would get past a read-only file.

    // Hidden, so that one left by a crash is not read as part of a folder.
    const fs::path draft = target.parent_path() / (".orchard-draft-" + std::to_string(std::random_device{}()));
    const api::Descriptor file{
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists || holdsSecret ? 0600 : 0666)};
    check(file.get() >= 0, path);
    try {
        writeAll(file.get(), bytes, path);
        if (exists) {
            copyAccess(old, file.get(), path);
        }
        check(::fsync(file.get()) == 0 && ::rename(draft.c_str(), target.c_str()) == 0, path);
    } catch (...) {
        ::unlink(draft.c_str());
        throw;
    }
    syncFolder(target.parent_path());
}

void deleteFile(const std::string& path) {
    check(::unlink(path.c_str()) == 0, path);
    syncFolder(fs::absolute(path).parent_path());
}

} // namespace orchard::jndi
