#include "core/queues/readers.hpp"

#include "core/queues/consumer.hpp"

namespace orchard::core {

std::vector<ReaderStatus> readersOf(const Queue& queue) {
    std::vector<ReaderStatus> readers;
    for (const Consumer* consumer : queue.consumers()) {
        if (const std::optional<ReaderStatus> status = consumer->status()) {
            readers.push_back(*status);
        }
    }
    return readers;
}

ReadersSummary::ReadersSummary(const std::vector<ReaderStatus>& readers) {
    for (const ReaderStatus& reader : readers) {
        asking += reader.isAsking ? 1 : 0;
        neverAsked += reader.hasEverAsked ? 0 : 1;
        held += reader.held;
        failures += reader.failures;
        heldFor = std::max(heldFor, reader.heldFor);
        silentFor = std::max(silentFor, reader.silentFor);
    }
}

Millis ageOfOldest(Queue& queue) try {
    // Messages stay in frames only for a moment, and looking at them would unpack them.
    const std::optional<Queue::Position> oldest = queue.hasReady() ? queue.finder().oldestReady() : std::nullopt;
    const Millis now = queue.services().env.wallNow();
    return oldest ? std::max<Millis>(now - queue.content(*oldest).descriptor().putTimeMillis().value_or(now), 0) : 0;
} catch (const Refusal&) {
    return 0; // The queue has logged the damage, and holds the message back.
}

} // namespace orchard::core
