#pragma once

#include "orchard/call_ledger.hpp"
#include "orchard/frame_writer.hpp"

namespace orchard::mq {

/// A session's puts, from the time they are written until their result is known. Used under the connection's lock.
class Outbox {
public:
    Outbox(Conversation& conversation, bool transacted, api::FailureSink sendFailed);

    // A put needs a usable conversation, and room.

    bool hasCredit() const { return credit_ > 0; }
    /// An asynchronous put, which gets no reply.
    void stream(Lock& lock, const Target& target, const EncodedMessage& message, wire::PutOptions options);

    bool hasRoomForCall() const;
    /// A put whose outcome takeOutcome() gives.
    void post(const std::shared_ptr<Target>& target, const EncodedMessage& message, const wire::PutOptions& options);
    /// A send that needed no put has succeeded, and takeOutcome() reports it after the earlier ones.
    void postDone();
    /// A put that waits. Returns the descriptor as the queue manager completed it.
    wire::Descriptor put(Lock& lock, const std::shared_ptr<Target>& target, const EncodedMessage& message,
                         const wire::PutOptions& options);
    /// MQCMIT. It goes through here because a reconnection must learn its result, as it must a put's.
    void commit(Lock& lock);

    std::optional<std::exception_ptr> takeOutcome();
    void settle(Lock& lock);

    void noticed(wire::extension::Verb verb, wire::Reader& reader);
    void linkLost();
    /// Continues numbering the calls from the count in the queue manager's ledger.
    void adoptLedger() { ledger_.synchronize(); }
    /// Learns from the ledger what became of the calls that were under way, and repeats those that never arrived.
    void resend(Lock& lock);
    /// Ends every unanswered call with the error that its outcome is unknown.
    void abandon();

private:
    using Call = PendingCall;

    void add(Call call, const EncodedMessage& message, wire::PutOptions options);
    void write(Call& call, const EncodedMessage& message, const wire::PutOptions& options);
    void wait(Lock& lock, Call::Awaited& awaited, Deadline deadline);
    void answered(const Result& result, wire::Reader& body);
    void endOldest(std::exception_ptr failure);
    void endKnownCalls();
    void conclude(Call& call, std::exception_ptr failure);
    Conversation::Ticket askForStatus();
    void reportStatus(const wire::PutStatus& status);

    Conversation& conversation_;
    const bool transacted_;
    const api::FailureSink sendFailed_;
    const std::int64_t checkCount_;

    std::deque<Call> calls_;
    std::size_t callBytes_ = 0;
    CallLedger ledger_{conversation_, transacted_};
    std::deque<std::exception_ptr> outcomes_;

    FrameWriter frames_{conversation_};
    std::int64_t credit_ = wire::extension::initialPutCredit;
    /// Asynchronous puts outside a transaction since the last MQSTAT.
    std::int64_t unchecked_ = 0;
    int unansweredChecks_ = 0;
    std::optional<wire::extension::PutFailure> firstFailure_;
};

} // namespace orchard::mq
