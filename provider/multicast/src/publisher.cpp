#include "multicast/publisher.hpp"

namespace orchard::multicast {

using namespace std::chrono_literals;

constexpr Duration faultRetryPause = 50ms;

Publisher::Publisher(const Zone& zone, const Interface& interface, std::uint64_t grant, Pump& pump,
                     std::function<void()> onRoom)
    : pump_(pump), onRoom_(std::move(onRoom)), socket_(Socket::forSending(Group::of(zone), interface, zone.hops)),
      state_(std::make_unique<State>(socket_, zone, grant)) {}

Publisher::State::State(Socket& socket, const Zone& zone, std::uint64_t grant)
    : sealer(zone.key, zone.signingKey), opener(zone.key),
      source(
          {.id = sealer.id(),
           .origin = grant,
           .payloadBytes = socket.datagramSize() - sealer.overhead() - dataOverhead,
           .historyBytes = static_cast<std::size_t>(zone.historyBytes),
           .bytesPerSecond = static_cast<std::uint64_t>(zone.bytesPerSecond),
           .heartbeat = std::chrono::milliseconds(std::max(zone.heartbeatMillis, 1))},
          [this, &socket](const Datagram& datagram) { return send(socket, datagram); }, Clock::now()) {}

bool Publisher::State::send(Socket& socket, const Datagram& datagram) try {
    const bool sent = socket.sendToGroup(sealer.seal(datagram));
    faultySince = never;
    return sent;
} catch (const net::NetworkError& error) {
    fault = error.what();
    faultySince = std::min(faultySince, Clock::now());
    return false;
}

void Publisher::publish(const Publication& publication) {
    const auto lock = state_.lock();
    State& state = **lock;
    if (state.faultySince != never) {
        throw net::NetworkError(state.fault);
    }
    const Time now = Clock::now();
    state.source.add(publication, now);
    const Time due = state.source.advance(now);
    if (!state.source.hasRoom()) {
        hasRoom_ = false;
    }
    if (due < state.due) {
        state.due = due;
        pump_.wake();
    }
}

void Publisher::skip(std::uint64_t messages) {
    (*state_.lock())->source.skip(messages, Clock::now());
    pump_.wake();
}

void Publisher::noteListener(std::uint64_t listener, bool isPresent) {
    const auto lock = state_.lock();
    State& state = **lock;
    isPresent ? state.source.expect(listener) : state.source.dismiss(listener);
    pump_.wake();
}

Report Publisher::report() const {
    const auto lock = state_.lock();
    State& state = **lock;
    return {.arrived = state.source.roster().arrived(),
            .lost = state.source.roster().lost(),
            .repaired = state.source.repairs(),
            .rejected = state.rejected};
}

void Publisher::close() {
    const auto lock = state_.lock();
    State& state = **lock;
    state.closing = true;
    state.source.close();
    pump_.wake();
}

bool Publisher::awaitEnd(Time deadline) {
    auto lock = state_.lock();
    State& state = **lock;
    ended_.wait_until(lock, deadline, [&] { return state.hasEnded; });
    return !state.source.hasUnsent();
}

std::optional<Time> Publisher::serve(bool readable) {
    auto lock = state_.lock();
    State& state = **lock;
    if (readable) {
        socket_.receive([&](const Socket::Received& received) {
            const auto opened = state.opener.open(received.bytes, received.size);
            if (!opened || !state.source.receive(opened->datagram, Clock::now() - received.wait)) {
                ++state.rejected;
            }
        });
    }
    const Time now = Clock::now();
    state.due = state.source.advance(now);
    if (state.faultySince != never) {
        state.due = now + faultRetryPause;
    }
    const Time due = state.due;
    state.hasEnded = state.source.isFinished(now) || (state.closing && state.faultySince < now - 1s);
    if (state.hasEnded) {
        ended_.notify_all();
        return std::nullopt;
    }
    // A sender that waits for room must also hear of a fault.
    if (!hasRoom_ && (state.source.hasRoom() || state.faultySince != never)) {
        hasRoom_ = true;
        lock.unlock();
        onRoom_();
    }
    return due;
}

} // namespace orchard::multicast
