#pragma once

#include "client/objects.hpp"
#include "mapping/encoder.hpp"

namespace orchard::mq {

/// A destination that is open for output. Its puts keep it for as long as they are under way.
struct Target {
    wire::OpenCall call;
    /// As in "cannot send to X".
    std::string attempt;
    std::int32_t handle = 0;
    /// The conversation's, when the handle was given.
    std::uint64_t epoch = 0;
    wire::ObjectDefaults defaults;

    /// Throws JMSException or Interrupted.
    void open(Lock& lock, Conversation& conversation);
};

/// A session's puts, from the time they are written until their fate is known. Used under the connection's lock.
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
    /// A send that needed no put has succeeded, which takeOutcome() gives in its turn.
    void postDone();
    /// A put that waits. Returns the descriptor as the queue manager completed it.
    wire::Descriptor put(Lock& lock, const std::shared_ptr<Target>& target, const EncodedMessage& message,
                         const wire::PutOptions& options);
    /// MQCMIT, whose outcome matters as much as a put's.
    void commit(Lock& lock);

    std::optional<std::exception_ptr> takeOutcome();
    void settle(Lock& lock);

    void noticed(wire::extension::Verb verb, wire::Reader& reader);
    void linkLost();
    /// Numbers the calls from where the queue manager's ledger is.
    void adoptLedger();
    /// Learns from the ledger what became of the calls that were under way, and repeats those that may be.
    void resend(Lock& lock);
    /// Ends every call that is under way as of unknown outcome.
    void abandon();

private:
    /// What a caller that waits is told.
    struct Awaited {
        bool done = false;
        std::exception_ptr failure;
        wire::Descriptor descriptor;
    };
    struct Copy {
        wire::Descriptor descriptor;
        wire::PutOptions options;
        std::string data;
    };
    /// A put or commit whose reply has not come.
    struct Call {
        /// Null for a commit.
        std::shared_ptr<Target> target;
        std::size_t size = 0;
        Awaited* awaited = nullptr;
        bool hasListener = false;
        /// In the ledger.
        std::int64_t number = 0;
        /// Kept if it may have to be sent again.
        std::unique_ptr<Copy> copy;
        bool persistent = false;
        /// Known without a reply, but told only after the calls before it.
        std::optional<std::exception_ptr> outcome;

        std::string attempt() const { return target ? target->attempt : "cannot commit"; }
    };

    void add(Call call, const EncodedMessage& message, wire::PutOptions options);
    void write(Call& call, const EncodedMessage& message, const wire::PutOptions& options);
    void wait(Lock& lock, Awaited& awaited, Deadline deadline);
    void answered(const Result& result, wire::Reader& body);
    void endOldest(std::exception_ptr failure);
    void endThoseKnown();
    /// Empty if the call never took effect, and may be made again.
    std::optional<std::exception_ptr> fateOf(const Call& call) const;
    void conclude(Call& call, std::exception_ptr failure);
    std::exception_ptr unknownOutcome(const Call& call, const std::string& why) const;
    Deadline sendDeadline() const;
    Conversation::Ticket askForStatus();
    void reportStatus(const wire::PutStatus& status);

    Conversation& conversation_;
    const bool transacted_;
    const api::FailureSink sendFailed_;
    const std::int64_t checkCount_;
    const std::chrono::seconds sendTimeout_;

    std::deque<Call> calls_;
    std::size_t callBytes_ = 0;
    /// The ledger in which they are numbered, without its failures.
    wire::extension::Ledger counted_;
    std::deque<std::exception_ptr> outcomes_;

    std::int64_t credit_ = wire::extension::initialPutCredit;
    /// Asynchronous puts outside a transaction since the last MQSTAT.
    std::int64_t unchecked_ = 0;
    int unansweredChecks_ = 0;
    std::optional<wire::extension::PutFailure> firstFailure_;
};

} // namespace orchard::mq
