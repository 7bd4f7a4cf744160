#pragma once

#include "client/objects.hpp"

namespace orchard::mq {

/// A put or commit whose reply has not come.
struct PendingCall {
    /// Where a caller that waits gets its result.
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

    /// Null for a commit.
    std::shared_ptr<Target> target;
    std::size_t size = 0;
    Awaited* awaited = nullptr;
    bool hasListener = false;
    /// From CallLedger::nextNumber().
    std::int64_t number = 0;
    /// Kept if the put may have to be sent again.
    std::unique_ptr<Copy> copy;
    bool persistent = false;
    /// Known without a reply, but reported only after the calls before it.
    std::optional<std::exception_ptr> outcome;

    std::string attempt() const { return target ? target->attempt : "cannot commit"; }
    /// The error for a call that may or may not have taken effect.
    std::exception_ptr unknownOutcome(const Transport& transport, std::string_view why) const;
};

/// Numbers a session's puts and commits as the queue manager does. After a reconnection, the two counts show which
/// of the unanswered calls took effect.
class CallLedger {
public:
    CallLedger(const Conversation& conversation, bool transacted)
        : conversation_{conversation}, transacted_{transacted} {}

    std::int64_t nextNumber() { return ++own_.calls; }
    /// Continues from the count that the queue manager gave at the latest login.
    void synchronize();
    /// Before that: the result of a call whose link was lost. Empty if it never took effect, and must be sent again.
    std::optional<std::exception_ptr> outcomeOf(const PendingCall& call) const;

private:
    const Conversation& conversation_;
    const bool transacted_;
    wire::extension::Ledger own_;
};

} // namespace orchard::mq
