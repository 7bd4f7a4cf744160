#include "orchard/outbox.hpp"

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;
using wire::SegmentType;
namespace extension = wire::extension;

constexpr Transport::Linger putLinger = 1ms;
/// This much output is written at once, without lingering.
constexpr std::size_t fullWrite = 128 << 10;
constexpr std::size_t mostCallBytes = 4 << 20;

auto putBody(const EncodedMessage& message, const wire::PutOptions& options) {
    return [&](wire::Writer& writer) {
        wire::writePutHead(writer, message.descriptor, options, message.size());
        message.appendHeader(writer.buffer());
        writer.bytes(message.body);
    };
}

void sendBatched(Conversation& conversation) {
    if (conversation.link().unsent() >= fullWrite) {
        conversation.link().flush();
    }
    conversation.transport().sendSoon(putLinger);
}

} // namespace

Outbox::Outbox(Conversation& conversation, bool transacted, api::FailureSink sendFailed)
    : conversation_{conversation}, transacted_{transacted}, sendFailed_{std::move(sendFailed)},
      checkCount_{conversation.transport().factory().number(api::Property::SendCheckCount)} {}

void Outbox::stream(Lock& lock, const Target& target, const EncodedMessage& message, wire::PutOptions options) {
    options.options |= wire::putOption::asyncResponse;
    if (!frames_.write(target.handle, message, options)) {
        conversation_.send(SegmentType::Put, target.handle, putBody(message, options));
    }
    credit_ -= extension::creditCost(message.size());
    sendBatched(conversation_);
    if (!transacted_ && ++unchecked_ == checkCount_ &&
        !completes([&] { conversation_.await(lock, askForStatus(), conversation_.transport().sendDeadline()); })) {
        conversation_.transport().requireWorking();
    }
}

bool Outbox::hasRoomForCall() const {
    return calls_.size() < extension::mostUnansweredCalls && callBytes_ < mostCallBytes;
}

void Outbox::add(Call call, const EncodedMessage& message, wire::PutOptions options) {
    options.options |= wire::putOption::syncResponse;
    write(call, message, options);
    const std::int32_t persistence = message.descriptor.persistence;
    call.persistent = (persistence == wire::persistence::asDefined ? call.target->defaults.persistence : persistence) ==
                      wire::persistence::yes;
    if (conversation_.transport().reconnects() && !transacted_) {
        call.copy = std::make_unique<Call::Copy>(message.descriptor, options, message.data());
    }
    call.size = message.size();
    callBytes_ += call.size;
    calls_.push_back(std::move(call));
}

void Outbox::write(Call& call, const EncodedMessage& message, const wire::PutOptions& options) {
    conversation_.post(SegmentType::Put, call.target->handle, putBody(message, options),
                       [this](const Result& result, wire::Reader& body) { answered(result, body); });
    call.number = ledger_.nextNumber();
}

void Outbox::post(const std::shared_ptr<Target>& target, const EncodedMessage& message,
                  const wire::PutOptions& options) {
    add({.target = target, .hasListener = true}, message, options);
    sendBatched(conversation_);
}

void Outbox::postDone() {
    calls_.push_back({.hasListener = true, .outcome = std::exception_ptr()});
    endKnownCalls();
}

wire::Descriptor Outbox::put(Lock& lock, const std::shared_ptr<Target>& target, const EncodedMessage& message,
                             const wire::PutOptions& options) {
    Call::Awaited awaited{.descriptor = message.descriptor};
    add({.target = target, .awaited = &awaited}, message, options);
    wait(lock, awaited, conversation_.transport().sendDeadline());
    return awaited.descriptor;
}

void Outbox::commit(Lock& lock) {
    Call::Awaited awaited;
    conversation_.post(SegmentType::Commit, 0, Conversation::noBody,
                       [this](const Result& result, wire::Reader& body) { answered(result, body); });
    calls_.push_back({.awaited = &awaited, .number = ledger_.nextNumber()});
    wait(lock, awaited, never);
}

/// A session makes one call at a time, so the awaited one is the last.
void Outbox::wait(Lock& lock, Call::Awaited& awaited, Deadline deadline) {
    if (!conversation_.awaitBroker(lock, [&awaited] { return awaited.done; }, deadline)) {
        Call& call = calls_.back();
        conclude(call, call.unknownOutcome(conversation_.transport(), Clock::now() >= deadline
                                                                          ? "no answer came within SENDTIMEOUT"
                                                                          : "a close ended the wait for the answer"));
    }
    if (awaited.failure) {
        std::rethrow_exception(awaited.failure);
    }
}

void Outbox::answered(const Result& result, wire::Reader& body) {
    Call& call = calls_.front();
    if (call.awaited != nullptr && call.target && !result.failed()) {
        call.awaited->descriptor = wire::readPutReply(body).descriptor;
    }
    endOldest(result.failed() ? result.failure(call.attempt()) : nullptr);
    endKnownCalls();
}

void Outbox::endOldest(std::exception_ptr failure) {
    conclude(calls_.front(), std::move(failure));
    if (!hasRoomForCall()) {
        conversation_.makeActivity();
    }
    callBytes_ -= calls_.front().size;
    calls_.pop_front();
}

void Outbox::endKnownCalls() {
    while (!calls_.empty() && calls_.front().outcome) {
        endOldest(*calls_.front().outcome);
    }
}

/// Gives the result to the waiting caller or the completion listener, once.
void Outbox::conclude(Call& call, std::exception_ptr failure) {
    if (Call::Awaited* awaited = std::exchange(call.awaited, nullptr)) {
        awaited->failure = std::move(failure);
        awaited->done = true;
        conversation_.wakeWaiters();
    } else if (std::exchange(call.hasListener, false)) {
        outcomes_.push_back(std::move(failure));
        conversation_.makeActivity();
    }
}

std::optional<std::exception_ptr> Outbox::takeOutcome() {
    if (outcomes_.empty()) {
        return std::nullopt;
    }
    std::optional<std::exception_ptr> outcome = std::move(outcomes_.front());
    outcomes_.pop_front();
    return outcome;
}

void Outbox::settle(Lock& lock) {
    const auto allTold = [this] { return std::ranges::none_of(calls_, &Call::hasListener); };
    if (!allTold() && !conversation_.awaitBroker(lock, allTold)) {
        for (Call& call : calls_) {
            conclude(call, call.unknownOutcome(conversation_.transport(), "a close ended the wait for the answer"));
        }
    }
    if (unchecked_ == 0 && unansweredChecks_ == 0) {
        return;
    }
    if (!conversation_.isUsable() || !completes([&] { conversation_.await(lock, askForStatus()); })) {
        unchecked_ = 0;
        std::rethrow_exception(failure(Reason::ConnectionBroken,
                                       "the connection broke before the last asynchronous puts were confirmed",
                                       conversation_.transport().failure()));
    }
}

Conversation::Ticket Outbox::askForStatus() {
    const auto writeBody = [](wire::Writer& writer) {
        writer.int32(0);
        writer.write(wire::PutStatus{});
    };
    const auto onReply = [this](const Result& result, wire::Reader& body) {
        --unansweredChecks_;
        if (!result.failed()) {
            body.int32();
            reportStatus(body.read<wire::PutStatus>());
        }
    };
    const Conversation::Ticket ticket = conversation_.post(SegmentType::Stat, 0, writeBody, onReply);
    ++unansweredChecks_;
    unchecked_ = 0;
    return ticket;
}

void Outbox::reportStatus(const wire::PutStatus& status) {
    const auto first = std::exchange(firstFailure_, std::nullopt);
    if (status.failures > 0) {
        const std::string what = status.failures == 1
                                     ? "an asynchronous put failed: "
                                     : fmt::format("{} asynchronous puts failed; the first: ", status.failures);
        sendFailed_(failure(first ? first->reason : static_cast<Reason>(status.reason),
                            what + (first ? first->text : status.objectName.str())));
    }
}

void Outbox::noticed(extension::Verb verb, wire::Reader& reader) {
    if (verb == extension::Verb::PutCredit) {
        const bool hadCredit = hasCredit();
        credit_ += std::clamp<std::int64_t>(extension::read<extension::PutCredit>(reader).bytes, 0, 1 << 30);
        if (!hadCredit) {
            conversation_.makeActivity();
        }
    } else if (verb == extension::Verb::PutFailure) {
        firstFailure_ = extension::read<extension::PutFailure>(reader);
        if (checkCount_ == 0) {
            askForStatus();
            conversation_.link().flush();
        }
    }
}

void Outbox::linkLost() {
    credit_ = extension::initialPutCredit;
    unchecked_ += std::exchange(unansweredChecks_, 0);
    if (conversation_.transport().reconnects()) {
        unchecked_ = 0; // They are non-persistent, and the Lost event has warned that they may be missing.
    }
    if (const auto first = std::exchange(firstFailure_, std::nullopt)) {
        sendFailed_(failure(first->reason, "an asynchronous put failed: " + first->text));
    }
}

void Outbox::resend(Lock& lock) {
    for (Call& call : calls_) {
        if (!call.outcome) {
            call.outcome = ledger_.outcomeOf(call);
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
    conversation_.link(); // Throws if the link has been lost again.
    ledger_.synchronize();
    for (Call& call : calls_) {
        if (!call.outcome) {
            write(call, {.descriptor = call.copy->descriptor, .body = call.copy->data}, call.copy->options);
        }
    }
    endKnownCalls();
}

void Outbox::abandon() {
    for (Call& call : std::exchange(calls_, {})) {
        conclude(call, call.outcome ? *call.outcome
                                    : call.unknownOutcome(conversation_.transport(),
                                                          "the connection broke before the answer came"));
    }
    callBytes_ = 0;
}

} // namespace orchard::mq
