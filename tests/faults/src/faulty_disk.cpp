#include <faults/faulty_disk.hpp>

#include <store/disk_space.hpp>

#include <sqlite3.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

namespace orchard::faults {
namespace {

namespace fs = std::filesystem;

/// A write or a truncation that a loss of power may undo.
struct Unsynced {
    std::int64_t offset;
    std::int64_t sizeBefore;
    std::string before;
    std::optional<std::string> after; ///< None for a truncation
};

std::int64_t sizeOf(const std::string& path) {
    std::error_code missing;
    const auto size = fs::file_size(path, missing);
    return missing ? 0 : static_cast<std::int64_t>(size);
}

/// With `tearing`, each sector is written or not at random.
void overwrite(const std::string& path, std::int64_t offset, std::string_view bytes, std::mt19937* tearing = nullptr) {
    constexpr std::int64_t sector = 512;
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    while (!bytes.empty()) {
        const std::string_view part = tearing != nullptr ? bytes.substr(0, sector - offset % sector) : bytes;
        if (tearing == nullptr || (*tearing)() % 2 == 0) {
            file.seekp(offset) << part;
        }
        offset += std::ssize(part);
        bytes.remove_prefix(part.size());
    }
}

/// True the moment that a countdown runs out, which also ends it.
bool expires(std::optional<int>& countdown) {
    const bool expired = countdown && (*countdown)-- == 0;
    if (expired) {
        countdown.reset();
    }
    return expired;
}

} // namespace

struct FaultyDisk::State {
    sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
    sqlite3_vfs vfs = *real;
    std::mutex mutex;
    std::map<std::string, std::vector<Unsynced>> files;
    int crashes = 0;
    std::optional<int> operationsUntilCrash;
    std::optional<int> syncsUntilFailure;
    std::optional<std::int64_t> capacity;
    bool ignoresSyncs = false;
    std::atomic<bool> holdsSyncs = false;
    std::int64_t syncs = 0;
    std::int64_t bytesRead = 0;

    std::int64_t freeBytes() const {
        std::int64_t free = *capacity;
        for (const auto& file : files) {
            free -= sizeOf(file.first);
        }
        return std::max<std::int64_t>(free, 0);
    }
};

namespace {

/// The real VFS's file follows this one in memory.
struct File : sqlite3_file {
    FaultyDisk::State* disk;
    const char* path;
    int crashesAtOpen;

    sqlite3_file* real() { return this + 1; }
    bool isDead() const { return crashesAtOpen != disk->crashes; }

    bool crashesNow() const {
        if (!isDead() && expires(disk->operationsUntilCrash)) {
            ++disk->crashes;
        }
        return isDead();
    }

    void remember(std::int64_t offset, std::int64_t length, std::optional<std::string> after) {
        const std::int64_t size = sizeOf(path);
        std::string before(static_cast<std::size_t>(std::clamp<std::int64_t>(size - offset, 0, length)), '\0');
        real()->pMethods->xRead(real(), before.data(), static_cast<int>(before.size()), offset);
        disk->files[path].push_back({offset, size, std::move(before), std::move(after)});
    }

    int read(void* into, int length, sqlite3_int64 offset) {
        disk->bytesRead += length;
        return isDead() ? SQLITE_IOERR_READ : real()->pMethods->xRead(real(), into, length, offset);
    }

    int write(const void* bytes, int length, sqlite3_int64 offset) {
        if (crashesNow()) {
            return SQLITE_IOERR_WRITE;
        }
        if (disk->capacity && offset + length - sizeOf(path) > disk->freeBytes()) {
            return SQLITE_FULL;
        }
        remember(offset, length, std::string(static_cast<const char*>(bytes), static_cast<std::size_t>(length)));
        return real()->pMethods->xWrite(real(), bytes, length, offset);
    }

    int truncate(sqlite3_int64 size) {
        if (crashesNow()) {
            return SQLITE_IOERR_TRUNCATE;
        }
        remember(size, sizeOf(path), std::nullopt);
        return real()->pMethods->xTruncate(real(), size);
    }

    /// Only the simulated power can fail, so the real disk need not be waited for.
    int sync(int /*flags*/) {
        if (crashesNow() || expires(disk->syncsUntilFailure)) {
            return SQLITE_IOERR_FSYNC;
        }
        ++disk->syncs;
        if (!disk->ignoresSyncs) {
            disk->files[path].clear();
        }
        return SQLITE_OK;
    }

    int control(int operation, void* argument) {
        if (operation == store::diskSpaceFileControl && disk->capacity) {
            *static_cast<store::DiskSpace*>(argument) = {*disk->capacity, disk->freeBytes()};
            return SQLITE_OK;
        }
        return real()->pMethods->xFileControl(real(), operation, argument);
    }
};

template <auto Method, class... Arguments>
auto intercept(sqlite3_file* base, Arguments... arguments) {
    auto* file = static_cast<File*>(base);
    const std::scoped_lock lock(file->disk->mutex);
    return (file->*Method)(arguments...);
}

template <auto Method, class... Arguments>
auto pass(sqlite3_file* base, Arguments... arguments) {
    sqlite3_file* real = static_cast<File*>(base)->real();
    return (real->pMethods->*Method)(real, arguments...);
}

int syncWhenAllowed(sqlite3_file* base, int flags) {
    static_cast<File*>(base)->disk->holdsSyncs.wait(true);
    return intercept<&File::sync>(base, flags);
}

using Methods = sqlite3_io_methods;
const Methods methods{
    .iVersion = 2,
    .xClose = pass<&Methods::xClose>,
    .xRead = intercept<&File::read>,
    .xWrite = intercept<&File::write>,
    .xTruncate = intercept<&File::truncate>,
    .xSync = syncWhenAllowed,
    .xFileSize = pass<&Methods::xFileSize>,
    .xLock = pass<&Methods::xLock>,
    .xUnlock = pass<&Methods::xUnlock>,
    .xCheckReservedLock = pass<&Methods::xCheckReservedLock>,
    .xFileControl = intercept<&File::control>,
    .xSectorSize = pass<&Methods::xSectorSize>,
    .xDeviceCharacteristics = pass<&Methods::xDeviceCharacteristics>,
    .xShmMap = pass<&Methods::xShmMap>,
    .xShmLock = pass<&Methods::xShmLock>,
    .xShmBarrier = pass<&Methods::xShmBarrier>,
    .xShmUnmap = pass<&Methods::xShmUnmap>,
};

int openFile(sqlite3_vfs* vfs, const char* path, sqlite3_file* base, int flags, int* outFlags) {
    auto& disk = *static_cast<FaultyDisk::State*>(vfs->pAppData);
    if (path == nullptr) { // A temporary file outlives no crash.
        return disk.real->xOpen(disk.real, path, base, flags, outFlags);
    }
    const std::scoped_lock lock(disk.mutex);
    auto* file = new (base) File{{nullptr}, &disk, path, disk.crashes};
    const int result = disk.real->xOpen(disk.real, path, file->real(), flags, outFlags);
    if (result == SQLITE_OK) {
        file->pMethods = &methods;
        disk.files.try_emplace(path);
    }
    return result;
}

int deleteFile(sqlite3_vfs* vfs, const char* path, int syncFolder) {
    auto& disk = *static_cast<FaultyDisk::State*>(vfs->pAppData);
    const std::scoped_lock lock(disk.mutex);
    disk.files.erase(path);
    return disk.real->xDelete(disk.real, path, syncFolder);
}

} // namespace

FaultyDisk::FaultyDisk() : state_(std::make_unique<State>()) {
    sqlite3_vfs& vfs = state_->vfs;
    vfs.zName = "faulty";
    vfs.szOsFile += static_cast<int>(sizeof(File));
    vfs.pAppData = state_.get();
    vfs.xOpen = openFile;
    vfs.xDelete = deleteFile;
    sqlite3_vfs_register(&vfs, 1);
}

FaultyDisk::~FaultyDisk() {
    sqlite3_vfs_unregister(&state_->vfs);
    sqlite3_vfs_register(state_->real, 1);
}

void FaultyDisk::crash() {
    const std::scoped_lock lock(state_->mutex);
    ++state_->crashes;
    state_->operationsUntilCrash.reset();
}

void FaultyDisk::crashAfter(int operations) {
    const std::scoped_lock lock(state_->mutex);
    state_->operationsUntilCrash = operations;
}

void FaultyDisk::losePower(double survivingShare, unsigned seed) {
    crash();
    const std::scoped_lock lock(state_->mutex);
    std::mt19937 random(seed);
    std::bernoulli_distribution survives(survivingShare);
    for (auto& [path, changes] : state_->files) {
        // These are written beside the VFS, and never synced.
        fs::remove(path + "-shm");
        fs::remove(path + "-synced");
        if (!fs::exists(path)) {
            changes.clear();
        }
        for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
            overwrite(path, change->offset, change->before);
            fs::resize_file(path, static_cast<std::uintmax_t>(change->sizeBefore));
        }
        for (const Unsynced& change : changes) {
            if (!survives(random)) {
                continue;
            }
            if (change.after) {
                // One write in four is torn.
                overwrite(path, change.offset, *change.after,
                          random() % 4 == 0 && survivingShare < 1 ? &random : nullptr);
            } else {
                fs::resize_file(path, static_cast<std::uintmax_t>(change.offset));
            }
        }
        changes.clear();
    }
}

void FaultyDisk::failSyncAfter(int syncs) {
    const std::scoped_lock lock(state_->mutex);
    state_->syncsUntilFailure = syncs;
}

void FaultyDisk::ignoreSyncs() {
    const std::scoped_lock lock(state_->mutex);
    state_->ignoresSyncs = true;
}

void FaultyDisk::holdSyncs(bool holds) {
    state_->holdsSyncs = holds;
    state_->holdsSyncs.notify_all();
}

void FaultyDisk::setCapacity(std::int64_t bytes) {
    const std::scoped_lock lock(state_->mutex);
    state_->capacity = bytes;
}

std::int64_t FaultyDisk::syncs() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->syncs;
}

std::int64_t FaultyDisk::bytesRead() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->bytesRead;
}

} // namespace orchard::faults
