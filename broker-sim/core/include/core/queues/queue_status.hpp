#pragma once

#include "core/base/alarm.hpp"
#include "core/base/counters.hpp"
#include "core/base/memory_budget.hpp"
#include "core/objects/sparse.hpp"

namespace orchard::core {

/// Totals since the queue manager started, which stay 0 on most queues.
struct RareTotals {
    Traffic browses;
    Removals removed;
    std::uint64_t backouts = 0;
    std::uint64_t failedDeliveries = 0;
    /// How many messages had been consumed when one was last rolled back or failed.
    std::optional<std::uint64_t> getsAtLastFailure;
    std::uint64_t inquiries = 0;
    std::uint64_t sets = 0;
    /// When the log last told of a message that keeps failing.
    Millis lastFailureLogged = 0;
};

struct QueueStatus {
    /// All that is not yet acknowledged: ready, delayed, held by consumers, or put and not committed.
    std::size_t depth = 0;
    /// The sizes of the committed ones.
    std::int64_t bytes = 0;
    std::size_t held = 0;
    std::size_t uncommittedPuts = 0;
    /// What a move that has begun is still to bring, and to take.
    std::size_t arriving = 0;
    std::size_t leaving = 0;
    std::uint32_t inputHandles = 0;
    std::uint32_t outputHandles = 0;
    std::uint32_t handles = 0;
    bool isOpenExclusively = false;
    /// It is a stream, or the control queue of queued publish/subscribe.
    bool takesCommands = false;
    /// What its entries take.
    MemoryHolding memory;
    Millis lastPut = 0;
    Millis lastGet = 0;
    /// The rest are totals since the queue manager started.
    Traffic puts;
    Traffic gets;
    std::uint64_t opens = 0;
    /// Changed through Queue::rareTotals().
    Sparse<RareTotals> rare;

    std::size_t depthAfterMove() const { return depth + arriving - std::min(depth, leaving); }
};

} // namespace orchard::core
