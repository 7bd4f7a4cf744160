#include "multicast/multicast_sender.hpp"

#include "mapping/bodies.hpp"

namespace orchard::mq {
namespace {

using jms::DeliveryMode;

constexpr std::string_view persistent = "the message is persistent; send it with DeliveryMode::NonPersistent";
constexpr std::string_view retained = "the publication is to be retained";

/// Why a sender can never use multicast; empty if it can.
std::string_view obstacleFor(const Session& session, const jms::Destination& topic) {
    if (session.isTransacted()) {
        return "the session is transacted";
    }
    return multicastUse(session.factory(), topic) == api::MulticastUse::Disabled ? "MULTICAST is DISABLED" : "";
}

} // namespace

void MulticastSender::followGrant() {
    Lock lock = session_.lock();
    if (!ordinary_.isReady(lock)) {
        return; // Until the queue manager is back, the last grant stays in force.
    }
    const std::uint64_t version = multicast_.version();
    const MulticastSession::Granted* granted = multicast_.find(lock, target_.handle);
    if (const std::string_view obstacle = obstacleFor(session_, ordinary_.destination()); !obstacle.empty()) {
        if (granted != nullptr && granted->grant.zones.front().isExclusive) {
            refuse(obstacle);
        }
    } else if (granted == nullptr ? stream_ != nullptr : granted->grant.number != grant_.number) {
        try {
            adopt(lock, granted);
        } catch (const net::NetworkError& error) {
            fail(Reason::MulticastInterfaceError, "{}: {}; {}", target_.attempt, error.what(), interfaceAdvice);
        }
    }
    version_ = version;
}

void MulticastSender::adopt(const Lock& lock, const MulticastSession::Granted* granted) {
    auto former = std::exchange(
        stream_, granted != nullptr ? multicast_.streamFor(lock, *granted, ordinary_.destination()) : nullptr);
    if (former) {
        multicast_.leave(lock, std::move(former));
    }
    if (granted == nullptr) {
        return;
    }
    const Transport& transport = session_.conversation(lock).transport();
    grant_ = granted->grant;
    shaper_.emplace(stream_->zone);
    context_.user = grant_.user;
    context_.application = grant_.application;
    context_.replyToQueueManager = transport.peer().queueManager;
    defaultMode_ =
        target_.defaults.persistence == wire::persistence::yes ? DeliveryMode::Persistent : DeliveryMode::NonPersistent;
    origin_ = transport.identity().connectionKey;
    multicast_.startReports(lock, target_.handle, [this] {
        MulticastReport report = stream_->publisher->report();
        report.messages = sent_;
        return report;
    });
}

std::string_view MulticastSender::obstacleIn(const api::Envelope& envelope) const {
    if (envelope.mode.value_or(defaultMode_) == DeliveryMode::Persistent) {
        return persistent;
    }
    if (envelope.publish.retain) {
        return retained;
    }
    if (envelope.publish.level != jms::PublishOptions{}.level) {
        return "the publication has a level";
    }
    return envelope.deliveryTime > envelope.timestamp ? "the message has a delivery delay" : "";
}

void MulticastSender::refuse(std::string_view obstacle) const {
    fail(Reason::MulticastOnly, "{}: it has MCAST(ONLY), and {}", target_.attempt, obstacle);
}

bool MulticastSender::sendOrdinarily(const jms::Message& message, api::Envelope& envelope, std::string_view obstacle) {
    if (stream_->zone.isExclusive) {
        refuse(obstacle);
    }
    return ordinary_.trySend(message, envelope);
}

bool MulticastSender::hasRoom(const api::Envelope& envelope) {
    if (!stream_->publisher->hasRoom()) {
        return false;
    }
    if (stream_->zone.isExclusive && !envelope.outcomeLater) {
        return true;
    }
    const Lock lock = session_.lock();
    const Outbox& outbox = session_.outbox(lock);
    return (stream_->zone.isExclusive || outbox.hasCredit()) && (!envelope.outcomeLater || outbox.hasRoomForCall());
}

bool MulticastSender::trySend(const jms::Message& message, api::Envelope& envelope) {
    if (version_ != multicast_.version()) {
        followGrant();
    }
    if (!stream_) {
        return ordinary_.trySend(message, envelope);
    }
    session_.requireWorking();
    if (const std::string_view obstacle = obstacleIn(envelope); !obstacle.empty()) {
        return sendOrdinarily(message, envelope, obstacle);
    }
    if (!hasRoom(envelope)) {
        return false;
    }
    const EncodedMessage& encoded = ordinary_.encoder().encode(
        message, {session_.newMessageId(), envelope.timestamp, envelope.expiration, envelope.deliveryTime,
                  DeliveryMode::NonPersistent, envelope.priority.value_or(grant_.priority)});
    if (encoded.descriptor.persistence != wire::persistence::no) {
        return sendOrdinarily(message, envelope, persistent);
    }
    if (encoded.putOptions != 0) {
        const bool retains = wire::has(encoded.putOptions, wire::putOption::retain);
        return sendOrdinarily(message, envelope, retains ? retained : "MDMSGCTX sets the message's context");
    }
    publish(message, encoded);
    envelope.messageId = std::bit_cast<api::RawId>(encoded.descriptor.messageId);
    envelope.mode = DeliveryMode::NonPersistent;
    envelope.priority = encoded.descriptor.priority;
    if (!stream_->zone.isExclusive || envelope.outcomeLater) {
        followUp(encoded, envelope);
    }
    return true;
}

void MulticastSender::publish(const jms::Message& message, const EncodedMessage& encoded) {
    if (const std::size_t length = encoded.size(); std::cmp_greater(length, grant_.maxLength)) {
        fail(Reason::MsgTooBigForChannel, "{}: the message has {} bytes, and MAXMSGL allows {}", target_.attempt,
             length, grant_.maxLength);
    }
    wire::Descriptor descriptor = encoded.descriptor;
    descriptor.user = context_.user;
    descriptor.application = context_.application;
    descriptor.applicationType = grant_.applicationType;
    if (descriptor.replyToQueueManager.raw.front() == ' ') {
        descriptor.replyToQueueManager = context_.replyToQueueManager;
    }
    const api::MessageData& data = api::MessageAccess::data(message);
    const bool renumbers = stream_->zone.encoding != 0 && !data.numbers.empty();
    if (renumbers) {
        writeNumbers(renumbered_, data, {stream_->zone.encoding});
    }
    header_.clear();
    encoded.appendHeader(header_);
    try {
        stream_->publisher->publish(shaper_->shape(
            {descriptor, grant_.topic, origin_, header_, renumbers ? renumbered_ : encoded.body}, renumbers));
    } catch (const wire::WireError& error) {
        throw jms::MessageFormatException(
            fmt::format("{} in the CCSID of its COMMINFO object. {}", target_.attempt, error.what()),
            static_cast<int>(Reason::NotConverted));
    } catch (const net::NetworkError& error) {
        fail(Reason::MulticastSendError, "{}: {}", target_.attempt, error.what());
    }
    sent_.store(sent_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

/// Sends the queue manager a copy for its ordinary subscribers, unless the connection is down. Nothing waits for it.
void MulticastSender::followUp(const EncodedMessage& encoded, const api::Envelope& envelope) {
    Lock lock = session_.lock();
    const Conversation& conversation = session_.conversation(lock);
    if (!stream_->zone.isExclusive && conversation.isUsable() && target_.epoch == conversation.epoch()) {
        wire::PutOptions options = ordinary_.optionsFor(encoded, envelope.publish);
        options.options |= wire::extension::multicastCopyOption;
        session_.outbox(lock).stream(lock, target_, encoded, options);
    }
    if (envelope.outcomeLater) {
        session_.outbox(lock).postDone();
    }
}

void MulticastSender::forgetGrant() {
    const Lock lock = session_.lock();
    if (target_.epoch == session_.conversation(lock).epoch()) {
        multicast_.forget(lock, target_.handle);
    }
}

void MulticastSender::close() {
    forgetGrant();
    ordinary_.close();
}

} // namespace orchard::mq
