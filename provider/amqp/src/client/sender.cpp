#include "client/sender.hpp"

#include "client/session.hpp"
#include "client/sources.hpp"
#include "mapping/encoder.hpp"

namespace orchard::amqp {

using api::DestinationAccess;
using api::Property;

Sender::Sender(Session& session, Transport& transport, const jms::Destination& destination)
    : session_{session}, transport_{transport}, destination_{destination},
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
    const Link::Terms terms{.role = Link::Role::Producer, .attempt = attempt_, .describe = describe};
    link_.set(lock, std::make_unique<SenderLink>(session.channel(lock), terms, session.outbox(lock))).open(lock);
}

void Sender::checkOptions(const Lock&, const api::Envelope& envelope) const {
    if (const jms::PublishOptions& publish = envelope.publish; publish != jms::PublishOptions{}) {
        const char* option = publish.retain ? "retain" : publish.queueManagerScope ? "queueManagerScope" : "level";
        refuse(attempt_, fmt::format("the publish option {}", option));
    }
    if (envelope.deliveryTime > envelope.timestamp && !transport_.broker().delaysDelivery) {
        refuse(attempt_, "a delivery delay");
    }
}

bool Sender::isReady(Lock& lock) {
    transport_.requireWorking();
    const auto prepare = [&] {
        if (!link_(lock).isAttached()) {
            link_(lock).openNow(lock);
        }
        if (session_.isTransacted()) {
            session_.transaction(lock).begin(lock);
        }
    };
    return transport_.isUp() && completes(prepare) && link_(lock).hasCredit() && session_.outbox(lock).hasRoom();
}

bool Sender::trySend(const jms::Message& message, api::Envelope& envelope) {
    Lock lock = transport_.lock();
    checkOptions(lock, envelope);
    if (!isReady(lock)) {
        return false;
    }
    const bool repeatable = session_.outbox(lock).repeatsSends();
    const std::uint64_t epoch = transport_.epoch();
    lock.unlock();

    if (destination_.is<jms::TemporaryQueue>()) {
        address_ = transport_.addresses().target(destination_);
    }
    envelope.messageId = session_.newMessageId();
    std::string bytes = encode(message, {envelope, address_, kindOf(destination_), repeatable}, transport_.addresses());
    if (bytes.size() > longestMessage) {
        fail(Reason::MsgTooBigForChannel, "{}: the message has {} bytes, and the most is {}", attempt_, bytes.size(),
             longestMessage);
    }

    lock.lock();
    if (!isReady(lock) || epoch != transport_.epoch()) {
        return false;
    }
    // A persistent send that has returned is on disk, unless a commit is still to come.
    const bool streams = !envelope.outcomeLater && mayStream_ &&
                         (session_.isTransacted() || envelope.mode == jms::DeliveryMode::NonPersistent);
    Outbox& outbox = session_.outbox(lock);
    outbox.send(lock, link_(lock), std::move(bytes), repeatable,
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
    session_.outbox(lock).awaitAnswers(lock);
    link_(lock).close(lock);
}

} // namespace orchard::amqp
