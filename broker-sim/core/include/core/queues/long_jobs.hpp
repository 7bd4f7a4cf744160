#pragma once

#include "core/queues/queue.hpp"

#include <list>

namespace orchard::core {

class Pager;

/// What a job may do before it lets the event loop go on.
class Effort {
public:
    /// Without limit, for a caller that cannot come back in a later turn.
    Effort() = default;
    Effort(Slice slice, std::size_t reads) : slice_(slice), reads_(reads) {}

    /// Whether the job may take another step, with a message of this size.
    bool take(std::size_t bytes = 0) { return !slice_ || slice_->take(bytes); }
    /// Counts what the step has cost besides: one step or more.
    void spend(std::size_t steps, std::size_t bytes = 0);
    /// Whether the job may block on the store for one more read.
    bool takeRead();

private:
    std::optional<Slice> slice_;
    std::size_t reads_ = SIZE_MAX;
};

class LongJob {
public:
    enum class State {
        Going,
        Stalled, ///< it waits for something that may take very long
        Ended,
    };

    virtual ~LongJob() = default;
    /// Anything may change between two calls.
    virtual State goOn(Effort& effort) = 0;
};

/// Lets jobs take turns at one slice. Each slice waits for the one before to be on disk, so that no commit grows long.
class LongJobs {
public:
    explicit LongJobs(QueueServices& services);

    /// Does a first slice at once.
    void start(std::unique_ptr<LongJob> job);
    /// Its next slice comes in a later turn.
    void add(std::unique_ptr<LongJob> job);
    /// Does all their slices now, with the paging that they call for. So they must wait for nothing but the store and
    /// each other.
    void finish(Pager& pager);
    bool empty() const { return jobs_.empty(); }
    /// Drops them unfinished.
    void clear() { jobs_.clear(); }

private:
    void goOn();

    QueueServices& services_;
    std::list<std::unique_ptr<LongJob>> jobs_;
    BatchNumber lastSlice_ = nothingToSync;
    Alarm alarm_;
    /// A body that is longer than the room for reads is kept only until the next dispatch.
    Connection followingReads_;
};

} // namespace orchard::core
