#pragma once

#include "core/messages/entry.hpp"

#include <set>

namespace orchard::core {

/// The entries of a queue that wait for a time: for their delivery delay, or for redelivery after a failure.
class Postponed {
public:
    using Position = Entries::iterator;

    explicit Postponed(MemoryBudget& memory) : indexMemory_(memory) {}

    Position insert(EntryKey key, Entry entry);
    Entries::node_type extract(Position position);

    Entries& delayed() { return delayed_; }
    Entries& resting() { return resting_; }
    const Entries& resting() const { return resting_; }
    /// When the next one is to be delivered or expires. Only if it is not empty.
    Millis nextTime() const { return byTime_.begin()->first; }
    Position next();
    bool empty() const { return byTime_.empty(); }

private:
    void countMemory() {
        indexMemory_.resize(heapCost(sizeof(Postponed)) + byTime_.size() * treeNodeCost<std::pair<Millis, EntryKey>>);
    }

    Entries delayed_;
    Entries resting_;
    std::set<std::pair<Millis, EntryKey>> byTime_;
    MemoryShare indexMemory_;
};

} // namespace orchard::core
