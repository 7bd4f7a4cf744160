#include "multicast/source.hpp"

namespace orchard::multicast {
namespace {

using namespace std::chrono_literals;

/// A message waits this long for others to share its datagram, unless the stream has been quiet for as long.
constexpr Duration linger = 500us;
constexpr std::size_t mostWaitingBytes = 256 << 10;
/// What a socket's receive buffer holds on a system with the usual limit.
constexpr std::size_t largestWindow = 192 << 10;
/// What a kept datagram costs beside its payload.
constexpr std::size_t keepingCost = 128;
/// How far ahead of its rate a stream may be.
constexpr Duration burst = 2ms;
/// Requests for a datagram that come this soon after its repair have crossed it on the way.
constexpr Duration repairHoldOff = 4ms;
/// Heartbeats follow the last datagram soon, to show that it was lost, and then ever more rarely.
constexpr Duration firstPause = 8ms;
constexpr Duration longestUrgentPause = 32ms;
constexpr Duration longestUnpolled = 1s;
/// Gives time to answer to a subscriber that the queue manager does not know of, because it has not reconnected.
constexpr Duration shortestLife = 50ms;
constexpr std::size_t mostMarks = 4096;
constexpr Duration joinSlack = 1s;

} // namespace

Source::Source(const SourceSettings& settings, Send send, Time now)
    : settings_(settings), send_(std::move(send)), windowBytes_(largestWindow), startedAt_(now) {
    if (settings_.historyBytes > 0) {
        // What a subscriber has not confirmed must fit the history.
        windowBytes_ = std::min(windowBytes_, settings_.historyBytes);
        settings_.payloadBytes = std::min(settings_.payloadBytes, std::max<std::size_t>(windowBytes_ / 4, 512));
    }
}

bool Source::hasRoom() const {
    return waitingBytes_ < mostWaitingBytes;
}

void Source::add(const Publication& publication, Time now) {
    if (!packer_.add(publication, settings_.payloadBytes)) {
        endBatch();
        packer_.add(publication, settings_.payloadBytes);
    }
    if (packer_.count() == 1) {
        packingSince_ = now;
    }
    ++messages_;
    if (packer_.size() >= settings_.payloadBytes) {
        endBatch();
    }
}

void Source::skip(std::uint64_t messages, Time now) {
    endBatch();
    mark(nextPlace(), now); // One who has subscribed, but is still to join, must start before the gap.
    messages_ += messages;
    pause_ = std::min(pause_, firstPause);
}

void Source::endBatch() {
    if (const std::uint32_t count = packer_.count(); count > 0) {
        waitingBytes_ += packer_.size();
        waiting_.push_back({packer_.take(), messages_ - count, count, packingSince_});
    }
}

void Source::expect(std::uint64_t listener) {
    roster_.expect(listener, next_);
    pause_ = {};
}

void Source::close() {
    closing_ = true;
    pause_ = {};
}

bool Source::isFinished(Time now) const {
    return closing_ && !hasUnsent() &&
           (next_ == 1 ||
            (roster_.leastPosition() >= next_ && !roster_.hasUnheard() && now >= startedAt_ + shortestLife));
}

Place Source::nextPlace() const {
    if (waiting_.empty()) {
        return {next_, messages_ - packer_.count()};
    }
    return {next_, waiting_.front().firstMessage + (sentOfBatch_ > 0 ? waiting_.front().messages : 0)};
}

void Source::mark(Place place, Time now) {
    if (marks_.empty() || now >= marks_.back().first + 1ms) {
        marks_.emplace_back(now, place);
        if (marks_.size() > mostMarks) {
            marks_.pop_front();
        }
    }
}

Place Source::placeAt(Time time) const {
    const auto found = std::ranges::lower_bound(marks_, time, {}, &std::pair<Time, Place>::first);
    return found != marks_.end() ? found->second : nextPlace();
}

bool Source::receive(const Datagram& datagram, Time arrivedAt) {
    if (const auto* join = std::get_if<Join>(&datagram); join != nullptr && join->stream == settings_.id) {
        welcome(*join, arrivedAt);
        return true;
    }
    if (const auto* status = std::get_if<Status>(&datagram); status != nullptr && status->stream == settings_.id) {
        roster_.hear(*status, next_);
        queueRepairs(*status, arrivedAt);
        return true;
    }
    return false;
}

void Source::welcome(const Join& join, Time arrivedAt) {
    const Time since = arrivedAt - std::chrono::microseconds(join.listeningMicros);
    Place start = placeAt(since);
    if (join.wantsHistory && oldest() < start.sequence) {
        start = {oldest(), history_.front().data.nextWholeMessage()};
    }
    roster_.expect(join.listener, start.sequence);
    send_(Welcome{join.nonce, start, placeAt(since - joinSlack).sequence});
}

void Source::queueRepairs(const Status& status, Time now) {
    std::size_t bytes = 0;
    for (std::uint64_t offset = 0; offset < window && status.position + offset < next_; ++offset) {
        const std::uint64_t sequence = status.position + offset;
        if (!status.asks(offset)) {
            continue;
        }
        if (sequence < oldest()) {
            pause_ = std::min(pause_, firstPause); // A heartbeat tells it to give up.
            continue;
        }
        Kept& kept = history_[sequence - oldest()];
        if ((bytes += kept.payload.size()) > largestWindow) {
            return;
        }
        if (now >= kept.repairableAt) {
            kept.repairableAt = never;
            repairs_.push_back(sequence);
        }
    }
}

bool Source::fitsWindow(std::size_t bytes) const {
    const std::uint64_t floor = roster_.leastReleased();
    return floor >= next_ ||
           (next_ - floor < window && bytesSent_ - offsets_[floor % window] + bytes + keepingCost <= windowBytes_);
}

bool Source::sendPaced(Data data, Time begunAt, Time now) {
    if (sendableAt_ > now + burst) {
        return false;
    }
    data.ageMillis = static_cast<std::uint32_t>(std::clamp<std::int64_t>((now - begunAt) / 1ms, 0, UINT32_MAX));
    if (!send_(data)) {
        sendableAt_ = now + burst + linger;
        return false;
    }
    if (settings_.bytesPerSecond > 0) {
        sendableAt_ = std::max(sendableAt_, now) +
                      std::chrono::nanoseconds(data.payload.size() * std::nano::den / settings_.bytesPerSecond);
    }
    return true;
}

void Source::sendRepairs(Time now) {
    for (; !repairs_.empty(); repairs_.pop_front()) {
        if (repairs_.front() < oldest()) {
            continue;
        }
        Kept& kept = history_[repairs_.front() - oldest()];
        Data data = kept.data;
        data.oldest = oldest();
        data.isRepair = true;
        data.wantsStatus = false;
        data.payload = kept.payload;
        if (!sendPaced(data, kept.begunAt, now)) {
            return;
        }
        kept.repairableAt = now + repairHoldOff;
        ++repairCount_;
    }
}

void Source::sendNew(Time now) {
    while (hasUnsent()) {
        if (waiting_.empty()) {
            if ((now < lastData_ + linger && !closing_) || !fitsWindow(packer_.size()) || sendableAt_ > now + burst) {
                return;
            }
            endBatch();
        }
        const Batch& batch = waiting_.front();
        const std::string_view payload = std::string_view(batch.bytes).substr(sentOfBatch_, settings_.payloadBytes);
        const Data data{.origin = settings_.origin,
                        .sequence = next_,
                        .oldest = oldest(),
                        .firstMessage = batch.firstMessage,
                        .messages = batch.messages,
                        .begins = sentOfBatch_ == 0,
                        .ends = sentOfBatch_ + payload.size() == batch.bytes.size(),
                        .wantsStatus = next_ - polledSequence_ >= window / 4 || now >= polledAt_ + longestUnpolled ||
                                       bytesSent_ + payload.size() - polledBytes_ >= windowBytes_ / 3,
                        .payload = payload};
        if (!fitsWindow(payload.size()) || !sendPaced(data, batch.begunAt, now)) {
            return;
        }
        keep(data, now);
    }
}

void Source::keep(const Data& data, Time now) {
    if (data.begins) {
        mark({next_, data.firstMessage}, now);
    }
    const std::size_t size = data.payload.size();
    offsets_[next_++ % window] = bytesSent_;
    bytesSent_ += size + keepingCost;
    lastData_ = lastSent_ = now;
    pause_ = firstPause;
    if (data.wantsStatus) {
        std::tie(polledAt_, polledSequence_, polledBytes_) = std::tuple(now, data.sequence, bytesSent_);
        roster_.notePoll(next_, now);
    }

    Batch& batch = waiting_.front();
    history_.push_back(
        {data, data.begins && data.ends ? std::move(batch.bytes) : std::string(data.payload), batch.begunAt});
    history_.back().data.payload = {};
    for (historyBytes_ += size + keepingCost; historyBytes_ > settings_.historyBytes; history_.pop_front()) {
        historyBytes_ -= history_.front().payload.size() + keepingCost;
    }
    waitingBytes_ -= size;
    sentOfBatch_ = data.ends ? 0 : sentOfBatch_ + size;
    if (data.ends) {
        waiting_.pop_front();
    }
}

Time Source::sendHeartbeat(Time now) {
    const bool isHeldUp = hasUnsent() && !fitsWindow(settings_.payloadBytes);
    const bool isUrgent = isHeldUp || closing_ || roster_.hasUnheard();
    const Duration longest = isUrgent ? std::min(longestUrgentPause, settings_.heartbeat) : settings_.heartbeat;
    if (now >= lastSent_ + std::min(pause_, longest)) {
        // A stream that has come to rest asks once more, so that its figures are complete.
        const bool wantsStatus = isUrgent || (polledSequence_ + 1 < next_ && now >= polledAt_ + longestUnpolled);
        send_(Heartbeat{settings_.origin, oldest(), nextPlace(), wantsStatus});
        lastSent_ = now;
        pause_ = std::min(std::max(2 * pause_, firstPause / 2), settings_.heartbeat);
        if (wantsStatus) {
            std::tie(polledAt_, polledSequence_, polledBytes_) = std::tuple(now, next_ - 1, bytesSent_);
            roster_.notePoll(next_, now);
            sendNew(now); // The poll may have dropped the subscriber that held the window.
        }
    }
    return lastSent_ + std::min(pause_, longest);
}

Time Source::advance(Time now) {
    sendRepairs(now);
    sendNew(now);
    Time due = sendHeartbeat(now);
    if (sendableAt_ > now + burst) {
        due = hasUnsent() || !repairs_.empty() ? std::min(due, sendableAt_ - burst / 2) : due;
    } else if (hasUnsent() && now < lastData_ + linger) {
        due = std::min(due, lastData_ + linger);
    }
    return closing_ && now < startedAt_ + shortestLife ? std::min(due, startedAt_ + shortestLife) : due;
}

} // namespace orchard::multicast
