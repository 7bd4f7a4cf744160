#pragma once

#include <net/tls.hpp>

#include <atomic>

namespace orchard::console::http {

/// A socket whose calls wait, but never past a deadline or the alarm. Methods throw net::NetworkError.
class TimedSocket {
public:
    /// `alarm` is a descriptor that becomes readable when all waiting must end.
    TimedSocket(net::Descriptor socket, int alarm) : stream_(std::move(socket)), alarm_(alarm) {}

    net::Stream& stream() { return stream_; }
    /// Sets the deadline for all that follows.
    void allow(std::chrono::seconds time);

    bool opensWithTls();
    /// Waits for at least one byte, and leaves it to be read.
    std::string_view peek();
    void skip(std::size_t count) { unread_.remove_prefix(count); }
    void write(std::string_view bytes);
    /// Ends the output and discards input for a moment, since a reset could overtake the last answer.
    void linger();

    /// These two are safe from any thread. The time is empty unless it is waiting for the peer.
    std::optional<net::Deadline> waitingSince() const;
    void interrupt();

private:
    void await(short event);

    net::Stream stream_;
    int alarm_;
    net::Deadline allowedAt_;
    net::Deadline deadline_;
    std::atomic<net::Deadline> waitingSince_{net::Deadline::max()};
    std::string buffer_;
    std::string_view unread_;
};

} // namespace orchard::console::http
