// The half of Outbox that deals with the calls which a lost link left unanswered.
#include "client/outbox.hpp"

namespace orchard::mq {

void Outbox::adoptLedger() {
    const wire::extension::Ledger& ledger = conversation_.ledger();
    counted_ = {ledger.origin, ledger.crashes, ledger.calls};
}

std::optional<std::exception_ptr> Outbox::fateOf(const Call& call) const {
    const wire::extension::Ledger& ledger = conversation_.ledger();
    const std::exception_ptr success;
    const bool known = ledger.origin == counted_.origin;
    if (known && call.number <= ledger.calls) {
        const Reason reason = ledger.failureOf(call.number);
        return reason == Reason::None ? success : failure(reason, call.attempt());
    }
    if (call.target && transacted_) {
        return success; // Its transaction is lost, and the commit will say so.
    }
    if (!known) {
        return unknownOutcome(call, "the answer was lost, and the queue manager reached since has no record of it");
    }
    if (!call.target) {
        return failure(Reason::BackedOut, "the connection was lost before the commit or acknowledgement arrived, so "
                                          "all of it was rolled back");
    }
    // A crash may lose a non-persistent message, but must not double one. Nor is a send repeated that was given up.
    if ((!call.persistent && ledger.crashes != counted_.crashes) || (call.awaited == nullptr && !call.hasListener)) {
        return success;
    }
    return std::nullopt;
}

void Outbox::resend(Lock& lock) {
    for (Call& call : calls_) {
        if (!call.outcome) {
            call.outcome = fateOf(call);
        }
        try {
            if (!call.outcome && call.target->epoch != conversation_.epoch()) {
                call.target->open(lock, conversation_);
            }
        } catch (const jms::JMSException&) {
            call.outcome = std::current_exception();
        }
    }
    // Nothing waits from here on, so the calls are never numbered partly in one ledger and partly in another.
    conversation_.link();
    adoptLedger();
    for (Call& call : calls_) {
        if (!call.outcome) {
            write(call, {.descriptor = call.copy->descriptor, .body = call.copy->data}, call.copy->options);
        }
    }
    endThoseKnown();
}

} // namespace orchard::mq
