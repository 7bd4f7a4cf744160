#pragma once

#include "api/call.hpp"

namespace orchard::console {

/// A message as it was found on a queue. It can leave the queue manager's thread.
struct Snapshot {
    core::EntryKey key = 0;
    std::size_t size = 0;
    wire::Descriptor descriptor;
    /// Empty if it is so long that reading it from the store would hold messaging up.
    std::optional<core::Content> content;
    std::shared_ptr<const wire::SetAside> aside;
};

/// For the queue manager's thread.
Snapshot snapshotOf(core::Queue& queue, core::Queue::Position position, core::Millis now);

/// Takes snapshots from `next`, which runs on the queue manager's thread, until that has no more, or there are
/// `mostMessages`, or they hold a few megabytes. Gives their descriptors, properties and the starts of their bodies.
Json gatherMessages(EngineCalls& engine, std::size_t mostMessages,
                    const std::function<std::optional<Snapshot>()>& next);

} // namespace orchard::console
