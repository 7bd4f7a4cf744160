#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace orchard::core {

/// Messages, and the bytes of their data with its properties.
struct Tally {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;

    void add(std::size_t size) {
        ++messages;
        bytes += size;
    }
    void operator+=(const Tally& other) { *this = {messages + other.messages, bytes + other.bytes}; }
    void operator-=(const Tally& other) { *this = {messages - other.messages, bytes - other.bytes}; }
};

struct Traffic {
    Tally nonPersistent;
    Tally persistent;

    void add(bool isPersistent, std::size_t size) { (isPersistent ? persistent : nonPersistent).add(size); }
    std::uint64_t messages() const { return nonPersistent.messages + persistent.messages; }
    std::uint64_t bytes() const { return nonPersistent.bytes + persistent.bytes; }
};

/// Why a message left its queue without being consumed.
enum class Removal : std::uint8_t {
    Expired,
    Dropped,  ///< by FULLACT(DROPOLD)
    Cleared,  ///< by CLEAR QLOCAL
    Deleted,  ///< with its queue or subscription
    Moved,    ///< by MOVE or REPLAY
    SetAside, ///< after BOTHRESH failures, or when its subscription was replaced
};

/// A count of messages for each cause.
struct Removals {
    std::array<std::uint64_t, static_cast<std::size_t>(Removal::SetAside) + 1> counts{};

    std::uint64_t& operator[](Removal cause) { return counts[static_cast<std::size_t>(cause)]; }
    std::uint64_t operator[](Removal cause) const { return counts[static_cast<std::size_t>(cause)]; }
};

/// Totals since the queue manager started. They only rise, and belong to the thread that drives the core.
struct Counters {
    /// Accepted for a queue and for a topic, committed or not: from applications, channels and the queue manager.
    Traffic puts;
    Traffic publications;
    /// Committed copies of publications, one for each subscription.
    Traffic copies;
    /// Copies that a subscription's queue could not take.
    std::uint64_t missedCopies = 0;
    /// Taken from a queue for good.
    Traffic gets;
    Traffic browses;
    Removals removed;
    std::uint64_t deadLetters = 0;
    /// Went back to their queues after an application may have seen them.
    std::uint64_t backouts = 0;
    /// Those of them that counted as a failure of the message.
    std::uint64_t failedDeliveries = 0;

    /// Acknowledgements count as commits.
    std::uint64_t commits = 0;
    std::uint64_t rollbacks = 0;
    /// Sessions: a JMS connection has one of its own, and one for each JMS session.
    std::uint64_t connects = 0;
    std::uint64_t disconnects = 0;
    std::uint64_t mostConnections = 0;
    std::uint64_t opens = 0;
    std::uint64_t closes = 0;
    std::uint64_t inquiries = 0;
    std::uint64_t sets = 0;
    /// Calls that created, resumed or altered a subscription.
    std::uint64_t subscribes = 0;

    struct Lifetimes {
        std::uint64_t created = 0;
        std::uint64_t removed = 0;
    };
    Lifetimes durableSubscriptions;
    Lifetimes nonDurableSubscriptions;

    /// Calls of applications that were refused. Finding no message is no failure.
    struct Failures {
        std::uint64_t connects = 0;
        std::uint64_t opens = 0;
        std::uint64_t closes = 0;
        std::uint64_t puts = 0;
        std::uint64_t publications = 0;
        std::uint64_t gets = 0;
        std::uint64_t subscribes = 0;
        std::uint64_t commits = 0;
        std::uint64_t inquiries = 0;
        std::uint64_t sets = 0;
    };
    Failures failed;

    /// Batches that the store has synced, the size of their changes, and the time that it took.
    std::uint64_t syncs = 0;
    std::uint64_t syncedBytes = 0;
    std::uint64_t syncMicroseconds = 0;

    /// Event messages that were put, and those that no queue took.
    std::uint64_t events = 0;
    std::uint64_t lostEvents = 0;
};

} // namespace orchard::core
