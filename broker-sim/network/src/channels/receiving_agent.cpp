#include "channels/receiving_agent.hpp"

#include "channels/channel_events.hpp"
#include "channels/channels.hpp"
#include "core/objects/attributes.hpp"

#include <utility>

namespace orchard::network {
namespace {

using core::Reason;
using core::Refusal;
using wire::SegmentType;
using wire::StatusCode;

constexpr std::size_t roomForHeaders = 64 << 10;
constexpr std::size_t longestControlMessage = 32 << 20;
// A sender that keeps to its window does not reach this.
constexpr std::size_t mostWaitingConfirmations = 4096;

/// Whether waiting may help.
bool isTemporary(Reason reason) {
    return reason == Reason::QFull || reason == Reason::PutInhibited || reason == Reason::PublicationFailure ||
           reason == Reason::QSpaceNotAvailable || reason == Reason::StorageNotAvailable;
}

} // namespace

ReceivingAgent::ReceivingAgent(Channels& channels, Connection& connection, const Caller& caller)
    : Agent(channels.manager(), channels.carrier(), connection), channels_(channels),
      origin_{.channel = {core::ObjectKind::Channel, caller.offer.channel.str(), {}},
              .manager = caller.offer.queueManager.str()},
      address_(caller.address), senderId_(caller.offer.queueManagerId.str()), work_(channels.manager().env()),
      publisher_(channels.manager().router(), channels.manager().env().clock),
      retry_(channels.carrier().alarms(), [this] { retry(); }) {}

std::optional<wire::Status> ReceivingAgent::admit(const Caller& caller) {
    const std::string here = fmt::format("channel {} on {}", channel(), manager().name());
    const core::Definition* definition = manager().objects().find(core::ObjectKind::Channel, channel());
    if (definition == nullptr) {
        return {{StatusCode::NoSuchChannel,
                 fmt::format("there is no {}; both ends of a channel need the same name", here)}};
    }
    if (!isReceiver(*definition)) {
        return {{StatusCode::WrongChannelType,
                 fmt::format("{} has CHLTYPE({}), and is no receiver", here, definition->text(Attr::CHLTYPE))}};
    }
    if (const std::string why = core::whyUnusable(*definition); !why.empty()) {
        return {{StatusCode::ChannelUnavailable, fmt::format("{} is only stored: {}", here, why)}};
    }
    if (!core::isValidObjectName(origin_.manager) || senderId_.empty()) {
        return {{StatusCode::ProtocolError, "the sender gives no valid name and id of a queue manager"}};
    }
    auto verdict = caller.admit(*definition);
    if (auto* refusal = std::get_if<wire::Status>(&verdict)) {
        return std::move(*refusal);
    }
    if (channels_.inboxes().isStopped(channel())) {
        return {{StatusCode::ChannelUnavailable, here + " is stopped"}};
    }
    if (caller.offer.sequenceWrap != definition->number(Attr::SEQWRAP)) {
        return {
            {StatusCode::WrapValue, fmt::format("{} has SEQWRAP({}), and its sender SEQWRAP({}); they must be equal",
                                                here, definition->text(Attr::SEQWRAP), caller.offer.sequenceWrap)}};
    }
    origin_.channel = *definition;
    origin_.principal = std::get<core::Principal>(verdict);
    return std::nullopt;
}

void ReceivingAgent::open(const Caller& caller) {
    if (const std::optional<wire::Status> obstacle = admit(caller)) {
        close(*obstacle);
        return;
    }
    try {
        wire::InitialData answer =
            answerTo(caller.offer, offerFor(origin_.channel, manager().objects().queueManager()));
        if (const std::size_t longest = manager().env().memory.longestMessage();
            std::cmp_greater(answer.maxMessage, longest)) {
            answer.maxMessage = static_cast<std::int32_t>(longest);
        }
        terms_ = Terms::of(answer);
        send(segmentOf(answer));
    } catch (const wire::WireError& error) {
        close({StatusCode::ProtocolError, error.what()});
    }
}

void ReceivingAgent::onSegment(const wire::Segment& segment) {
    const SegmentType type = segment.header.type;
    wire::Reader reader = segment.reader();
    if (running_ && type == SegmentType::Message) {
        bytes_ += segment.body.size();
        const std::size_t longest = std::max(terms_.maxMessage + roomForHeaders, longestControlMessage);
        if (const std::optional<Arrival> arrival = assembler_.add(segment, longest)) {
            take(*arrival);
            releaseArrival();
        } else if ((segment.header.flags & wire::flag::first) != 0 &&
                   !connection().mayReceive(assembler_.expectedBytes())) {
            pause();
        }
    } else if (running_ && type == SegmentType::Status) {
        confirmBatch(readReport(segment).number.value_or(last_));
    } else if (!running_ && type == SegmentType::Ping) {
        reader.int32();
        send(segmentOf(SegmentType::Ping, wire::flag::whole, {}, reader.rest()));
        close({});
    } else if (!running_ && type == SegmentType::Reset) {
        reader.int32();
        resetTo_ = std::clamp(reader.int32(), 1, terms_.wrap) - 1;
    } else if (!running_ && type == SegmentType::Resync) {
        reader.int32();
        const std::int32_t confirmed = reader.int32();
        resynchronise(confirmed, reader.int32());
    } else {
        throw wire::WireError("the receiver did not expect this " + nameOf(type));
    }
}

void ReceivingAgent::resynchronise(std::int32_t confirmed, std::int32_t inDoubt) {
    // An earlier connection from this sender may still be open, and must not change the number that is reported now.
    for (ReceivingAgent* other : channels_.receivers()) {
        if (other->isRunning() && other->channel() == channel() && other->senderId() == senderId_) {
            other->close({StatusCode::ClosedByUser, "its sender has connected again"});
        }
    }
    last_ = resetTo_.value_or(channels_.inboxes().last(channel(), senderId_));
    if (stepsBetween(confirmed, last_, terms_.wrap) > inDoubt) {
        const std::string doubt =
            inDoubt > 0 ? fmt::format(", with {} more in doubt; use RESOLVE CHANNEL, then", inDoubt) : "; use";
        close(
            {StatusCode::MessageSequence,
             fmt::format(
                 "the sequence numbers differ: {} last received {}, and {} last sent {}{} RESET CHANNEL on the sender",
                 manager().name(), last_, origin_.manager, confirmed, doubt)});
        return;
    }
    running_ = true;
    raiseChannelStarted(manager().events(), origin_.channel, address_);
    channels_.inboxes().store(channel(), senderId_, {last_, origin_.manager});
    confirmAfter_ = journal().latest();
    send(segmentOf(Report{.number = last_}, wire::flag::accepted), confirmAfter_);
    startHeartbeats(terms_.heartbeatSeconds);
    channels_.wakeSendersTo(origin_.manager);
}

void ReceivingAgent::confirmBatch(std::int32_t number) {
    if (stepsBetween(number, last_, terms_.wrap) != 0) {
        throw wire::WireError(fmt::format("a batch ends with number {}, but the last to come was {}", number, last_));
    }
    storeNumber();
    batches_ += std::exchange(batchHasMessages_, false) ? 1 : 0;
    send(segmentOf(Report{.number = last_}, wire::flag::accepted), confirmAfter_);
    if (waitingOutput() > mostWaitingConfirmations) {
        pause();
    }
}

void ReceivingAgent::take(const Arrival& arrival) {
    const std::int32_t expected = numberAfter(last_, 1, terms_.wrap);
    if (arrival.number == unnumbered ? arrival.descriptor.persistence == wire::persistence::yes
                                     : arrival.number != expected) {
        throw wire::WireError(fmt::format("message number {} came instead of {}", arrival.number, expected));
    }
    try {
        if (arrival.number == unnumbered && channels_.systemQueues().takeControl(origin_, arrival)) {
            confirmAfter_ = journal().latest();
            awaitsControl_ = channels_.systemQueues().isBusyWith(origin_);
            if (awaitsControl_) {
                yield();
            }
            return;
        }
    } catch (const Refusal& refusal) {
        // The sender shows the cause, and repeats its control messages on its next connection.
        close({StatusCode::Security, refusal.what()});
        return;
    }
    tries_ = 0;
    if (!dispose(arrival)) {
        stalled_ = arrival;
        pause();
    } else if (publisher_.mustYield()) {
        yield();
    } else if (journal().unsyncedBytes() > manager().env().memory.total() / 16) {
        pause();
    }
}

void ReceivingAgent::yield() {
    pause();
    retry_.set(carrier().now() + 1);
}

bool ReceivingAgent::dispose(const Arrival& arrival) {
    if (arrival.number != unnumbered && std::exchange(isNumberStored_, false)) {
        // Storing the number first keeps even a non-persistent message invisible until that number is on disk.
        channels_.inboxes().store(channel(), senderId_, {last_, origin_.manager});
    }
    try {
        if (publisher_.isUnfinished()) {
            publisher_.fanout()->finish([this](core::UnitOfWork& copies) { return copies.commit(journal().latest()); });
        } else if (deliver(arrival); publisher_.isUnfinished()) {
            yield();
            return false;
        }
    } catch (const Refusal& refusal) {
        if (isTemporary(refusal.reason()) && ++tries_ <= origin_.channel.number(Attr::MRRTY)) {
            stallCause_ = refusal.what();
            retry_.set(carrier().now() + std::max<core::Millis>(origin_.channel.number(Attr::MRTMR), 1));
            return false;
        }
        if (!setAside(arrival, refusal)) {
            return true;
        }
    }
    work_.commit();
    last_ = arrival.number != unnumbered ? arrival.number : last_;
    ++messages_;
    batchHasMessages_ = true;
    return true;
}

void ReceivingAgent::deliver(const Arrival& arrival) {
    if (arrival.data.size() > terms_.maxMessage + roomForHeaders) {
        throw Refusal(Reason::MsgTooBigForChannel, "it is longer than the channel's MAXMSGL");
    }
    if (manager().isDiskNearlyFull()) {
        throw Refusal(Reason::QSpaceNotAvailable, "the disk of the data folder is nearly full");
    }
    if (!channels_.systemQueues().takePublication(publisher_, work_, origin_, arrival)) {
        manager().directPuts().stage(work_, origin_.principal, arrival.destination, {arrival.descriptor, arrival.data},
                                     &publisher_);
    }
}

bool ReceivingAgent::setAside(const Arrival& arrival, const Refusal& why) {
    const std::string text =
        fmt::format("a message for {} at {} cannot be delivered: {} ({})", arrival.destination.queue,
                    arrival.destination.manager, why.what(), wire::describe(why.reason()));
    const bool mayPass = why.reason() == Reason::QSpaceNotAvailable || why.reason() == Reason::StorageNotAvailable;
    const bool wantsDiscarding = !mayPass && wire::has(arrival.descriptor.report, wire::report::discard);
    const bool isKept =
        !mayPass && !wantsDiscarding && origin_.channel.is(Attr::USEDLQ, "YES") &&
        manager().deadLetters().stage(work_, arrival.descriptor, dataAsPut(arrival), arrival.destination, why.reason());
    // A publication that has come round again was delivered here the first time.
    if (!isKept && !wantsDiscarding && arrival.number != unnumbered && why.reason() != Reason::LoopingPublication) {
        close({StatusCode::CannotStore,
               fmt::format("{}, and no dead-letter queue on {} takes it", text, manager().name())});
        return false;
    }
    if (why.reason() != Reason::LoopingPublication) {
        manager().reports().stageException(work_, origin_.principal, arrival.descriptor, dataAsPut(arrival),
                                           why.reason());
    }
    if (std::has_single_bit(++setAside_)) {
        manager().env().warn("channel {}: {}; it {}; undelivered so far: {}", channel(), text,
                             isKept ? "went to the dead-letter queue" : "was dropped", setAside_);
    }
    return true;
}

void ReceivingAgent::retry() {
    if (publisher_.isPending() || (awaitsControl_ && channels_.systemQueues().isBusyWith(origin_))) {
        return yield();
    }
    if (!stalled_) {
        if (std::exchange(awaitsControl_, false)) {
            confirmAfter_ = journal().latest();
        }
        return onRoom();
    }
    try {
        if (dispose(*stalled_)) {
            stalled_.reset();
            releaseArrival();
            resume();
        }
    } catch (const wire::WireError& error) {
        close({StatusCode::ProtocolError, error.what()});
    }
    storeNumber();
}

void ReceivingAgent::releaseArrival() {
    if (!stalled_) {
        assembler_.release();
    }
    if (!hasEnded()) {
        connection().endReceiving();
    }
}

void ReceivingAgent::storeNumber() {
    if (!std::exchange(isNumberStored_, true)) {
        channels_.inboxes().store(channel(), senderId_, {last_, origin_.manager});
        confirmAfter_ = journal().latest();
    }
}

void ReceivingAgent::onSynced() {
    Agent::onSynced();
    onRoom();
}

void ReceivingAgent::onRoom() {
    if (!hasEnded() && isPaused() && !stalled_ && !awaitsControl_ &&
        connection().mayReceive(assembler_.expectedBytes())) {
        resume();
    }
}

void ReceivingAgent::close(const wire::Status& status) {
    // With the last number, the sender is left with nothing in doubt.
    storeNumber();
    closeWith({status, running_ ? std::optional(last_) : std::nullopt}, confirmAfter_);
}

void ReceivingAgent::onEnd(const std::string& cause) {
    retry_.cancel();
    publisher_.abandon();
    storeNumber();
    if (running_) {
        const std::int32_t how = channels_.inboxes().isStopped(channel()) ? wire::pcf::qualifier::stoppedDisabled
                                 : cause.empty()                          ? wire::pcf::qualifier::stoppedOk
                                                                          : wire::pcf::qualifier::stoppedError;
        raiseChannelStopped(manager().events(), origin_.channel, how, cause, address_);
    }
    if (!cause.empty()) {
        channels_.noteReceiverFault(channel(), fmt::format("from {} at {} {}: {}", origin_.manager, address_,
                                                           running_ ? "ended" : "was refused", cause));
    }
}

ChannelStatus ReceivingAgent::status() const {
    const bool isRefused = stalled_ && tries_ > 0;
    ChannelStatus status{{{"CHANNEL", channel()},
                          {"CHLTYPE", std::string(origin_.channel.text(Attr::CHLTYPE))},
                          {"CONNAME", address_},
                          {"STATUS", isRefused ? "PAUSED" : "RUNNING"},
                          {"RQMNAME", origin_.manager},
                          {"MCAUSER", origin_.principal.user},
                          {"LSTSEQNO", std::to_string(last_)},
                          {"MSGS", std::to_string(messages_)},
                          {"BYTSRCVD", std::to_string(bytes_)},
                          {"BATCHES", std::to_string(batches_)}},
                         startedAt()};
    if (isRefused) {
        status.facts["CAUSE"] = stallCause_;
    }
    return status;
}

} // namespace orchard::network
