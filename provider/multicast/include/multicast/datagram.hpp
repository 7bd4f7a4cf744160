#pragma once

#include <wire/bytes.hpp>

#include <chrono>
#include <variant>

/// The contents of a datagram, before encryption. docs/maintainers/protocol.md describes the format.
namespace orchard::multicast {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;
constexpr Time never = Time::max();
constexpr wire::ByteOrder byteOrder = wire::ByteOrder::Little;

/// A publisher is at most this many datagrams ahead of a subscriber, and one request asks for no more. Repair with
/// much larger windows overruns the sockets that it is meant to serve.
constexpr std::uint64_t window = 128;

/// A random id. A publisher's id is also the id of its stream.
struct SenderId {
    std::uint64_t high = 0;
    std::uint64_t low = 0;
    auto operator<=>(const SenderId&) const = default;
};

/// A batch of messages, or a fragment of one. Datagrams are numbered from 1, and messages from 0.
struct Data {
    /// The number of the grant under which the stream began.
    std::uint64_t origin = 0;
    std::uint64_t sequence = 0;
    /// Nothing before this can be repaired.
    std::uint64_t oldest = 0;
    std::uint64_t firstMessage = 0;
    std::uint32_t messages = 0;
    /// The time since the first message was added to the batch.
    std::uint32_t ageMillis = 0;
    bool begins = false;
    bool ends = false;
    bool wantsStatus = false;
    bool isRepair = false;
    std::string_view payload;

    void fields(auto f) {
        f(origin, sequence, oldest, firstMessage, messages, ageMillis, begins, ends, wantsStatus, isRepair);
    }
    /// The first message of the first batch that begins here or later.
    std::uint64_t nextWholeMessage() const { return firstMessage + (begins ? 0 : messages); }
};

/// A place in a stream, with the first message of the first batch that begins there or later.
struct Place {
    std::uint64_t sequence = 1;
    std::uint64_t message = 0;
};

struct Heartbeat {
    std::uint64_t origin = 0;
    std::uint64_t oldest = 0;
    Place next;
    bool wantsStatus = false;

    void fields(auto f) { f(origin, oldest, next.sequence, next.message, wantsStatus); }
};

/// A subscriber asks where to start in a stream that is older than its subscription.
struct Join {
    SenderId stream;
    std::uint64_t listener = 0;
    std::uint64_t nonce = 0;
    std::uint64_t listeningMicros = 0;
    bool wantsHistory = false;

    void fields(auto f) { f(stream.high, stream.low, listener, nonce, listeningMicros, wantsHistory); }
};

/// The answer to a Join. By repeating the nonce it proves that the stream is not a replay.
struct Welcome {
    std::uint64_t nonce = 0;
    Place start;
    /// A subscriber that has heard something before `start` may begin there, but not before this.
    std::uint64_t earliest = 0;

    void fields(auto f) { f(nonce, start.sequence, start.message, earliest); }
};

/// How far a subscriber is, and what it lacks.
struct Status {
    SenderId stream;
    std::uint64_t listener = 0;
    /// All before this has come, or has been given up.
    std::uint64_t position = 0;
    /// The window counts from here. It stays behind `position` while the application catches up.
    std::uint64_t released = 0;
    /// Messages so far.
    std::uint64_t arrived = 0;
    std::uint64_t lost = 0;
    /// Bit n asks for datagram `position + n`.
    std::array<std::uint64_t, window / 64> missing{};
    /// Nothing need wait for this subscriber: it wants no repairs, or is leaving.
    bool isDetached = false;

    void fields(auto f) {
        f(stream.high, stream.low, listener, position, released, arrived, lost, missing[0], missing[1], isDetached);
    }
    void ask(std::uint64_t offset) { missing[offset / 64] |= std::uint64_t{1} << (offset % 64); }
    bool asks(std::uint64_t offset) const { return ((missing[offset / 64] >> (offset % 64)) & 1) != 0; }
};

/// The order gives the type numbers, from 1.
using Datagram = std::variant<Data, Heartbeat, Join, Welcome, Status>;

/// The size of a Data without its payload.
constexpr std::size_t dataOverhead = 45;

/// Appends.
void encode(Datagram datagram, std::string& out);
/// Empty for bytes that are no datagram. A payload is a view into them.
std::optional<Datagram> parse(std::string_view bytes);

} // namespace orchard::multicast
