#pragma once

#include "core/queues/long_jobs.hpp"

namespace orchard::core {

/// Goes through the messages of a queue that no consumer holds, over any number of turns.
struct QueuePass {
    /// True at the end, or if the queue is deleted. When `visit` returns false, the pass comes back to that message.
    bool goOn(Effort& effort, const std::function<bool(Queue::Position)>& visit);

    std::shared_ptr<Queue> queue;
    /// What has come later is left out, so that the pass ends.
    std::int64_t lastSequence = 0;
    PageIndex::Scope scope = PageIndex::Scope::Ready;
    /// A large commit may still be placing messages that belong to the pass.
    bool waitsForFillings = true;
    EntryKey next = 0;
    /// As in Selection.
    std::set<EntryKey> keys;
    EntryKey last = std::numeric_limits<EntryKey>::max();
};

} // namespace orchard::core
