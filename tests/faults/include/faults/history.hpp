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
///     error TEXT                    a call failed in a way that no fault of the run excuses
namespace orchard::faults {

struct Verdict {
    /// By kind: lost, phantom, rolled back, torn, unflagged, resurrected, order, error.
    std::map<std::string, std::vector<std::string>> violations;
    std::size_t confirmed = 0;
    std::size_t rolledBack = 0;
    std::size_t inDoubt = 0;
    std::size_t deliveries = 0;
    std::size_t repeats = 0;

    /// The counts, and the first few violations of each kind.
    std::string describe() const;
};

/// The lines of one process.
using Log = std::vector<std::string>;

/// Every sink must have got every message, and the broker must be drained.
Verdict check(const std::vector<Log>& logs, const std::vector<std::string>& sinks);

} // namespace orchard::faults
