#pragma once

#include "core/sessions/session.hpp"
#include "wire/handshake.hpp"

namespace orchard::server {

using core::Refusal, wire::has, wire::Reason;

class Conversation;

/// A call as it arrived, with the reader at its body.
struct Call {
    wire::SegmentHeader header;
    std::int32_t handle = 0;
    wire::Reader body;

    /// For an answer that comes when the segment is gone.
    Call withoutBody() const { return {header, handle, {{}, wire::nativeOrder}}; }
};

/// What differs between Orchard's client and the others. One lives as long as its conversation's session. Its
/// consumers' feeds outlive it only if core::Session::hasEnded().
class Dialect {
public:
    virtual ~Dialect() = default;

    /// May add to the reply of a successful MQCONN.
    virtual void afterConnect(wire::ConnectCall&) {}
    virtual void takeSpi(Call& call) = 0;
    /// REQUEST_MSGS and NOTIFICATION.
    virtual void takeFlow(const wire::Segment& segment) = 0;

    /// May give the request the rules of JMS.
    virtual void prepareSubscribe(core::SubscribeRequest& request) = 0;
    /// After each asynchronous put, with the refusal if it failed, or after a whole frame of them.
    virtual void afterAsyncPut(core::Tally puts, const core::Refusal* refusal) = 0;
    /// After each MQPUT that gets a reply, and each MQCMIT. `durable` if the client counts on it beyond a crash.
    virtual void afterCountedCall(wire::Reason /*failure*/, bool /*durable*/) {}
    /// Whether the client comes back by itself after a stop.
    virtual bool reconnects() const { return false; }
    /// Before MQBACK.
    virtual void beforeBackout() {}
    /// These two return the batch of what they change.
    virtual core::BatchNumber beforeDisconnect() = 0;
    /// The session is over, for whatever reason.
    virtual core::BatchNumber afterEnd() = 0;
    virtual void onQuiescing() {}
    virtual void onSynced() {}
    virtual void beforeDelivery() {}

    /// Called before a failure is reported. Says whether the reply carries its usual body all the same.
    virtual bool explain(const core::Refusal& refusal) = 0;
};

std::unique_ptr<Dialect> makeOrchardDialect(Conversation& conversation);
std::unique_ptr<Dialect> makeForeignDialect(Conversation& conversation);

} // namespace orchard::server
