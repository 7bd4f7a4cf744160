#pragma once

#include "core/counters.hpp"
#include "core/entry.hpp"
#include "core/events.hpp"

namespace orchard::core {

enum class Severity { Info, Warning, Error };
/// The text may hold anything that users typed.
using Log = std::function<void(Severity, const std::string&)>;

struct CoreOptions {
    std::string name;
    std::size_t memoryBudget = std::size_t{256} << 20;
    /// Random: ids count up from it, so that they differ between runs without a clock or a sync.
    std::uint64_t seed = 0;
    /// The wall clock.
    Millis now = 0;
    Log log;
};

class Queue;

/// What all parts of one queue manager share.
struct Context {
    Context(Store& durableStore, const CoreOptions& options);

    /// `tag`, the start of the queue manager's name, and eight unique bytes.
    wire::Id newId(std::string_view tag = "AMQ ");

    /// What the wall clock, as it is set now, would have shown at that time. 0 stands for never, and stays.
    Millis wallTime(Millis time) const { return time != 0 ? time + wallLead : 0; }
    /// For dates that people and other programs see.
    Millis wallNow() const { return now + wallLead; }
    /// Stores how the two clocks stand, so that the next start can take up `now` again.
    void saveClock();
    void restoreClock(const Record& record);
    static constexpr const char* clockRecordKind = "clock";

    std::string name;
    Store& store;
    Log log;
    /// Milliseconds that never jump. Every deadline is in them, stored ones too. They equal the wall clock's since 1970
    /// until that is stepped.
    Millis now;
    /// The sum of the wall clock's steps.
    Millis wallLead = 0;
    std::uint64_t lastUnique;
    Alarms alarms;
    MemoryBudget memory;
    Journal journal;
    MessagePool messages;
    Counters counters;
    /// The committed messages on all queues.
    std::size_t totalDepth = 0;
    Events events;
    /// Emptied nodes for the next entries. Messages come and go in thousands, and malloc keeps only seven at hand.
    std::vector<Entries::node_type> spareNodes;
    /// Queues whose consumers may have something to take.
    std::vector<std::shared_ptr<Queue>> stirred;
};

} // namespace orchard::core
