#pragma once

#include "core/queues/long_jobs.hpp"

namespace orchard::core {

/// Erases, in the background, what earlier runs have left in the store: the entries of queues that are gone, and then
/// the bodies that no entry names. There may be millions, so a start does not wait for it.
class Leftovers final : public LongJob {
public:
    /// No later body is touched.
    Leftovers(QueueServices& services, std::vector<QueueId> queues, BodyId lastBody)
        : services_(services), queues_(std::move(queues)), lastBody_(lastBody) {}

    State goOn(Effort& effort) override;

private:
    void requestNext();
    void erase(const StoredEntries& read);
    void release(const LooseBodies& loose);

    QueueServices& services_;
    std::vector<QueueId> queues_;
    BodyId lastBody_;
    std::int64_t nextSequence_ = 0;
    BodyId sweptUpTo_ = 0;
    bool isReading_ = false;
    /// What has been read and is not yet dealt with.
    std::variant<std::monostate, StoredEntries, LooseBodies> read_;
    Millis restsUntil_ = 0;
};

} // namespace orchard::core
