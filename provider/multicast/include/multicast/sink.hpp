#pragma once

#include "multicast/datagram.hpp"

#include <map>
#include <random>

namespace orchard::multicast {

/// Where a datagram came from, in a form that only the socket reads.
using ReturnAddress = std::uint64_t;

struct SinkSettings {
    /// What publishers and the queue manager know the subscriber by.
    std::uint64_t listener = 0;
    /// The number of its grant. A stream with a higher origin is newer, so it cannot be a replay.
    std::uint64_t grant = 0;
    Time subscribedAt;
    bool wantsHistory = false;
    bool wantsRepairs = true;
    /// Must be unpredictable, because nonces come from it.
    std::uint64_t seed = 0;
};

/// The subscribing end of all the streams under one key: orders each, asks for what it lacks, and tells of what is
/// lost. It has no socket and no clock.
class Sink {
public:
    class Owner {
    public:
        virtual ~Owner() = default;
        virtual void send(ReturnAddress to, const Datagram& datagram) = 0;
        /// False if there is no room, which makes the messages lost.
        virtual bool deliver(std::string batch, Time begunAt) = 0;
        virtual void lose(std::uint64_t messages) = 0;
    };

    struct Totals {
        /// Messages.
        std::uint64_t arrived = 0;
        std::uint64_t lost = 0;
        /// Datagrams.
        std::uint64_t repaired = 0;
        std::uint64_t rejected = 0;
    };

    Sink(const SinkSettings& settings, Owner& owner);

    void receive(const SenderId& sender, ReturnAddress from, const Datagram& datagram, Time now);
    /// The publishers' heartbeat interval. A stream is given up after three missed heartbeats.
    void setHeartbeat(Duration interval) { heartbeat_ = interval; }
    /// Back pressure: while it holds, publishers can send only one more window.
    void setHolding(bool holding);
    /// Sends what is due. Call it after any of the above, and at the time that it returns.
    Time advance(Time now);
    /// Tells the publishers not to wait.
    void leave();

    const Totals& totals() const { return totals_; }

private:
    struct Held {
        /// Without its payload.
        Data data;
        std::string payload;
        Time begunAt;
    };
    /// What is kept of a stream that has fallen silent, so that nothing comes twice if it is heard again.
    struct Progress {
        Place position;
        std::uint64_t arrived = 0;
        std::uint64_t lost = 0;
        Time heardAt;
    };
    struct Stream : Progress {
        /// Set until a Welcome says where to start.
        std::optional<std::uint64_t> nonce;
        std::optional<Place> firstHeard;
        /// If it is still heard then, without a Welcome, what it has sent is reported as lost.
        Time writeOffAt = never;
        bool isOverdue = false;
        ReturnAddress address = 0;
        /// The latest known end of the stream, and the oldest datagram that can be repaired.
        Place end;
        std::uint64_t oldest = 0;
        std::uint64_t released = 0;
        std::map<std::uint64_t, Held> held;
        std::optional<std::string> fragments;

        bool owesStatus = false;
        Time askAt = never;
        Duration askPause{};
        std::uint64_t askedUpTo = 0;
    };

    Stream* streamOf(const SenderId& sender, std::uint64_t origin, Time now);
    void take(Stream& stream, const Data& data, Time now);
    void begin(Stream& stream, const Welcome& welcome);
    void assemble(Stream& stream, const Data& data, std::string payload, Time begunAt);
    void drain(Stream& stream);
    void loseUpTo(Stream& stream, std::uint64_t message);
    void sendRequests(const SenderId& id, Stream& stream, Time now);
    Status statusOf(const SenderId& id, Stream& stream) const;
    void writeOff(Stream& stream);
    void dropHeld(Stream& stream);
    void retire(const SenderId& id, Stream& stream);
    Duration randomUpTo(Duration longest);

    SinkSettings settings_;
    Owner& owner_;
    std::minstd_rand random_;
    std::uint64_t lastNonce_;
    Duration heartbeat_ = std::chrono::seconds{2};
    bool holding_ = false;
    std::map<SenderId, Stream> streams_;
    std::map<SenderId, Progress> silent_;
    /// Streams last heard before this may have been forgotten.
    std::optional<Time> forgottenAt_;
    std::size_t heldBytes_ = 0;
    Totals totals_;
};

} // namespace orchard::multicast
