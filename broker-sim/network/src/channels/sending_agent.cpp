#include "channels/sending_agent.hpp"

#include "channels/sender.hpp"
#include "packing.hpp"

namespace orchard::network {
namespace {

using wire::SegmentType;
using wire::StatusCode;

// The window is wide enough for both disks to be busy all the time.
constexpr std::size_t mostBatchesOut = 128;
constexpr std::size_t mostBytesOut = 4 << 20;
constexpr std::size_t largestBatch = 1 << 20;

} // namespace

SendingAgent::SendingAgent(core::QueueManager& manager, Carrier& carrier, Sender& sender)
    : Agent(manager, carrier, carrier.dial(sender.definition())), sender_(sender), outbox_(sender.outbox()),
      idle_(carrier.alarms(), [this] { finish(); }) {
    send(segmentOf(offerFor(sender.definition(), manager.objects().queueManager())));
}

void SendingAgent::onSegment(const wire::Segment& segment) {
    if (phase_ == Phase::Offering && segment.header.type == SegmentType::InitialData) {
        wire::Reader reader = segment.reader();
        takeAnswer(wire::readInitialData(reader));
        return;
    }
    const bool isExpected = phase_ != Phase::Offering && segment.header.type == SegmentType::Status;
    const std::optional<std::int32_t> number = isExpected ? readReport(segment).number : std::nullopt;
    if (!number) {
        throw wire::WireError("the sender did not expect this " + nameOf(segment.header.type));
    }
    isRunning() ? takeConfirmation(*number) : takeNumber(*number);
}

void SendingAgent::takeAnswer(const wire::InitialData& answer) {
    const wire::InitialData offer = offerFor(sender_.definition(), manager().objects().queueManager());
    terms_ = Terms::of(answerTo(answer, offer));
    partner_ = answer.queueManager.str();
    partnerId_ = answer.queueManagerId.str();
    isWithOrchard_ = answer.isOrchard();
    SenderState& state = outbox_.state;
    const std::string& expected = sender_.expectedPartner();
    if (!expected.empty() && partner_ != expected) {
        close({StatusCode::QueueManagerUnavailable, fmt::format("CONNAME leads to {}, not to {}", partner_, expected)});
    } else if (outbox_.inDoubt() > 0 && partnerId_ != state.partnerId) {
        close({StatusCode::MessageSequence,
               fmt::format("messages are in doubt with {}, but CONNAME leads to {}; settle them with RESOLVE CHANNEL",
                           state.partnerId, partnerId_)});
    } else {
        // A cluster's sender is defined automatically, so it also resets itself for a new partner.
        state.resets = state.resets || (sender_.isForCluster() && partnerId_ != state.partnerId);
        state.wrap = terms_.wrap;
        if (state.resets) {
            send(segmentOf(SegmentType::Reset, wire::flag::whole, {numberAfter(state.confirmed, 1, state.wrap)}));
        }
        // What the receiver is told must hold after a crash here.
        send(segmentOf(SegmentType::Resync, wire::flag::whole | wire::flag::confirmRequest,
                       {state.confirmed, static_cast<std::int32_t>(outbox_.inDoubt())}),
             journal().latest());
        phase_ = Phase::Resynchronising;
    }
}

void SendingAgent::takeNumber(std::int32_t number) {
    const std::optional<std::size_t> arrived = outbox_.arrivedUpTo(number);
    if (!arrived) {
        throw wire::WireError("the receiver accepted a sequence number that differs from its own");
    }
    outbox_.resolve(*arrived);
    outbox_.state.resets = false;
    outbox_.state.partner = partner_;
    outbox_.state.partnerId = partnerId_;
    outbox_.save();
    phase_ = Phase::Running;
    startHeartbeats(terms_.heartbeatSeconds);
    restartIdleTime();
    sender_.onRunning();
    if (*arrived > 0) {
        sender_.onProgress();
    }
    pump();
    if (!hasEnded() && unconfirmed_.empty()) {
        sendBatch({}); // its confirmation shows that the channel works
    }
}

void SendingAgent::takeConfirmation(std::int32_t number) {
    if (unconfirmed_.empty() || outbox_.arrivedUpTo(number) != unconfirmed_.front().numbered) {
        throw wire::WireError(fmt::format("the receiver confirmed number {}, which ends no batch", number));
    }
    const SentBatch confirmed = unconfirmed_.front();
    unconfirmed_.pop_front();
    bytesOut_ -= confirmed.bytes;
    outbox_.confirm(confirmed.numbered);
    outbox_.reader()->queue().wakeConsumers();
    batches_ += confirmed.bytes > 0 ? 1 : 0;
    if (confirmed.bytes > 0 || unconfirmed_.empty()) {
        sender_.onProgress();
    }
    if (unconfirmed_.empty() && finishing_) {
        close({});
    } else if (unconfirmed_.empty()) {
        restartIdleTime();
    }
}

void SendingAgent::onRoom() {
    if (!hasEnded()) {
        outbox_.reader()->queue().wakeConsumers();
    }
}

void SendingAgent::onPartnerClose(const Report& report) {
    if (const auto arrived = isRunning() && report.number ? outbox_.arrivedUpTo(*report.number) : std::nullopt) {
        outbox_.resolve(*arrived);
        if (*arrived > 0) {
            sender_.onProgress();
        }
    }
    // Only the sender may end a channel in good order.
    finishing_ = false;
}

void SendingAgent::onEnd(const std::string& cause) {
    idle_.cancel();
    sender_.onEnd(cause.empty() && !finishing_ ? "the partner closed the channel" : cause);
}

void SendingAgent::restartIdleTime() {
    if (const std::int64_t seconds = sender_.definition().number(Attr::DISCINT); seconds > 0) {
        idle_.set(carrier().now() + seconds * 1000);
    }
}

void SendingAgent::finish() {
    finishing_ = true;
    if (unconfirmed_.empty()) {
        close({});
    }
}

bool SendingAgent::hasRoom() const {
    return isRunning() && !finishing_ && !hasEnded() && unconfirmed_.size() < mostBatchesOut &&
           bytesOut_ < mostBytesOut &&
           outbox_.inDoubt() + static_cast<std::size_t>(terms_.batchSize) < static_cast<std::size_t>(terms_.wrap);
}

void SendingAgent::pump() {
    for (bool mustStop = false; !mustStop && hasRoom();) {
        Batch batch;
        std::optional<core::Refusal> fault;
        try {
            while (!mustStop && batch.messages < terms_.batchSize && batch.output.size() < largestBatch) {
                const std::optional<core::Queue::Position> position =
                    outbox_.reader()->next(core::Consumer::Reads::Background);
                mustStop =
                    !position ||
                    !connection().maySend(waitingBytes() + batch.output.size(), (*position)->second.message->size) ||
                    !outbox_.reader()->seeker().pageIn(*position);
                if (!mustStop) {
                    addMessage(batch, *position);
                }
            }
        } catch (const core::Refusal& refusal) {
            fault = refusal;
        }
        if (batch.messages > 0) {
            messages_ += static_cast<std::uint64_t>(batch.messages);
            sendBatch(std::move(batch));
        }
        // The queue has logged a damaged message and set it aside. Any other fault comes again after each
        // confirmation, so the channel can end with nothing in doubt.
        if (fault && fault->reason() != core::Reason::ObjectDamaged) {
            if (unconfirmed_.empty()) {
                close({StatusCode::CannotStore, fault->what()});
            }
            return;
        }
    }
}

void SendingAgent::addMessage(Batch& batch, core::Queue::Position position) {
    core::Consumer& reader = *outbox_.reader();
    const core::Envelope* envelope = position->second.envelope.get();
    const core::Outgoing message = reader.render(position, core::PropertyForm::AsPut);
    if (envelope == nullptr || !envelope->remote) {
        setAside(position, {core::Reason::XqhError, "it was put straight on the queue, with no destination"});
        return;
    }
    if (message.content.data().size() > terms_.maxMessage) {
        setAside(position, {core::Reason::MsgTooBigForChannel,
                            fmt::format("it has {} bytes, and the channel's ends have agreed on MAXMSGL({}), which the "
                                        "receiver's serve --memory may have lowered",
                                        message.content.data().size(), terms_.maxMessage)});
        return;
    }
    const bool isNumbered = position->second.message->persistent || !terms_.fast;
    const std::int32_t number = isNumbered ? numberAfter(outbox_.lastNumber(), 1, terms_.wrap) : unnumbered;
    if (envelope->provenance.empty()) {
        writeMessage(batch.output, terms_, number, *envelope->remote, message.descriptor, message.head, message.rest);
    } else {
        // A publication for another queue manager's subscribers goes as it was published, behind its route and topic.
        const core::Content& content = message.content;
        writeMessage(batch.output, terms_, number, *envelope->remote,
                     core::descriptorOf(position->second, content, manager().env().now()),
                     pack(envelope->provenance) + pack(std::string(content.topic())), content.data());
    }
    ++batch.messages;
    if (isNumbered) {
        outbox_.add(position);
        ++batch.numbered;
    } else {
        batch.after = std::max(batch.after, reader.takeForGood(position));
    }
}

void SendingAgent::setAside(core::Queue::Position position, const core::Refusal& why) {
    core::Queue& queue = outbox_.reader()->queue();
    const core::Envelope* envelope = position->second.envelope.get();
    const core::Remote destination =
        envelope != nullptr && envelope->remote ? *envelope->remote : core::Remote{queue.name(), manager().name()};
    const std::string text = fmt::format("a message on {} cannot be sent: {}", queue.name(), why.what());
    core::UnitOfWork work(manager().env());
    if (sender_.definition().is(Attr::USEDLQ, "NO") ||
        !manager().deadLetters().stage(work, position->second, destination, why.reason())) {
        throw core::Refusal(why.reason(), text + "; no dead-letter queue takes it");
    }
    queue.discard(position, core::Removal::SetAside);
    work.commit();
    manager().env().warn("channel {}: {}; it went to the dead-letter queue", sender_.name(), text);
}

void SendingAgent::sendBatch(Batch batch) {
    if (batch.numbered > 0) {
        outbox_.seal();
        batch.after = journal().latest();
    }
    const std::size_t size = batch.messages > 0 ? batch.output.size() : 0;
    unconfirmed_.push_back({batch.numbered, size});
    bytesOut_ += size;
    bytes_ += size;
    idle_.cancel();
    batch.output += segmentOf(Report{.number = outbox_.lastNumber()}, wire::flag::confirmRequest);
    send(std::move(batch.output), batch.after);
}

void SendingAgent::sendControl(std::string_view queue, std::string_view data) {
    wire::Descriptor descriptor;
    descriptor.persistence = wire::persistence::no;
    descriptor.priority = 0;
    descriptor.format = "ORCHARD";
    Batch batch{.after = journal().latest()};
    writeMessage(batch.output, terms_, unnumbered, {std::string(queue), partner_}, descriptor, {}, data);
    sendBatch(std::move(batch));
}

} // namespace orchard::network
