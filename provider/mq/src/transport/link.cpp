#include "transport/link.hpp"

#include "transport/conversation.hpp"

#include <sys/socket.h>

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;
using wire::SegmentType;

/// How long the connection's thread stays off a socket that callers read.
constexpr auto callersTurn = 50ms;
/// A larger output buffer is given back once it is empty.
constexpr std::size_t largestKeptBuffer = 2 << 20;

} // namespace

Link::Link(Transport& transport, Dialled socket) : transport_{transport}, socket_{std::move(socket)} {}

std::string& Link::output() {
    if (open_) {
        open_->finish();
        open_.reset();
    }
    return output_;
}

wire::SegmentWriter& Link::open(const Conversation& caller, const wire::SegmentHeader& header, std::int32_t handle) {
    opener_ = &caller;
    return open_.emplace(output(), framing(), header, wire::CallHeader{.handle = handle});
}

void Link::sendControl(SegmentType type, std::uint8_t flags, std::optional<wire::SocketAction> action) {
    wire::SegmentWriter writer(output(), framing(), {.type = type, .flags = flags, .kind = wire::HeaderKind::Control});
    if (action) {
        writer.write(*action);
    }
    writer.finish();
}

std::uint32_t Link::add(Conversation& conversation) {
    // A client's numbers are odd.
    const std::uint32_t number = std::exchange(nextNumber_, nextNumber_ + 2);
    conversations_.emplace_back(number, &conversation);
    if (number != 1) {
        // The parameters stand where IBM's client has the ids of its thread and trace.
        sendControl(SegmentType::SocketAction, wire::flag::whole,
                    {{.conversation = number,
                      .action = wire::SocketAction::start,
                      .parameter1 = 1,
                      .parameter2 = static_cast<std::int32_t>(number / 2 + 1)}});
    }
    return number;
}

Conversation* Link::find(std::uint32_t number) const {
    const auto found = std::ranges::find(conversations_, number, [](auto& held) { return held.first; });
    return found != conversations_.end() ? found->second : nullptr;
}

void Link::remove(std::uint32_t number) {
    std::erase_if(conversations_, [&](const auto& held) { return held.first == number; });
    const std::uint8_t flags = wire::flag::whole | (conversations_.empty() ? wire::flag::closeChannel : 0);
    if (framing().isShared) {
        sendControl(SegmentType::SocketAction, flags, {{.conversation = number, .action = wire::SocketAction::end}});
    } else {
        sendControl(SegmentType::Status, flags);
    }
    flush();
    if (conversations_.empty()) {
        close();
    }
}

void Link::close() {
    if (std::exchange(closed_, true)) {
        return;
    }
    // The descriptor itself lasts as long as a thread may be polling it.
    shutdown(socket_.stream.descriptor(), SHUT_RDWR);
    wakeUp_.signal();
    transport_.wakeThread();
    for (const auto& [number, conversation] : std::exchange(conversations_, {})) {
        conversation->loseLink();
    }
}

void Link::flush() {
    if (blocked_ || closed_ || output().empty()) {
        return;
    }
    try {
        while (unsent() > 0 && !blocked_) {
            const std::size_t count = socket_.stream.write(std::string_view(output_).substr(written_));
            if (socket_.trace) {
                socket_.trace->sent(std::string_view(output_).substr(written_, count));
            }
            written_ += count;
            bytesSent_ += count;
            blocked_ = count == 0;
        }
    } catch (const net::NetworkError&) {
        // The next read finds the end, after whatever the queue manager said last.
        shutdown(socket_.stream.descriptor(), SHUT_RDWR);
        written_ = output_.size();
    }
    if (written_ >= unsent()) {
        output_.erase(0, std::exchange(written_, 0));
    }
    if (blocked_) {
        wakeUp_.signal();
        transport_.wakeThread();
    } else if (output_.capacity() > largestKeptBuffer) {
        output_.shrink_to_fit();
    }
}

void Link::resumeWriting() {
    if (!std::exchange(blocked_, false)) {
        return;
    }
    const std::uint64_t before = bytesSent_;
    flush();
    if (bytesSent_ != before) {
        lastHeard_ = Clock::now(); // A heartbeat may be stuck behind a long message that is getting through.
        for (const auto& [number, conversation] : conversations_) {
            conversation->wakeWaiters();
        }
    }
}

void Link::readFor(Lock& lock, const Conversation& reader, Deadline deadline) {
    wakeUp_.reset();
    std::array<pollfd, 2> wanted{
        {{socket_.stream.descriptor(), static_cast<short>(POLLIN | (blocked_ ? POLLOUT : 0)), 0}, wakeUp_.wanted()}};
    reader_ = &reader;
    lock.unlock();
    pollUntil(wanted, deadline);
    lock.lock();
    reader_ = nullptr;
    callersRead_ = true;
    if ((wanted[0].revents & POLLOUT) != 0) {
        resumeWriting();
    }
    if ((wanted[0].revents & ~POLLOUT) != 0) {
        read();
    }
}

void Link::interrupt(const Conversation& reader) {
    if (reader_ == &reader) {
        wakeUp_.signal();
    }
}

void Link::handOverReading() {
    if (reader_ != nullptr) {
        return;
    }
    for (const auto& [number, conversation] : conversations_) {
        if (conversation->hasWaiters()) {
            conversation->wakeWaiters();
            return;
        }
    }
}

void Link::read() {
    if (closed_) {
        return;
    }
    try {
        // One buffer at a time, so that its messages are still in the processor's cache when they are decoded.
        const std::size_t count = socket_.stream.read(socket_.input.space(socket_.stream.smallestRead()));
        socket_.input.filled(count);
        if (count > 0) {
            lastHeard_ = Clock::now();
        }
        for (std::optional<wire::Segment> segment; !closed_ && (segment = socket_.input.next());) {
            segment->ebcdic = framing().ebcdic;
            if (socket_.trace) {
                socket_.trace->received(*segment);
            }
            dispatch(*segment);
        }
    } catch (const net::NetworkError& error) {
        transport_.abortConnection(error.what());
    } catch (const wire::WireError& error) {
        transport_.abortConnection(fmt::format("it broke the protocol: {}", error.what()), /*mayReturn=*/false);
    }
}

void Link::dispatch(const wire::Segment& segment) {
    const wire::SegmentHeader& header = segment.header;
    if (header.type == SegmentType::Heartbeat) {
        if ((header.flags & wire::flag::confirmRequest) != 0) {
            sendControl(SegmentType::Heartbeat, wire::flag::whole);
            flush();
        }
    } else if (header.type == SegmentType::Status &&
               (header.flags & (wire::flag::closeChannel | wire::flag::error)) != 0) {
        wire::Reader reader = segment.reader();
        const auto [code, text] = wire::readStatus(reader);
        using enum wire::StatusCode;
        const bool mayReturn = code != ClosedByUser && code != ProtocolError && code != Security;
        transport_.abortConnection(text.empty() ? fmt::format("it ended the channel with status {}", int(code)) : text,
                                   mayReturn);
    } else if (header.type == SegmentType::SocketAction) {
        const auto action = segment.reader().read<wire::SocketAction>();
        if (Conversation* named = find(action.conversation);
            named != nullptr && action.action == wire::SocketAction::end) {
            transport_.abortConnection("it ended a conversation");
        } else if (named != nullptr && action.action == wire::SocketAction::started) {
            named->receiveConsent(header.type);
        }
    } else if (Conversation* conversation = find(header.conversation)) { // It may have just ended.
        header.type == SegmentType::Status ? conversation->receiveConsent(header.type) : conversation->receive(segment);
    }
}

/// Returns when to look again.
Deadline Link::watchSilence(Deadline now) {
    const std::chrono::seconds interval{agreed().heartbeatSeconds};
    if (interval == 0s) {
        return never;
    }
    // IBM's rule gives a heartbeat at most a minute to be answered.
    const auto allowance =
        agreed().isOrchard() ? interval : std::min(interval, 60s) + (framing().isShared ? 0s : interval);
    // The time counts from our heartbeat request, so that a process that was suspended does not blame the queue
    // manager.
    if (lastAsked_ > lastHeard_ && now >= lastAsked_ + allowance) {
        transport_.abortConnection(fmt::format("it has been silent for {} s", (interval + allowance).count()));
    } else if (lastAsked_ <= lastHeard_ && now >= lastHeard_ + interval) {
        if (framing().isShared) {
            lastAsked_ = now;
            sendControl(SegmentType::Heartbeat, wire::flag::whole | wire::flag::confirmRequest);
            flush();
        } else {
            // Here only the queue manager sends heartbeats, and only while a get waits, which may have just begun.
            const Conversation* only = find(1);
            (only != nullptr && only->awaitsReplyTo(SegmentType::Get) ? lastAsked_ : lastHeard_) = now;
        }
    }
    return lastAsked_ > lastHeard_ ? lastAsked_ + allowance : lastHeard_ + interval;
}

pollfd Link::preparePoll(Deadline now, Deadline& wakeUp) {
    wakeUp = std::min(wakeUp, watchSilence(now));

    if (now >= leftToCallersUntil_ && std::exchange(callersRead_, false)) {
        leftToCallersUntil_ = now + callersTurn;
    }
    const bool reads = now >= leftToCallersUntil_;
    if (!reads) {
        wakeUp = std::min(wakeUp, leftToCallersUntil_);
    }
    return {socket_.stream.descriptor(),
            static_cast<short>(POLLRDHUP | (reads ? POLLIN : 0) | (blocked_ ? POLLOUT : 0)), 0};
}

void Link::handle(const pollfd& polled, Deadline now) {
    if ((polled.revents & POLLOUT) != 0) {
        resumeWriting();
    }
    if (polled.revents == POLLIN && hasReader()) {
        leftToCallersUntil_ = now + callersTurn;
    } else if ((polled.revents & ~POLLOUT) != 0) {
        read();
    }
}

} // namespace orchard::mq
