#include "client/sender.hpp"

#include "client/session.hpp"
#include "client/sources.hpp"
#include "mapping/encoder.hpp"

namespace orchard::amqp {

using api::DestinationAccess;
using api::Property;

Sender::Sender(Session& session, const jms::Destination& destination)
    : session_{session}, transport_{session.channel().transport()}, destination_{destination},
      attempt_{"cannot send to " + destination.toString()},
      mayStream_{DestinationAccess::data(destination).settings.choice<api::Allowed>(Property::PutAsyncAllowed) ==
                 api::Allowed::Yes},
      checkCount_{transport_.factory().number(Property::SendCheckCount)},
      address_{transport_.addresses().target(destination)} {
    requireMappable(DestinationAccess::data(destination).settings, attempt_);
    const auto describe = [this](pn_terminus_t* target) {
        describeNode(target, transport_.addresses().target(destination_), {capabilityOf(kindOf(destination_))});
    };
    Lock lock = transport_.lock();
    auto outlet = std::make_unique<Outlet>(
        session.channel(), Link::Terms{.role = Link::Role::Producer, .attempt = attempt_, .describe = describe},
        session.outbox());
    outlet->open(lock);
    outlet_ = std::move(outlet);
}

Sender::~Sender() {
    const Lock lock = transport_.lock();
    outlet_.reset();
}

void Sender::checkOptions(const api::Envelope& envelope) const {
    if (const jms::PublishOptions& publish = envelope.publish; publish != jms::PublishOptions{}) {
        refuse(attempt_, std::string{"the publish option "} + (publish.retain              ? "retain"
                                                               : publish.queueManagerScope ? "queueManagerScope"
                                                                                           : "level"));
    }
    if (envelope.deliveryTime > envelope.timestamp && !transport_.broker().delaysDelivery) {
        refuse(attempt_, "a delivery delay");
    }
}

bool Sender::isReady(Lock& lock) {
    transport_.requireWorking();
    if (!transport_.isUp()) {
        return false;
    }
    try {
        if (!outlet_->isAttached()) {
            outlet_->openNow(lock);
        }
        if (session_.isTransacted()) {
            session_.transaction().begin(lock);
        }
    } catch (const Interrupted&) {
        return false;
    }
    return outlet_->hasCredit() && session_.outbox().hasRoom();
}

bool Sender::trySend(const jms::Message& message, api::Envelope& envelope) {
    Outbox& outbox = session_.outbox();
    Lock lock = transport_.lock();
    checkOptions(envelope);
    if (!isReady(lock)) {
        return false;
    }
    const bool repeatable = outbox.repeatsSends();
    const std::uint64_t epoch = transport_.epoch();
    lock.unlock();

    if (destination_.is<jms::TemporaryQueue>()) {
        address_ = transport_.addresses().target(destination_);
    }
    envelope.messageId = session_.newMessageId();
    std::string bytes = encode(message, {envelope, address_, kindOf(destination_), repeatable}, transport_.addresses());
    if (bytes.size() > longestMessage) {
        fail(Reason::MsgTooBigForChannel, attempt_ + ": the message has " + std::to_string(bytes.size()) +
                                              " bytes, and the most is " + std::to_string(longestMessage));
    }

    lock.lock();
    if (!isReady(lock) || epoch != transport_.epoch()) {
        return false;
    }
    // A persistent send that has returned is on disk, unless a commit is still to come.
    const bool streams = !envelope.outcomeLater && mayStream_ &&
                         (session_.isTransacted() || envelope.mode == jms::DeliveryMode::NonPersistent);
    outbox.send(lock, *outlet_, std::move(bytes), repeatable,
                envelope.outcomeLater ? Outbox::Report::Outcome
                : streams             ? Outbox::Report::FailureOnly
                                      : Outbox::Report::Caller);
    if (streams && checkCount_ > 0 && ++streamed_ % checkCount_ == 0) {
        outbox.awaitAnswers(lock);
    }
    return true;
}

void Sender::close() {
    Lock lock = transport_.lock();
    session_.outbox().awaitAnswers(lock);
    outlet_->close(lock);
}

} // namespace orchard::amqp
