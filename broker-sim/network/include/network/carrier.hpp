#pragma once

#include "core/base/alarm.hpp"
#include "core/security/authority.hpp"
#include "wire/handshake.hpp"

#include <variant>

/// What the network needs from whoever owns the sockets and the clock.
namespace orchard::network {

/// A connection to another queue manager. It is valid until close(), or until it reports its loss.
class Connection {
public:
    /// Never called from within a call on the connection.
    class Listener {
    public:
        virtual ~Listener() = default;
        /// Bytes have come, which may or may not complete a segment.
        virtual void onBytes() = 0;
        /// What maySend() or mayReceive() has refused is worth asking again.
        virtual void onRoom() = 0;
        virtual void onLoss(const std::string& cause) = 0;
    };

    virtual ~Connection() = default;

    virtual void setListener(Listener& listener) = 0;
    /// The body lives until the next call. Throws wire::WireError.
    virtual std::optional<wire::Segment> next() = 0;
    virtual void send(std::string_view bytes) = 0;
    virtual void setReading(bool reading) = 0;
    /// Whether memory allows one more message, behind the bytes that are `waiting` to be given to send(). If it is
    /// refused for what is ahead of it, no onRoom() follows.
    virtual bool maySend(std::size_t waiting, std::size_t size) = 0;
    /// The same for the rest of a message that has begun to arrive. If the disk is behind, no onRoom() follows.
    virtual bool mayReceive(std::size_t size) = 0;
    /// That message has been dealt with.
    virtual void endReceiving() = 0;
    /// The partner has fallen silent, so the channel's next connection starts with another address of its CONNAME.
    virtual void noteSilence() = 0;
    /// What was sent still goes out. The listener is not called again.
    virtual void close() = 0;
};

class Carrier {
public:
    virtual ~Carrier() = default;

    /// Starts to connect to the channel's CONNAME, with its TLS settings. What is sent meanwhile waits.
    virtual Connection& dial(const core::Definition& channel) = 0;
    /// Monotonic.
    virtual core::Millis now() const = 0;
    virtual core::Alarms& alarms() = 0;
};

/// A queue manager that has connected to this one.
struct Caller {
    wire::InitialData offer;
    /// Numeric.
    std::string address;
    /// The principal that it gets on that channel, or why it may not use it.
    std::function<std::variant<core::Principal, wire::Status>(const core::Definition& channel)> admit;
};

} // namespace orchard::network
