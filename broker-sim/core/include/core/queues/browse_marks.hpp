#pragma once

#include "core/queues/backlog.hpp"

namespace orchard::core {

class Queue;

/// The marks that browsers have left on the messages of one queue. A message loses them when it is taken.
class BrowseMarks {
public:
    /// Stands for all the handles that were opened with MQOO_CO_OP. Their marks last for MARKINT.
    static constexpr ConsumerId cooperating = 0;

    explicit BrowseMarks(Queue& queue);

    bool has(EntryKey key, ConsumerId owner) const { return marks_.contains({key, owner}); }
    void add(EntryKey key, ConsumerId owner);
    /// These two offer the messages again.
    void remove(EntryKey key, ConsumerId owner);
    void removeAllOf(ConsumerId owner);
    /// For messages that have left the queue.
    void forget(EntryKey key);
    void clear();

private:
    /// Each has the time at which it lapses, or 0.
    using Marks = std::map<std::pair<EntryKey, ConsumerId>, Millis>;

    Marks::iterator erase(Marks::iterator mark);
    void removeLapsed();
    void countMemory();

    Queue& queue_;
    Marks marks_;
    std::set<std::pair<Millis, EntryKey>> byLapse_;
    MemoryShare memory_;
    Alarm lapsing_;
};

} // namespace orchard::core
