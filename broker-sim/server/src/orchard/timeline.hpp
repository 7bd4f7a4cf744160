#pragma once

#include "core/queue_manager.hpp"
#include "wire/resumption.hpp"

namespace orchard::server {

/// Stores how far each of the latest runs of the queue manager has come. A returning client that knows of a later
/// checkpoint shows that the data folder is an older copy.
class Timeline {
public:
    using Checkpoint = wire::extension::Checkpoint;

    /// Starts a new run.
    explicit Timeline(core::QueueManager& manager);

    /// Adds the number of the journal's open batch to that batch.
    void mark();
    /// The latest that is on disk.
    Checkpoint synced() const;
    /// False if the queue manager has gone back to before it.
    bool includes(const Checkpoint& known) const;

private:
    core::Journal& journal_;
    /// The last checkpoint of each, by its number. The last is this run, and may not be on disk yet.
    std::map<std::int64_t, Checkpoint> runs_;
    /// The mark before the last. Only one batch is on its way at a time, so this one is on disk.
    std::int64_t earlierMark_ = 0;
};

} // namespace orchard::server
