// The classes CPU and DISK, from the operating system. A figure that it does not give is 0.
// A queue manager in a database has no figures of space, since a 0 would look like a full disk.

#include "monitor/catalogue.hpp"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <sys/resource.h>
#include <unistd.h>

namespace orchard::server::monitor {
namespace {

using wire::pcf::Unit;

Figure megabytes(std::string_view description, std::uint64_t bytes) {
    return level(description, bytes >> 20, Unit::Megabytes);
}

Figure share(std::string_view description, std::uint64_t part, std::uint64_t whole) {
    return level(description, whole > 0 ? part * 10'000 / whole : 0, Unit::Percent);
}

/// From a file of /proc whose lines are like `MemTotal: 1024 kB`.
std::uint64_t bytesIn(const char* path, std::string_view label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(label)) {
            return std::strtoull(line.c_str() + label.size(), nullptr, 10) << 10;
        }
    }
    return 0;
}

Figures systemSummary(const Subject& /*subject*/) {
    // User, nice, system, idle, waiting, interrupts, soft interrupts and stolen, over all processors.
    std::array<std::uint64_t, 8> ticks{};
    std::ifstream stat("/proc/stat");
    std::string label;
    stat >> label;
    for (std::uint64_t& count : ticks) {
        stat >> count;
    }
    const std::uint64_t allTicks = std::accumulate(ticks.begin(), ticks.end(), std::uint64_t{0});
    std::array<double, 3> loads{};
    getloadavg(loads.data(), loads.size());
    const auto load = [](std::string_view description, double average) {
        return level(description, static_cast<std::uint64_t>(std::llround(average * 100)), Unit::Hundredths);
    };
    const std::uint64_t memory = bytesIn("/proc/meminfo", "MemTotal:");
    return {ratio("User CPU time percentage", ticks[0] + ticks[1], allTicks, Unit::Percent),
            ratio("System CPU time percentage", ticks[2] + ticks[5] + ticks[6], allTicks, Unit::Percent),
            load("CPU load - one minute average", loads[0]),
            load("CPU load - five minute average", loads[1]),
            load("CPU load - fifteen minute average", loads[2]),
            share("RAM free percentage", bytesIn("/proc/meminfo", "MemAvailable:"), memory),
            megabytes("RAM total bytes", memory)};
}

Figures processSummary(const Subject& /*subject*/) {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const auto microseconds = [](const timeval& time) {
        return static_cast<std::uint64_t>(time.tv_sec * 1'000'000 + time.tv_usec);
    };
    const auto now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    const auto available = static_cast<std::uint64_t>(now * sysconf(_SC_NPROCESSORS_ONLN));
    return {ratio("User CPU time - percentage estimate for queue manager", microseconds(usage.ru_utime), available,
                  Unit::Percent),
            ratio("System CPU time - percentage estimate for queue manager", microseconds(usage.ru_stime), available,
                  Unit::Percent),
            megabytes("RAM total bytes - estimate for queue manager", bytesIn("/proc/self/status", "VmRSS:"))};
}

std::filesystem::space_info spaceOf(const Subject& subject) {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(subject.dataFolder, error);
    return error ? std::filesystem::space_info{} : space;
}

/// Of the files in the data folder whose names end so.
std::uint64_t sizeOfFiles(const Subject& subject, std::string_view ending) {
    std::uint64_t sum = 0;
    std::error_code error;
    for (std::filesystem::directory_iterator file(subject.dataFolder, error); !error && file != end(file);
         file.increment(error)) {
        std::error_code noFile;
        const std::uintmax_t size = file->file_size(noFile);
        sum += !noFile && file->path().native().ends_with(ending) ? size : 0;
    }
    return sum;
}

Figures fileSystemSummary(const Subject& subject) {
    if (subject.dataFolder.empty()) {
        return {};
    }
    const std::filesystem::space_info space = spaceOf(subject);
    return {megabytes("File system - bytes in use", space.capacity - space.free),
            megabytes("File system - bytes max", space.capacity),
            share("File system - free space", space.available >> 10, space.capacity >> 10)};
}

Figures folderSummary(const Subject& subject) {
    if (subject.dataFolder.empty()) {
        return {};
    }
    const std::filesystem::space_info space = spaceOf(subject);
    return {megabytes("Queue Manager file system - bytes in use", sizeOfFiles(subject, "")),
            share("Queue Manager file system - free space", space.available >> 10, space.capacity >> 10)};
}

Figures logSummary(const Subject& subject) {
    const core::Counters& counters = subject.counters;
    return {level("Log - bytes in use", sizeOfFiles(subject, "-wal")),
            total("Log - logical bytes written", counters.syncedBytes), total("Log - sync count", counters.syncs),
            ratio("Log - write latency", counters.syncMicroseconds, counters.syncs, Unit::Microseconds),
            ratio("Log - write size", counters.syncedBytes, counters.syncs, Unit::Plain)};
}

constexpr Type processor[] = {{"SystemSummary", "CPU performance - platform wide", systemSummary},
                              {"QMgrSummary", "CPU performance - running queue manager", processSummary}};
constexpr Type disk[] = {{"SystemSummary", "Disk usage - platform wide", fileSystemSummary},
                         {"QMgrSummary", "Disk usage - running queue manager", folderSummary},
                         {"Log", "Disk usage - queue manager recovery log", logSummary}};

} // namespace

constexpr Class processorClass{"CPU", "Platform central processing units", processor};
constexpr Class diskClass{"DISK", "Platform persistent data stores", disk};

} // namespace orchard::server::monitor
