#pragma once

#include <faults/history.hpp>

namespace orchard::faults {

struct RunOptions {
    /// Chooses the faults and the clients' work. The timing is the machine's.
    unsigned seed = 1;
    int faults = 0;
    /// Puts the broker on a simulated disk, and adds losses of power and failed syncs to the faults.
    bool simulatedDisk = false;
    /// That disk ignores syncs and every fault is a loss of power, which the checker must notice.
    bool withoutSyncing = false;
};

struct RunResult {
    Verdict verdict;
    std::map<std::string, int> faults;

    std::string describe() const;
};

/// Three publishers, three clones, a relay and the reader of its queue work, each a process behind a proxy of its own,
/// while they, their links and the broker are broken. Throws std::runtime_error if the work stops.
RunResult runWithFaults(const RunOptions& options);

} // namespace orchard::faults
