#pragma once

#include "core/base/alarm.hpp"
#include "core/base/counters.hpp"
#include "core/base/memory_budget.hpp"

namespace orchard::core {

struct QueueStatus {
    /// All that is not yet acknowledged: ready, delayed, held by consumers, or put and not committed.
    std::size_t depth = 0;
    /// The sizes of the committed ones.
    std::int64_t bytes = 0;
    std::size_t held = 0;
    std::size_t uncommittedPuts = 0;
    std::size_t inputHandles = 0;
    std::size_t outputHandles = 0;
    std::size_t handles = 0;
    /// What its entries take.
    MemoryHolding memory;
    bool isOpenExclusively = false;
    /// It is a stream, or the control queue of queued publish/subscribe.
    bool takesCommands = false;
    Millis lastPut = 0;
    Millis lastGet = 0;
    /// When the log last told of a message that keeps failing.
    Millis lastFailureLogged = 0;
    /// The rest are totals since the queue manager started.
    Traffic puts;
    Traffic gets;
    Traffic browses;
    Removals removed;
    std::uint64_t backouts = 0;
    std::uint64_t failedDeliveries = 0;
    std::uint64_t opens = 0;
    std::uint64_t inquiries = 0;
    std::uint64_t sets = 0;
};

} // namespace orchard::core
