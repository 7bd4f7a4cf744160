#include "multicast/sink.hpp"

#include <utility>

namespace orchard::multicast {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostStreams = 16384;
constexpr std::size_t mostSilentStreams = 4096;
/// The limit for datagrams that have arrived out of order.
constexpr std::size_t mostHeldBytes = 8 << 20;
constexpr std::size_t holdingCost = 192;
/// The longest message, and its head.
constexpr std::size_t largestBatch = 104 << 20;
/// The first request waits up to this long, so that a repair which another subscriber has asked for makes it needless.
constexpr Duration longestNakDelay = 2ms;
constexpr Duration firstAskPause = 8ms;
constexpr Duration longestAskPause = 200ms;
constexpr Duration longestUnwelcomed = 5s;

} // namespace

Sink::Sink(const SinkSettings& settings, Owner& owner)
    : settings_(settings), owner_(owner), random_(static_cast<std::uint32_t>(settings.seed >> 32)),
      lastNonce_(settings.seed) {}

Duration Sink::randomUpTo(Duration longest) {
    return Duration(std::uniform_int_distribution<Duration::rep>(0, longest.count())(random_));
}

Sink::Stream* Sink::streamOf(const SenderId& sender, std::uint64_t origin, Time now) {
    auto found = streams_.find(sender);
    if (found == streams_.end()) {
        if (streams_.size() >= mostStreams) {
            ++totals_.rejected;
            return nullptr;
        }
        found = streams_.try_emplace(sender).first;
        Stream& stream = found->second;
        if (const auto known = silent_.extract(sender)) {
            static_cast<Progress&>(stream) = known.mapped();
        } else if (origin <= settings_.grant || forgottenAt_) {
            stream.nonce = ++lastNonce_;
            stream.askAt = now;
            stream.writeOffAt = now + longestUnwelcomed;
        }
        stream.released = stream.position.sequence;
        stream.owesStatus = true;
    }
    found->second.heardAt = now;
    return &found->second;
}

void Sink::receive(const SenderId& sender, ReturnAddress from, const Datagram& datagram, Time now) {
    const auto* data = std::get_if<Data>(&datagram);
    const auto* heartbeat = std::get_if<Heartbeat>(&datagram);
    if (data == nullptr && heartbeat == nullptr) {
        const auto* welcome = std::get_if<Welcome>(&datagram);
        const auto found = streams_.find(sender);
        if (welcome != nullptr && found != streams_.end() && found->second.nonce == welcome->nonce) {
            begin(found->second, *welcome);
        }
        return;
    }
    Stream* stream = streamOf(sender, data != nullptr ? data->origin : heartbeat->origin, now);
    if (stream == nullptr) {
        return;
    }
    const Place end =
        data != nullptr ? Place{data->sequence + 1, data->firstMessage + data->messages} : heartbeat->next;
    const std::uint64_t oldest = data != nullptr ? data->oldest : heartbeat->oldest;
    stream->address = from;
    stream->end = {std::max(stream->end.sequence, end.sequence), std::max(stream->end.message, end.message)};
    stream->oldest = std::max(stream->oldest, settings_.wantsRepairs ? oldest
                                              : data != nullptr      ? data->sequence
                                                                     : end.sequence);
    stream->owesStatus = stream->owesStatus || (data != nullptr ? data->wantsStatus : heartbeat->wantsStatus);
    if (!stream->firstHeard && (data == nullptr || !data->isRepair)) {
        stream->firstHeard = data != nullptr ? Place{data->sequence, data->nextWholeMessage()} : end;
    }
    if (data != nullptr) {
        take(*stream, *data, now);
    }
    drain(*stream);
}

void Sink::take(Stream& stream, const Data& data, Time now) {
    if (data.sequence < stream.position.sequence || stream.held.contains(data.sequence)) {
        return;
    }
    const Time begunAt = now - std::chrono::milliseconds(data.ageMillis);
    if (!stream.nonce && data.sequence == stream.position.sequence) {
        assemble(stream, data, std::string(data.payload), begunAt);
    } else if (heldBytes_ < mostHeldBytes || (!stream.nonce && data.sequence <= stream.oldest)) {
        heldBytes_ += data.payload.size() + holdingCost;
        Held& held = stream.held[data.sequence] = {data, std::string(data.payload), begunAt};
        held.data.payload = {};
    } else {
        return;
    }
    totals_.repaired += data.isRepair ? 1 : 0;
}

void Sink::begin(Stream& stream, const Welcome& welcome) {
    const std::optional<Place>& heard = stream.firstHeard;
    const bool startsEarlier = heard && heard->sequence >= welcome.earliest &&
                               (heard->sequence < welcome.start.sequence || heard->message < welcome.start.message);
    if (stream.lost == 0) { // Otherwise it goes on after what was written off.
        stream.position = startsEarlier ? *heard : welcome.start;
    }
    stream.released = stream.position.sequence;
    stream.nonce.reset();
    stream.askAt = never;
    stream.owesStatus = true;
    drain(stream);
}

/// Takes the datagram that is next in order.
void Sink::assemble(Stream& stream, const Data& data, std::string payload, Time begunAt) {
    ++stream.position.sequence;
    stream.askPause = firstAskPause;
    if (data.begins) {
        loseUpTo(stream, data.firstMessage);
        stream.fragments = std::move(payload);
    } else if (stream.fragments && stream.fragments->size() + payload.size() <= largestBatch) {
        stream.fragments->append(payload);
    } else {
        stream.fragments.reset();
    }
    if (!data.ends) {
        return;
    }
    std::optional<std::string> batch = std::exchange(stream.fragments, std::nullopt);
    if (batch && data.firstMessage == stream.position.message && owner_.deliver(std::move(*batch), begunAt)) {
        stream.position.message += data.messages;
        stream.arrived += data.messages;
        totals_.arrived += data.messages;
    }
    loseUpTo(stream, data.firstMessage + data.messages);
}

void Sink::loseUpTo(Stream& stream, std::uint64_t message) {
    if (message > stream.position.message) {
        const std::uint64_t count = message - std::exchange(stream.position.message, message);
        stream.lost += count;
        totals_.lost += count;
        stream.owesStatus = true;
        owner_.lose(count);
    }
}

/// Passes on what is now in order, and steps over what can no longer come.
void Sink::drain(Stream& stream) {
    if (stream.nonce) {
        return;
    }
    const auto skipTo = [&stream](std::uint64_t sequence) {
        if (sequence > stream.position.sequence) {
            stream.position.sequence = sequence;
            stream.fragments.reset();
        }
    };
    while (!stream.held.empty() && stream.held.begin()->first <= std::max(stream.position.sequence, stream.oldest)) {
        auto node = stream.held.extract(stream.held.begin());
        Held& held = node.mapped();
        heldBytes_ -= held.payload.size() + holdingCost;
        if (node.key() >= stream.position.sequence) {
            skipTo(node.key());
            assemble(stream, held.data, std::move(held.payload), held.begunAt);
        }
    }
    skipTo(stream.oldest);
    if (stream.position.sequence >= stream.end.sequence && !stream.fragments) {
        loseUpTo(stream, stream.end.message);
    }
}

void Sink::setHolding(bool holding) {
    if (std::exchange(holding_, holding) && !holding) {
        for (auto& [id, stream] : streams_) {
            stream.owesStatus = true;
        }
    }
}

Status Sink::statusOf(const SenderId& id, Stream& stream) const {
    if (!holding_) {
        stream.released = stream.position.sequence;
    }
    return {.stream = id,
            .listener = settings_.listener,
            .position = stream.position.sequence,
            .released = stream.released,
            .arrived = stream.arrived,
            .lost = stream.lost,
            .isDetached = !settings_.wantsRepairs};
}

void Sink::sendRequests(const SenderId& id, Stream& stream, Time now) {
    const std::uint64_t position = stream.position.sequence;
    if (!stream.nonce && stream.askedUpTo != 0 && position >= stream.askedUpTo) { // All that was asked for has come.
        stream.askedUpTo = 0;
        stream.askAt = never;
        stream.owesStatus = true;
    }
    if (!stream.nonce && position >= stream.end.sequence) {
        stream.askAt = never;
    } else if (stream.askAt == never) {
        stream.askAt = now + randomUpTo(longestNakDelay);
    }
    const bool asks = now >= stream.askAt;
    if (asks) {
        stream.askPause = std::max(stream.askPause, firstAskPause);
        stream.askAt = now + stream.askPause + randomUpTo(longestNakDelay);
        stream.askPause = std::min(stream.askPause * 3 / 2, longestAskPause);
    }
    const bool answers = std::exchange(stream.owesStatus, false);
    if (!asks && !answers) {
        return;
    }
    if (stream.nonce) {
        const Duration listening = std::max(now - forgottenAt_.value_or(settings_.subscribedAt), Duration{});
        owner_.send(stream.address,
                    Join{id, settings_.listener, *stream.nonce, static_cast<std::uint64_t>(listening / 1us),
                         settings_.wantsHistory && settings_.wantsRepairs && !forgottenAt_});
        return;
    }
    Status status = statusOf(id, stream);
    if (asks) {
        stream.askedUpTo = std::min(stream.end.sequence, position + window);
        for (std::uint64_t sequence = position; sequence < stream.askedUpTo; ++sequence) {
            if (!stream.held.contains(sequence)) {
                status.ask(sequence - position);
            }
        }
    }
    owner_.send(stream.address, status);
}

/// Counts a stream as lost when its Welcome never comes, as when a firewall stops our Join.
void Sink::writeOff(Stream& stream) {
    stream.isOverdue = true;
    stream.writeOffAt = stream.heardAt + longestUnwelcomed;
    if (!stream.firstHeard || stream.end.message <= stream.firstHeard->message) {
        return;
    }
    dropHeld(stream);
    stream.position = {stream.end.sequence, stream.firstHeard->message};
    loseUpTo(stream, stream.end.message);
    stream.firstHeard = stream.end;
}

void Sink::dropHeld(Stream& stream) {
    for (const auto& [sequence, held] : std::exchange(stream.held, {})) {
        heldBytes_ -= held.payload.size() + holdingCost;
    }
}

void Sink::retire(const SenderId& id, Stream& stream) {
    if (stream.nonce) { // It never got a Welcome.
        if (stream.isOverdue) {
            writeOff(stream);
        }
        totals_.rejected += stream.held.size();
        dropHeld(stream);
        return;
    }
    stream.oldest = stream.end.sequence;
    drain(stream);
    loseUpTo(stream, stream.end.message);
    silent_[id] = stream;
    if (silent_.size() > mostSilentStreams) {
        const auto oldest = std::ranges::min_element(silent_, {}, [](const auto& each) { return each.second.heardAt; });
        forgottenAt_ = std::max(forgottenAt_.value_or(Time{}), oldest->second.heardAt);
        silent_.erase(oldest);
    }
}

Time Sink::advance(Time now) {
    const Duration longestSilence = 3 * heartbeat_ + 1s;
    Time due = never;
    for (auto each = streams_.begin(); each != streams_.end();) {
        auto& [id, stream] = *each;
        if (now >= stream.heardAt + longestSilence) {
            retire(id, stream);
            each = streams_.erase(each);
        } else {
            if (stream.nonce && stream.heardAt >= stream.writeOffAt) {
                writeOff(stream);
            }
            sendRequests(id, stream, now);
            due = std::min({due, stream.askAt, stream.heardAt + longestSilence});
            ++each;
        }
    }
    return due;
}

void Sink::leave() {
    for (auto& [id, stream] : streams_) {
        Status status = statusOf(id, stream);
        status.isDetached = true;
        owner_.send(stream.address, status);
    }
}

} // namespace orchard::multicast
