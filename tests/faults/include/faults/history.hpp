#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// What the clients of a fault run wrote down, and the checker that compares what was confirmed with what was received.
///
/// A line is `TIME EVENT ...`, with a monotonic time that all processes share. A message is `STREAM NUMBER`, and one
/// process sends each stream, in rising order.
///
///     sending STREAM NUMBER FIRST   before the send; FIRST is the first number of its transaction
///     sent STREAM NUMBER            the send or its commit was confirmed
///     unsent STREAM NUMBER          it was reported as rolled back
///     got SINK STREAM NUMBER FLAG   before anything acknowledges it; FLAG is 1 for redelivered
///     acknowledging                 all that this process has got since the last outcome may now be acknowledged
///     acknowledged, returned        that was confirmed; or reported as rolled back
///     unknown                       that has no reported outcome
///     interrupted                   a send or commit has ended with 2549
///     failing                       the message that it got last is poison to this process
///     replaying SINK STREAM NUMBER FLAG
///                                   it is set aside, and about to go back; FLAG is 1 if that was for its failures.
///                                   The lines of one replay have the same time
///     aside SINK STREAM NUMBER      it is still set aside when all work has ended
///     replaced OWNER                another process has taken over from this one
///     confirmed OWNER               it has confirmed a send that began at this time
///     error TEXT                    a call failed in a way that no fault of the run excuses
namespace orchard::faults {

struct Verdict {
    /// By kind: lost, phantom, rolled back, torn, unflagged, resurrected, order, two owners, error.
    std::map<std::string, std::vector<std::string>> violations;
    std::size_t confirmed = 0;
    std::size_t rolledBack = 0;
    std::size_t inDoubt = 0;
    std::size_t interruptedCalls = 0;
    std::size_t deliveries = 0;
    std::size_t repeats = 0;
    /// Deliveries that failed as poison.
    std::size_t failures = 0;
    std::size_t replayedAfterFailing = 0;
    std::size_t replayedAfterReplacement = 0;
    /// Owners that were asked for more work after they had been replaced.
    std::size_t replacedOwners = 0;
    /// By sink, what became of the confirmed messages. The rest is lost.
    struct Account {
        std::size_t handled = 0;
        std::size_t setAside = 0;
    };
    std::map<std::string, Account> accounts;

    /// The counts, and the first few violations of each kind.
    std::string describe() const;
};

/// The lines of one process.
using Log = std::vector<std::string>;
/// The TIME of a line that is written now.
std::string timeOfLine();

/// Every sink must have handled every message, or have it set aside, and the broker must be drained otherwise.
/// A sink that has an entry in `sources` is fed by that other sink, so it gets nothing that is set aside there.
Verdict check(const std::vector<Log>& logs, const std::vector<std::string>& sinks,
              const std::map<std::string, std::string>& sources = {});

} // namespace orchard::faults
