#pragma once

#include "core/base/slice.hpp"
#include "core/messages/entry.hpp"
#include "core/objects/events.hpp"
#include "core/objects/objects.hpp"

#include <set>

namespace orchard::core {

class BackoutPolicy;
class Effort;
class LargeWork;
class LongJobs;
class Queue;
class UnitOfWork;

/// Makes the reports that messages ask for.
class Reporter {
public:
    virtual ~Reporter() = default;
    /// Takes a wire::report kind. A report that has nowhere to go is logged and dropped, so this never fails.
    virtual void stage(UnitOfWork& work, std::int32_t kind, const Entry& about) = 0;
};

/// What the queues of one queue manager share.
struct QueueServices {
    Environment& env;
    /// Only for what may be asked of it on the core's thread.
    Store& store;
    Journal& journal;
    MessagePool& messages;
    Events& events;
    Objects& objects;
    BackoutPolicy* backoutPolicy = nullptr;
    Reporter* reporter = nullptr;
    /// For work that nobody waits for: expiry, and erasing what is gone.
    LongJobs* upkeep = nullptr;
    /// Blocks until the journal is on disk. Empty if whoever drives the core cannot do that.
    std::function<void()> syncNow;
    /// The committed messages on all queues.
    std::size_t totalDepth = 0;
    struct {
        /// What all frames take, or would when unpacked, and their messages on all queues.
        std::size_t bytes = 0;
        std::size_t messages = 0;
        /// Reused to put a message together.
        std::string unpacked;
    } frames;
    /// Emptied nodes for the next entries. Messages come and go in thousands, and malloc keeps only seven at hand.
    std::vector<Entries::node_type> spareNodes;
    /// Stands in for the postponed entries of a queue that has never had one.
    Entries noEntries;
    std::size_t fingerprintBytes = 0;
    /// The memory that all the pages read so far have taken.
    std::uint64_t bytesPagedIn = 0;
    /// Queues whose consumers may have something to take.
    std::vector<std::shared_ptr<Queue>> ready;
    /// Queues with a consumer that waits for a body or a page to be read.
    std::set<std::shared_ptr<Queue>> reading;
    /// Told when the reads that were asked for have been made.
    Signal<> readsEnded;
    /// Queues with more entries in memory than one may have.
    std::vector<std::shared_ptr<Queue>> deep;
    /// Queues whose event switches an event has changed, so that their definitions must be saved.
    std::vector<std::shared_ptr<Queue>> unsaved;
    /// Told of each message that a consumer takes.
    Signal<const Queue&, EntryKey, const Message&> holding;
    /// Told of each new message that is ready on a queue with TRIGGER.
    Signal<Queue&, EntryKey> triggering;
    /// Told when a queue gains its first input handle or loses its last, and when a message comes back to a queue
    /// with TRIGGER that has none.
    Signal<Queue&> attendanceChanged;
    /// Large units of work that have been committed or rolled back, and are still being carried out.
    std::set<std::shared_ptr<LargeWork>> finishing;
    TurnSteps turnSteps;
    /// Paging out has steps of its own, so that no search keeps memory from being freed.
    TurnSteps pagingSteps;
};

} // namespace orchard::core
