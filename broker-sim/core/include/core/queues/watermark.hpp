#pragma once

#include "core/storage/journal.hpp"

namespace orchard::core {

/// A stored sequence number that no delivery from a queue has passed. After a crash, only the entries at or below
/// it may have been seen. It is moved ahead in blocks, so that deliveries seldom wait for it.
class Watermark {
public:
    /// `queue` may change, once the watermark is cleared.
    Watermark(Journal& journal, const QueueId& queue) : journal_(journal), queue_(queue) {}

    /// The batch that must be synced before this entry is seen.
    BatchNumber cover(std::int64_t sequence);
    /// Call it when no consumer holds a message. Every entry that was seen then has its own backout count.
    BatchNumber clear();

private:
    struct Level {
        std::int64_t sequence = 0;
        BatchNumber batch = 0;
    };

    Journal& journal_;
    const QueueId& queue_;
    Level current_;
    Level previous_;
};

} // namespace orchard::core
