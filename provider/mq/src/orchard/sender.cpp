#include "orchard/sender.hpp"

#include "orchard/session.hpp"

namespace orchard::mq {

using jms::DeliveryMode;
namespace putOption = wire::putOption;

Sender::Sender(Session& session, const jms::Destination& destination)
    : session_{session}, destination_{destination}, encoder_{session.factory(), destination},
      target_{std::make_shared<Target>(
          openCallFor(session.factory(), destination, wire::openOption::output | encoder_.openOptions()),
          "cannot send to " + destination.toString())},
      asynchronous_{
          api::DestinationAccess::data(destination).settings.choice<api::Allowed>(api::Property::PutAsyncAllowed)},
      putOptions_{quiesceOption(session.factory(), destination) |
                  (session.isTransacted() ? putOption::syncpoint : putOption::noSyncpoint)} {
    Lock lock = session_.lock();
    session_.conversation(lock).retrying(lock, [&] { target_->open(lock, session_.conversation(lock)); });
}

wire::PutOptions Sender::optionsFor(const EncodedMessage& message, const jms::PublishOptions& publish) const {
    wire::PutOptions options{.options = putOptions_ | message.putOptions};
    addPublishOptions(options, publish);
    return options;
}

bool Sender::isReady(Lock& lock) {
    session_.requireWorking();
    Conversation& conversation = session_.conversation(lock);
    return conversation.isUsable() &&
           (target_->epoch == conversation.epoch() || completes([&] { target_->open(lock, conversation); }));
}

bool Sender::mayStream(const wire::Descriptor& descriptor) const {
    const wire::ObjectDefaults& defaults = target_->defaults;
    const bool allowed = asynchronous_ == api::Allowed::AsDestination ? defaults.putResponse == wire::putResponse::async
                                                                      : asynchronous_ == api::Allowed::Yes;
    const std::int32_t persistence =
        descriptor.persistence == wire::persistence::asDefined ? defaults.persistence : descriptor.persistence;
    // A persistent send that has returned is on disk, unless a commit is still to come.
    return allowed && (session_.isTransacted() || persistence == wire::persistence::no);
}

bool Sender::trySend(const jms::Message& message, api::Envelope& envelope) {
    const EncodedMessage& encoded = encoder_.encode(message, {session_.newMessageId(), envelope.timestamp,
                                                              envelope.expiration, envelope.deliveryTime, envelope.mode,
                                                              envelope.priority.value_or(wire::priority::asDefined)});
    const wire::PutOptions options = optionsFor(encoded, envelope.publish);

    Lock lock = session_.lock();
    Outbox& outbox = session_.outbox(lock);
    if (!isReady(lock)) {
        return false;
    }
    const std::size_t length = encoded.size();
    if (const std::int32_t most = session_.conversation(lock).link().agreed().maxMessage;
        std::cmp_greater(length, most)) {
        constexpr std::int32_t alwaysHeld = 4 << 20;
        fail(Reason::MsgTooBigForChannel, "{}: the message has {} bytes, and the channel {} has MAXMSGL({}){}",
             target_->attempt, length, session_.conversation(lock).transport().route().channel, most,
             most > alwaysHeld ? ", or the queue manager's serve --memory holds no more" : "");
    }
    const bool streams = !envelope.outcomeLater && mayStream(encoded.descriptor);
    if (!(streams ? outbox.hasCredit() : outbox.hasRoomForCall())) {
        return false;
    }
    session_.noteSend(lock);
    envelope.messageId = std::bit_cast<api::RawId>(encoded.descriptor.messageId);
    if (!envelope.mode) {
        envelope.mode = target_->defaults.persistence == wire::persistence::yes ? DeliveryMode::Persistent
                                                                                : DeliveryMode::NonPersistent;
    }
    if (streams) {
        outbox.stream(lock, *target_, encoded, options);
    } else if (envelope.outcomeLater) {
        outbox.post(target_, encoded, options);
    } else {
        const wire::Descriptor completed = outbox.put(lock, target_, encoded, options);
        envelope.messageId = std::bit_cast<api::RawId>(completed.messageId);
        if (!envelope.priority && completed.priority >= 0) {
            envelope.priority = completed.priority;
        }
    }
    return true;
}

void Sender::close() {
    Lock lock = session_.lock();
    session_.conversation(lock).transport().awaitRestored(lock);
    if (std::exchange(target_->epoch, 0) == session_.conversation(lock).epoch()) {
        closeHandles(lock, session_.conversation(lock), {target_->handle});
    }
}

} // namespace orchard::mq
