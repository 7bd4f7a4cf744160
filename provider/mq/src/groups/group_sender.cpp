#include "groups/group_sender.hpp"

#include "client/session.hpp"
#include "mapping/bodies.hpp"

#include <multicast/publisher.hpp>

namespace orchard::mq {
namespace {

using jms::DeliveryMode;

constexpr std::string_view persistent = "the message is persistent; send it with DeliveryMode::NonPersistent";
constexpr std::string_view retained = "the publication is to be retained";

std::string_view barFor(const Session& session, const jms::Destination& topic) {
    if (session.isTransacted()) {
        return "the session is transacted";
    }
    return multicastUse(session.factory(), topic) == api::MulticastUse::Disabled ? "MULTICAST is DISABLED" : "";
}

} // namespace

GroupSender::GroupSender(Session& session, const jms::Destination& topic)
    : session_{session}, groups_{session.groups()}, topic_{topic}, ordinary_{session, topic},
      bar_{barFor(session, topic)} {
    try {
        followGrant();
    } catch (const jms::JMSException&) {
        close();
        throw;
    }
}

GroupSender::~GroupSender() {
    forgetGrant();
}

void GroupSender::followGrant() {
    Conversation& conversation = session_.conversation();
    Lock lock = conversation.transport().lock();
    if (!ordinary_.isReady(lock)) {
        return; // Until the queue manager is back, its last word holds.
    }
    const std::uint64_t version = groups_.version();
    const Groups::Granted* granted = groups_.find(ordinary_.target_->handle);
    if (!bar_.empty()) {
        if (granted != nullptr && granted->grant.zones.front().isExclusive) {
            refuse(bar_);
        }
    } else if (granted == nullptr ? stream_ != nullptr : granted->grant.number != grant_.number) {
        try {
            adopt(granted);
        } catch (const net::NetworkError& error) {
            fail(Reason::MulticastInterfaceError, ordinary_.target_->attempt + ": " + error.what() + interfaceAdvice);
        }
    }
    version_ = version;
}

void GroupSender::adopt(const Groups::Granted* granted) {
    auto former = std::exchange(stream_, granted != nullptr ? groups_.streamFor(*granted, topic_) : nullptr);
    if (former) {
        groups_.leave(std::move(former));
    }
    if (granted == nullptr) {
        return;
    }
    const Transport& transport = session_.conversation().transport();
    grant_ = granted->grant;
    shaper_.emplace(stream_->zone);
    context_.user = grant_.user;
    context_.application = grant_.application;
    context_.replyToQueueManager = transport.peer().queueManager;
    defaultMode_ = ordinary_.target_->defaults.persistence == wire::persistence::yes ? DeliveryMode::Persistent
                                                                                     : DeliveryMode::NonPersistent;
    origin_ = transport.identity().connectionKey;
    groups_.startReports(ordinary_.target_->handle, [this] {
        MulticastReport report = stream_->publisher->report();
        report.messages = sent_;
        return report;
    });
}

std::string_view GroupSender::obstacleIn(const api::Envelope& envelope) const {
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

void GroupSender::refuse(std::string_view obstacle) const {
    fail(Reason::MulticastOnly, ordinary_.target_->attempt + ": it has MCAST(ONLY), and " + std::string(obstacle));
}

bool GroupSender::sendOrdinarily(const jms::Message& message, api::Envelope& envelope, std::string_view obstacle) {
    if (stream_->zone.isExclusive) {
        refuse(obstacle);
    }
    return ordinary_.trySend(message, envelope);
}

bool GroupSender::hasRoom(const api::Envelope& envelope) {
    if (!stream_->publisher->hasRoom()) {
        return false;
    }
    if (stream_->zone.isExclusive && !envelope.outcomeLater) {
        return true;
    }
    const Lock lock = session_.conversation().transport().lock();
    const Outbox& outbox = session_.outbox();
    return (stream_->zone.isExclusive || outbox.hasCredit()) && (!envelope.outcomeLater || outbox.hasRoomForCall());
}

bool GroupSender::trySend(const jms::Message& message, api::Envelope& envelope) {
    if (version_ != groups_.version()) {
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
    const EncodedMessage& encoded = ordinary_.encoder_.encode(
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

void GroupSender::publish(const jms::Message& message, const EncodedMessage& encoded) {
    const std::string& attempt = ordinary_.target_->attempt;
    if (const std::size_t length = encoded.header.size() + encoded.body.size();
        std::cmp_greater(length, grant_.maxLength)) {
        fail(Reason::MsgTooBigForChannel, attempt + ": the message has " + std::to_string(length) +
                                              " bytes, and MAXMSGL allows " + std::to_string(grant_.maxLength));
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
    try {
        stream_->publisher->publish(shaper_->shape(
            {descriptor, grant_.topic, origin_, encoded.header, renumbers ? renumbered_ : encoded.body}, renumbers));
    } catch (const wire::WireError& error) {
        throw jms::MessageFormatException(attempt + " in the CCSID of its COMMINFO object. " + error.what(),
                                          static_cast<int>(Reason::NotConverted));
    } catch (const net::NetworkError& error) {
        fail(Reason::MulticastSendError, attempt + ": " + error.what());
    }
    sent_.store(sent_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

/// The queue manager's copy waits for no answer, and is left out while there is no queue manager.
void GroupSender::followUp(const EncodedMessage& encoded, const api::Envelope& envelope) {
    Conversation& conversation = session_.conversation();
    Lock lock = conversation.transport().lock();
    if (!stream_->zone.isExclusive && conversation.isUsable() && ordinary_.target_->epoch == conversation.epoch()) {
        wire::PutOptions options = ordinary_.optionsFor(encoded, envelope.publish);
        options.options |= wire::extension::multicastCopyOption;
        session_.outbox().stream(lock, *ordinary_.target_, encoded, options);
    }
    if (envelope.outcomeLater) {
        session_.outbox().postDone();
    }
}

void GroupSender::forgetGrant() {
    Conversation& conversation = session_.conversation();
    const Lock lock = conversation.transport().lock();
    if (ordinary_.target_->epoch == conversation.epoch()) {
        groups_.forget(ordinary_.target_->handle);
    }
}

void GroupSender::close() {
    forgetGrant();
    ordinary_.close();
}

} // namespace orchard::mq
