#pragma once

#include <faults/history.hpp>

#include <array>

namespace orchard::faults {

struct RunOptions {
    /// Chooses the faults and the clients' work. The timing is the machine's.
    unsigned seed = 1;
    /// An operation follows every fourth, and may bring more.
    int faults = 0;
    /// Puts the broker on a simulated disk, and adds losses of power and failed syncs to the faults.
    bool simulatedDisk = false;
    /// Gives the broker so little memory that queues page from 16 messages on, and lets backlogs build up.
    bool pages = false;
    /// The simulated disk ignores syncs and every fault is a loss of power, which the checker must notice.
    bool withoutSyncing = false;
    /// One message is destroyed while it is set aside, which the checker must notice too.
    bool losesOneMessage = false;
    /// The broker has --standard. Calls may then end with 2549, and the only operation is a wrong deployment.
    bool standard = false;
    /// Puts the broker and a standby on PostgreSQL with a synchronous replica. Most faults then strike those four.
    bool replicated = false;
    /// The --takeover-after of each. Where they differ, a former owner's own clock does not stop it.
    std::array<double, 2> takeoverSeconds{};
};

struct RunResult {
    Verdict verdict;
    std::map<std::string, int> faults;
    std::map<std::string, int> operations;
    /// These are among `faults` too.
    int faultsInOperations = 0;
    /// Those that struck just after a queue was seen to have paged entries.
    int faultsWhilePaged = 0;
    /// As the verdict would name it.
    std::string lostOnPurpose;

    std::string describe() const;
};

/// Three publishers, four clones, a relay and the reader of its queue work, each a process behind a proxy of its own,
/// while they, their links and the broker are broken, and an administrator deploys, moves their anchor and replays.
/// Throws std::runtime_error if the work stops, or an operation has the wrong outcome.
RunResult runWithFaults(const RunOptions& options);

/// One fault of the replicated run, with its witnesses as the only clients: an owner is paused past the takeover, and
/// its own clock gives it no reason to stop. Without fencing it goes on, which the checker must notice.
Verdict pauseAnOwner(bool withoutFencing);

} // namespace orchard::faults
