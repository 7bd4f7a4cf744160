#pragma once

#include "core/base/peer.hpp"
#include "core/queues/queue.hpp"

/// What a queue's consumers are doing, for those who ask why it does not drain.
namespace orchard::core {

struct ReaderStatus {
    /// Null for the queue manager's own, such as a channel.
    const Peer* peer = nullptr;
    /// It would be sent a message now, or as soon as it has room.
    bool isAsking = false;
    bool hasEverAsked = false;
    bool hasFilter = false;
    /// Messages that it has been sent and has not acknowledged, and for how long it has had the oldest.
    std::size_t held = 0;
    Millis heldFor = 0;
    /// Since it last asked, or else since it was opened. 0 while it asks.
    Millis notAskingFor = 0;
    /// Since its client last sent anything.
    Millis silentFor = 0;
    std::uint64_t failures = 0;
};

/// Of those that take messages. Browsers are left out.
std::vector<ReaderStatus> readersOf(const Queue& queue);

struct ReadersSummary {
    explicit ReadersSummary(const std::vector<ReaderStatus>& readers);

    std::size_t asking = 0;
    std::size_t neverAsked = 0;
    std::size_t held = 0;
    std::uint64_t failures = 0;
    /// These two are the longest of any reader.
    Millis heldFor = 0;
    Millis silentFor = 0;
};

/// Of the oldest message that is ready, or 0. Its body may have to be read from the store.
Millis ageOfOldest(Queue& queue);

} // namespace orchard::core
