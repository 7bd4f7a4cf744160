#pragma once

#include "transport/common.hpp"
#include "transport/dial.hpp"

namespace orchard::mq {

class Conversation;
class Transport;

/// One socket and its conversations, used under the connection's lock.
///
/// A caller that waits reads the socket itself, for all the conversations, because a hand-over between threads costs
/// more than the rest of a round trip. The connection's thread reads only while no caller has done so lately.
class Link {
public:
    Link(Transport& transport, Dialled socket);

    const wire::InitialData& agreed() const { return socket_.agreed; }
    bool isClosed() const { return closed_; }
    int descriptor() const { return socket_.stream.descriptor(); }
    bool hasRoom() const { return std::ssize(conversations_) < std::max(agreed().conversations, 1) && !closed_; }

    /// Starts a conversation, and returns its number.
    std::uint32_t add(Conversation& conversation);
    /// Ends one. The last closes the link.
    void remove(std::uint32_t number);
    /// Tells every conversation that it is lost.
    void close();

    /// Segments are appended here, and wait for flush().
    std::string& output();
    /// Begins a call that can be added to, until the output is next used or flushed.
    wire::SegmentWriter& open(const Conversation& caller, const wire::SegmentHeader& header, std::int32_t handle);
    /// Null once that has happened.
    wire::SegmentWriter* openSegmentOf(const Conversation& caller) {
        return open_ && opener_ == &caller ? &*open_ : nullptr;
    }
    const wire::Framing& framing() const { return socket_.framing; }
    std::size_t unsent() const { return output_.size() - written_; }
    /// Counts all that was ever handed to the socket.
    std::uint64_t bytesSent() const { return bytesSent_; }
    /// Writes what the socket has room for. The rest is written when poll() reports room.
    void flush();

    bool hasReader() const { return reader_ != nullptr; }
    /// Lets go of the lock until bytes come, the deadline does or interrupt() is called, and reads what has come.
    void readFor(Lock& lock, const Conversation& reader, Deadline deadline);
    void interrupt(const Conversation& reader);
    /// Has another waiting caller take over, if nobody is reading.
    void handOverReading();

    // For the connection's thread.

    /// Sends and checks heartbeats, and returns what to poll for. Lowers `wakeUp` to when it must be called again.
    pollfd preparePoll(Deadline now, Deadline& wakeUp);
    void handle(const pollfd& polled, Deadline now);

private:
    void sendControl(wire::SegmentType type, std::uint8_t flags, std::optional<wire::SocketAction> action = {});
    void read();
    void dispatch(const wire::Segment& segment);
    Conversation* find(std::uint32_t number) const;
    void resumeWriting();
    Deadline watchSilence(Deadline now);

    Transport& transport_;
    Dialled socket_;
    std::vector<std::pair<std::uint32_t, Conversation*>> conversations_;
    std::uint32_t nextNumber_ = 1;
    bool closed_ = false;

    std::string output_;
    std::optional<wire::SegmentWriter> open_;
    const Conversation* opener_ = nullptr;
    std::size_t written_ = 0;
    std::uint64_t bytesSent_ = 0;
    bool blocked_ = false;

    WakeUpEvent wakeUp_;
    const Conversation* reader_ = nullptr;
    bool callersRead_ = false;
    Deadline leftToCallersUntil_{};
    Deadline lastHeard_ = Clock::now();
    Deadline lastAsked_{};
};

} // namespace orchard::mq
