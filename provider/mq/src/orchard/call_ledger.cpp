#include "orchard/call_ledger.hpp"

namespace orchard::mq {

std::exception_ptr PendingCall::unknownOutcome(const Transport& transport, std::string_view why) const {
    return failure(transport.hasEnded() && !transport.reconnects() ? Reason::ConnectionBroken : Reason::CallInterrupted,
                   fmt::format("{} for certain: {}, so it may or may not have taken effect", attempt(), why),
                   transport.failure());
}

void CallLedger::synchronize() {
    const wire::extension::Ledger& ledger = conversation_.ledger();
    own_ = {ledger.origin, ledger.crashes, ledger.calls};
}

std::optional<std::exception_ptr> CallLedger::outcomeOf(const PendingCall& call) const {
    const wire::extension::Ledger& ledger = conversation_.ledger();
    const std::exception_ptr success;
    const bool known = ledger.origin == own_.origin;
    if (known && call.number <= ledger.calls) {
        const Reason reason = ledger.failureOf(call.number);
        return reason == Reason::None ? success : failure(reason, call.attempt());
    }
    if (call.target && transacted_) {
        return success; // Its transaction is lost, and the commit will say so.
    }
    if (!known) {
        return call.unknownOutcome(conversation_.transport(),
                                   "the answer was lost, and the queue manager reached since has no record of it");
    }
    if (!call.target) {
        return failure(Reason::BackedOut, "the connection was lost before the commit or acknowledgement arrived, so "
                                          "all of it was rolled back");
    }
    // A crash may lose a non-persistent message, but must not duplicate one. A send that timed out is not repeated.
    if ((!call.persistent && ledger.crashes != own_.crashes) || (call.awaited == nullptr && !call.hasListener)) {
        return success;
    }
    return std::nullopt;
}

} // namespace orchard::mq
