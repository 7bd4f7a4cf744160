#pragma once

#include "core/queues/queue_services.hpp"

namespace orchard::core {

/// Erases, in the background, what earlier runs have left in the store: the entries of queues that are gone, and then
/// the bodies that no entry names. There may be millions, so a start does not wait for it.
class Leftovers {
public:
    explicit Leftovers(QueueServices& services) : services_(services) {}

    /// No later body is touched.
    void begin(std::vector<QueueId> queues, BodyId lastBody);

private:
    void step();
    void erase(const StoredEntries& read);
    void release(const LooseBodies& loose);

    QueueServices& services_;
    std::vector<QueueId> queues_;
    std::int64_t nextSequence_ = 0;
    BodyId sweptUpTo_ = 0;
    BodyId lastBody_ = 0;
    BatchNumber lastStep_ = nothingToSync;
    Alarm stepping_{services_.env.clock.alarms, [this] { step(); }};
};

} // namespace orchard::core
