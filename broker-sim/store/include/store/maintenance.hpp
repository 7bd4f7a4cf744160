#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// These jobs read one snapshot, so a broker may be running. They throw core::StoreError.
namespace orchard::store {

/// A broker's log cannot be reused while a snapshot is held. A job gives up once it has grown by this much.
constexpr std::int64_t defaultMaxLogGrowth = std::int64_t{1} << 30;

struct CheckReport {
    static constexpr std::size_t maxListedProblems = 100;

    void addProblem(const std::string& problem) {
        ++problemCount;
        if (problems.size() < maxListedProblems) {
            problems.push_back(problem);
        }
    }

    /// What was checked, fit for a message.
    std::string store;
    std::int64_t records = 0;
    std::int64_t entries = 0;
    std::int64_t bodies = 0;
    std::int64_t bodyBytes = 0;
    std::int64_t problemCount = 0;
    std::vector<std::string> problems;
};

/// Verifies the log, the database's structure and every checksum. Changes no data.
CheckReport checkStore(const std::string& folder, std::int64_t maxLogGrowth = defaultMaxLogGrowth);
/// The same for a queue manager in PostgreSQL, which may be a replica. It needs no name if it is the only one there.
CheckReport checkDatabase(const std::string& url, const std::string& queueManager = {});

/// Makes `target`, which must be new or empty, a data folder with all that was committed when the call began.
/// Returns its size in bytes. A backup that fails leaves no file behind.
std::int64_t backUpStore(const std::string& folder, const std::string& target,
                         std::int64_t maxLogGrowth = defaultMaxLogGrowth);

} // namespace orchard::store
