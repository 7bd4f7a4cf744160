#include "multicast/publisher.hpp"

namespace orchard::multicast {

using namespace std::chrono_literals;

constexpr Duration faultRetryPause = 50ms;

Publisher::Publisher(const Zone& zone, const Interface& interface, std::uint64_t grant, Pump& pump,
                     std::function<void()> onRoom)
    : pump_(pump), onRoom_(std::move(onRoom)), socket_(Socket::forSending(Group::of(zone), interface, zone.hops)),
      sealer_(zone.key, zone.signingKey), opener_(zone.key),
      source_(
          {.id = sealer_.id(),
           .origin = grant,
           .payloadBytes = socket_.datagramSize() - sealer_.overhead() - dataOverhead,
           .historyBytes = static_cast<std::size_t>(zone.historyBytes),
           .bytesPerSecond = static_cast<std::uint64_t>(zone.bytesPerSecond),
           .heartbeat = std::chrono::milliseconds(std::max(zone.heartbeatMillis, 1))},
          [this](const Datagram& datagram) { return send(datagram); }, Clock::now()) {}

bool Publisher::send(const Datagram& datagram) {
    try {
        const bool sent = socket_.sendToGroup(sealer_.seal(datagram));
        faultySince_ = never;
        return sent;
    } catch (const net::NetworkError& error) {
        fault_ = error.what();
        faultySince_ = std::min(faultySince_, Clock::now());
        return false;
    }
}

void Publisher::publish(const Publication& publication) {
    const std::lock_guard lock(mutex_);
    if (faultySince_ != never) {
        throw net::NetworkError(fault_);
    }
    const Time now = Clock::now();
    source_.add(publication, now);
    const Time due = source_.advance(now);
    if (!source_.hasRoom()) {
        hasRoom_ = false;
    }
    if (due < due_) {
        due_ = due;
        pump_.wake();
    }
}

void Publisher::skip(std::uint64_t messages) {
    const std::lock_guard lock(mutex_);
    source_.skip(messages, Clock::now());
    pump_.wake();
}

void Publisher::noteListener(std::uint64_t listener, bool isPresent) {
    const std::lock_guard lock(mutex_);
    isPresent ? source_.expect(listener) : source_.dismiss(listener);
    pump_.wake();
}

Report Publisher::report() const {
    const std::lock_guard lock(mutex_);
    return {.arrived = source_.roster().arrived(),
            .lost = source_.roster().lost(),
            .repaired = source_.repairs(),
            .rejected = rejected_};
}

void Publisher::close() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    source_.close();
    pump_.wake();
}

bool Publisher::awaitEnd(Time deadline) {
    std::unique_lock lock(mutex_);
    ended_.wait_until(lock, deadline, [this] { return hasEnded_; });
    return !source_.hasUnsent();
}

std::optional<Time> Publisher::serve(bool readable) {
    std::unique_lock lock(mutex_);
    if (readable) {
        socket_.receive([this](const Socket::Received& received) {
            const auto opened = opener_.open(received.bytes, received.size);
            if (!opened || !source_.receive(opened->datagram, Clock::now() - received.wait)) {
                ++rejected_;
            }
        });
    }
    const Time now = Clock::now();
    due_ = source_.advance(now);
    if (faultySince_ != never) {
        due_ = now + faultRetryPause;
    }
    const Time due = due_;
    hasEnded_ = source_.isFinished(now) || (closing_ && faultySince_ < now - 1s);
    if (hasEnded_) {
        ended_.notify_all();
        return std::nullopt;
    }
    // A sender that waits for room must also hear of a fault.
    if (!hasRoom_ && (source_.hasRoom() || faultySince_ != never)) {
        hasRoom_ = true;
        lock.unlock();
        onRoom_();
    }
    return due;
}

} // namespace orchard::multicast
