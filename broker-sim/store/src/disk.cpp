#include "disk.hpp"

#include "format.hpp"

#include <algorithm>
#include <limits>

#include <sys/statvfs.h>

namespace orchard::store {
namespace {

/// Room for the largest message in both the WAL and the database, and for erasing after that.
constexpr std::int64_t fullReserve = 256 * mebibyte;
/// Others use the disk too, so the answer can change while the store does nothing.
constexpr std::chrono::milliseconds measurementLifetime{100};

} // namespace

Disk::Disk(const Database& database)
    : file_(database.file()), path_(sqlite3_db_filename(database.handle(), "main")),
      reserve_(std::min(fullReserve, space().total / 4)) {
    measureRoom();
}

DiskSpace Disk::space() const {
    DiskSpace space;
    if (file_.pMethods->xFileControl(&file_, diskSpaceFileControl, &space) == SQLITE_OK) {
        return space;
    }
    struct statvfs status{};
    if (::statvfs(path_.c_str(), &status) != 0 || status.f_blocks == 0) {
        // A file system that does not tell is taken to have room; a write that fails is still reported.
        constexpr std::int64_t plenty = std::numeric_limits<std::int64_t>::max();
        return {plenty, plenty};
    }
    return {static_cast<std::int64_t>(status.f_blocks * status.f_frsize),
            static_cast<std::int64_t>(status.f_bavail * status.f_frsize)};
}

std::int64_t Disk::measureRoom() const {
    const std::int64_t room = space().free - reserve_;
    room_ = room;
    measuredAt_ = Clock::now();
    return room;
}

std::int64_t Disk::room() const {
    if (Clock::now() - measuredAt_.load() > measurementLifetime) {
        measureRoom();
    }
    return room_;
}

} // namespace orchard::store
