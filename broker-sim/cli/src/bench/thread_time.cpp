#include "bench/thread_time.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <unistd.h>

namespace orchard::cli {
namespace {

constexpr const char* threads = "/proc/self/task";

long ticksOf(const std::filesystem::path& thread) {
    std::string line;
    std::getline(std::ifstream{thread / "stat"}, line);
    std::istringstream fields{line.substr(line.rfind(')') + 1)};
    constexpr int fieldsBeforeTimes = 11;
    for (int field = 0; field < fieldsBeforeTimes; ++field) {
        fields >> line;
    }
    long user = 0;
    long system = 0;
    fields >> user >> system;
    return user + system;
}

} // namespace

ThreadTime::ThreadTime() {
    for (const auto& thread : std::filesystem::directory_iterator{threads}) {
        others_.insert(thread.path().filename());
    }
    others_.erase(std::to_string(gettid()));
}

double ThreadTime::seconds() const {
    long ticks = 0;
    for (const auto& thread : std::filesystem::directory_iterator{threads}) {
        ticks += others_.contains(thread.path().filename()) ? 0 : ticksOf(thread);
    }
    return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

} // namespace orchard::cli
