#include "standard/sender.hpp"

namespace orchard::mq::standard {
namespace {

using jms::DeliveryMode;
using wire::SegmentType;
namespace putOption = wire::putOption;

/// There is no credit for asynchronous puts, so only a full socket slows them.
constexpr std::size_t mostUnsent = 1 << 20;
constexpr std::size_t fullWrite = 128 << 10;
constexpr Transport::Linger putLinger{1};

Publisher publisherOf(Session& session) {
    const Lock lock = session.lock();
    return {session.transport(lock).identity().clientId, session.facts(lock).connectionId};
}

void writeData(wire::Writer& writer, const EncodedMessage& message) {
    message.appendHeader(writer.buffer());
    writer.bytes(message.body);
}

} // namespace

Sender::Sender(Session& session, const jms::Destination& destination, Use use)
    : session_{session}, encoder_{session.factory(), destination, publisherOf(session)},
      target_{destinationOpen(session.factory(), destination, wire::openOption::output | encoder_.openOptions()),
              "cannot send to " + destination.toString()},
      asynchronous_{
          api::DestinationAccess::data(destination).settings.choice<api::Allowed>(api::Property::PutAsyncAllowed)},
      keepsOpen_{use == Use::Steady || asynchronous_ == api::Allowed::Yes} {
    requireStandard(api::DestinationAccess::data(destination).settings, target_.attempt);
    Lock lock = session_.lock();
    if (keepsOpen_) {
        session_.retrying(lock, [&] { open(lock); });
    }
    session_.add(lock, *this);
}

void Sender::open(Lock& lock) {
    const Opened opened = session_.calls(lock).open(lock, target_.call, target_.attempt);
    target_.handle = opened.handle;
    target_.defaults = opened.reply.defaults;
    target_.epoch = session_.conversation(lock).epoch();
}

bool Sender::prepare(Lock& lock, const EncodedMessage& message, bool isDelayed) {
    session_.requireWorking();
    Conversation& conversation = session_.conversation(lock);
    if (!conversation.isUsable()) {
        return false;
    }
    if (const std::int32_t most = conversation.link().agreed().maxMessage; std::cmp_greater(message.size(), most)) {
        fail(Reason::MsgTooBigForChannel, "{}: the message has {} bytes, and the channel {} has MAXMSGL({})",
             target_.attempt, message.size(), conversation.transport().route().channel, most);
    }
    const std::uint64_t epoch = conversation.epoch();
    const auto hasRoom = [&] { return epoch != conversation.epoch() || conversation.link().unsent() < mostUnsent; };
    if (!hasRoom() && !conversation.awaitBroker(lock, hasRoom, conversation.transport().sendDeadline())) {
        fail(Reason::ResourceProblem, "{}: earlier sends are still not dealt with after SENDTIMEOUT", target_.attempt);
    }
    return epoch == conversation.epoch() && completes([&] {
               session_.inbox(lock).beforeCall(lock);
               if (Work& work = session_.work(lock); work.isTransacted()) {
                   work.returnParked(lock); // It would keep this send from being committed.
               }
               if ((keepsOpen_ || isDelayed) && target_.epoch != epoch) {
                   open(lock);
               }
               if (isDelayed) {
                   session_.requireJms2(lock, target_.attempt, "a delivery delay");
               }
           }) &&
           epoch == conversation.epoch();
}

bool Sender::mayStream(const Lock& lock, const wire::Descriptor& descriptor) const {
    const wire::ObjectDefaults& defaults = target_.defaults;
    const bool allowed = asynchronous_ == api::Allowed::AsDestination ? defaults.putResponse == wire::putResponse::async
                                                                      : asynchronous_ == api::Allowed::Yes;
    const std::int32_t persistence =
        descriptor.persistence == wire::persistence::asDefined ? defaults.persistence : descriptor.persistence;
    return allowed && keepsOpen_ && session_.calls(lock).isShared() &&
           (session_.work(lock).isTransacted() || persistence == wire::persistence::no);
}

bool Sender::trySend(const jms::Message& message, api::Envelope& envelope) {
    const api::RawId ownId = session_.newMessageId();
    EncodedMessage encoded =
        encoder_.encode(message, {ownId, envelope.timestamp, envelope.expiration, envelope.deliveryTime, envelope.mode,
                                  envelope.priority.value_or(wire::priority::asDefined)});
    const std::int64_t delay = (envelope.deliveryTime - envelope.timestamp).count();
    if (delay > INT32_MAX) {
        refuse(target_.attempt, "a delivery delay of more than 24 days");
    }
    Lock lock = session_.lock();
    if (!prepare(lock, encoded, delay > 0)) {
        return false;
    }
    Work& work = session_.work(lock);
    wire::PutOptions options = putOptions(0);
    addPublishOptions(options, envelope.publish);
    options.options |= encoded.putOptions | (target_.call.options & putOption::failIfQuiescing) |
                       (work.isTransacted() ? putOption::syncpoint : putOption::noSyncpoint);
    if (!envelope.mode && target_.defaults.persistence >= 0) {
        envelope.mode = target_.defaults.persistence == wire::persistence::yes ? DeliveryMode::Persistent
                                                                               : DeliveryMode::NonPersistent;
    }
    const bool streams = !envelope.outcomeLater && delay <= 0 && mayStream(lock, encoded.descriptor);
    work.noteSend(streams, envelope.mode == DeliveryMode::Persistent);
    if (streams) {
        envelope.messageId = std::bit_cast<api::RawId>(encoded.descriptor.messageId);
        stream(lock, encoded, options);
        return true;
    }
    if (std::bit_cast<api::RawId>(encoded.descriptor.messageId) == ownId) { // Otherwise MDWRITE has chosen it.
        encoded.descriptor.messageId = {};
        options.options |= putOption::newMessageId;
    }
    std::exception_ptr outcome;
    try {
        const wire::Descriptor completed = put(lock, encoded, options, static_cast<std::int32_t>(delay));
        envelope.messageId = std::bit_cast<api::RawId>(completed.messageId);
        if (!envelope.priority && completed.priority >= 0) {
            envelope.priority = completed.priority;
        }
    } catch (const jms::JMSException&) {
        envelope.outcomeLater ? void(outcome = std::current_exception()) : throw;
    }
    if (envelope.outcomeLater) {
        session_.addOutcome(lock, outcome);
    }
    return true;
}

void Sender::stream(Lock& lock, const EncodedMessage& message, wire::PutOptions options) {
    Conversation& conversation = session_.conversation(lock);
    options.options |= putOption::asyncResponse;
    conversation.send(SegmentType::Put, target_.handle, [&](wire::Writer& writer) {
        wire::writePutHead(writer, message.descriptor, options, message.size());
        writeData(writer, message);
    });
    if (conversation.link().unsent() >= fullWrite) {
        conversation.link().flush();
    }
    conversation.transport().sendSoon(putLinger);
    if (!session_.work(lock).isTransacted()) {
        session_.noteUnconfirmedPut(lock);
    }
}

wire::Descriptor Sender::put(Lock& lock, const EncodedMessage& message, wire::PutOptions options,
                             std::int32_t delayMillis) {
    Conversation& conversation = session_.conversation(lock);
    const bool isOpen = target_.epoch == conversation.epoch();
    const SegmentType type = delayMillis > 0 ? SegmentType::Spi : isOpen ? SegmentType::Put : SegmentType::Put1;
    const auto writeBody = [&](wire::Writer& writer) {
        if (type == SegmentType::Spi) {
            options.version = options.version == 2 ? 1 : options.version;
            wire::spi::writePutHead(writer, message.descriptor, options, message.size(), delayMillis);
        } else {
            if (type == SegmentType::Put1) {
                wire::ObjectName object = target_.call.object;
                object.descriptor.version =
                    object.descriptor.type == wire::object::queue ? 1 : object.descriptor.version;
                write(writer, object);
            }
            options.options |= putOption::syncResponse;
            wire::writePutHead(writer, message.descriptor, options, message.size());
        }
        writeData(writer, message);
    };
    // The reply may come after SENDTIMEOUT has ended the wait.
    const auto reply = std::make_shared<std::pair<std::optional<Result>, wire::Descriptor>>();
    const auto onReply = [reply, type](const Result& result, wire::Reader& body) {
        if (!result.failed()) {
            if (type == SegmentType::Put1) {
                wire::readObjectName(body);
            }
            reply->second = type == SegmentType::Spi ? wire::spi::readPutReply(body) : body.read<wire::Descriptor>();
        }
        reply->first = result;
    };
    const bool isWhole = completes([&] {
        conversation.await(lock, conversation.post(type, isOpen ? target_.handle : -1, writeBody, onReply),
                           conversation.transport().sendDeadline());
    });
    if (!reply->first) {
        std::rethrow_exception(failure(
            Reason::CallInterrupted,
            fmt::format("{} for certain: {}, so it may or may not have taken effect", target_.attempt,
                        isWhole ? "no answer came within SENDTIMEOUT" : "the connection broke before the answer came"),
            conversation.transport().failure()));
    }
    reply->first->require(target_.attempt);
    return reply->second;
}

void Sender::close() {
    Lock lock = session_.lock();
    close(lock);
}

void Sender::close(Lock& lock) {
    session_.closeHandle(lock, std::exchange(target_.epoch, 0), target_.handle);
}

} // namespace orchard::mq::standard
