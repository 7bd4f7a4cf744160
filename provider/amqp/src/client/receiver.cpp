#include "client/receiver.hpp"

#include "client/durable_link.hpp"
#include "client/session.hpp"
#include "client/sources.hpp"
#include "mapping/vocabulary.hpp"

namespace orchard::amqp {
namespace {

/// AS_DEST means what it does on a queue manager whose model queues are unchanged.
bool wantsReadAhead(const jms::Destination& source, const jms::SubscriptionOptions& options) {
    const auto allowed =
        api::DestinationAccess::data(source).settings.choice<api::Allowed>(api::Property::ReadAheadAllowed);
    return allowed == api::Allowed::AsDestination ? source.is<jms::Topic>() && !options.durable
                                                  : allowed == api::Allowed::Yes;
}

bool hasExpired(const jms::Message& message) {
    const jms::Timestamp expiration = message.getJMSExpiration();
    return expiration != jms::Timestamp{} &&
           expiration <= std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

} // namespace

Receiver::Receiver(Session& session, Transport& transport, const jms::Destination& source,
                   const jms::SubscriptionOptions& options)
    : session_{session}, transport_{transport}, readsAhead_{wantsReadAhead(source, options)},
      decoder_{transport_.addresses(), source} {
    Lock lock = transport_.lock();
    const auto onEnd = [this] { session_.receiverEnded(*this); };
    Channel& channel = session.channel(lock);
    ReceiverLink& link = link_.set(
        lock, options.durable
                  ? std::make_unique<DurableLink>(channel, source, options, onEnd)
                  : std::make_unique<ReceiverLink>(channel, consumerTerms(transport_, source, options), onEnd));
    session_.requireUnused(lock, link.terms().name, link.terms().attempt);
    link.open(lock);
    session_.add(lock, *this);
}

Receiver::~Receiver() {
    session_.remove(transport_.lock(), *this);
}

const jms::Message* Receiver::peek() {
    Lock lock = transport_.lock();
    std::deque<ReceiverLink::Arrival>& arrived = link_(lock).arrived();
    while (true) {
        if (nextGeneration_ != link_(lock).generation()) { // The broker has taken it back.
            next_.reset();
        }
        if (next_ && hasExpired(*next_)) {
            // Left for the broker to expire, so that a clock which is ahead here destroys nothing.
            link_(lock).takeOldest(Outcome::Unwanted);
            next_.reset();
            transport_.flush();
        }
        if (next_ || arrived.empty()) {
            return next_ ? &*next_ : nullptr;
        }
        std::string bytes = std::move(arrived.front().bytes);
        nextGeneration_ = link_(lock).generation();
        lock.unlock();
        try {
            next_ = decoder_.decode(bytes);
        } catch (...) { // Out of memory. Without its bytes it would be handed over empty, and acknowledged.
            lock.lock();
            if (nextGeneration_ == link_(lock).generation()) {
                arrived.front().bytes = std::move(bytes);
            }
            throw;
        }
        lock.lock();
    }
}

jms::Message Receiver::take() {
    Lock lock = transport_.lock();
    if (next_->getJMSDeliveryMode() == jms::DeliveryMode::Persistent) {
        session_.awaitAcknowledgementsSent(lock);
    }
    pn_delivery_t* delivery = nullptr;
    if (nextGeneration_ == link_(lock).generation()) {
        delivery = link_(lock).arrived().front().delivery;
        link_(lock).arrived().pop_front();
    }
    api::MessageData& data = api::MessageAccess::edit(*next_);
    data.tag = session_.noteTaken(lock, *this, delivery, data.findProperty(vocabulary::groupId) != nullptr);
    if (flowing_ && link_(lock).grant(true)) {
        transport_.flush();
    }
    return *std::exchange(next_, std::nullopt);
}

void Receiver::request() {
    Lock lock = transport_.lock();
    transport_.requireWorking();
    link_(lock).throwFault();
    if (transport_.isUp() && !link_(lock).isAttached() && !completes([&] { link_(lock).openNow(lock); })) {
        return;
    }
    flowing_ = readsAhead_;
    // The caller is about to wait, which sends it, unless another consumer keeps the session busy.
    if (link_(lock).grant(readsAhead_) && session_.hasSeveralReceivers(lock)) {
        transport_.flush();
    }
}

void Receiver::catchUp(Deadline deadline) {
    const auto fetch = [&] {
        Lock lock = transport_.lock();
        // If the socket is lost, nothing comes until the reconnection.
        completes([&] { link_(lock).fetch(lock, readsAhead_, deadline); });
        transport_.requireWorking();
        link_(lock).throwFault();
        return !link_(lock).arrived().empty();
    };
    while (fetch() && peek() == nullptr && Clock::now() < deadline) {
        // All that came has expired.
    }
}

void Receiver::beginWithdrawal(const Lock& lock) {
    flowing_ = false;
    link_(lock).beginDrain();
}

void Receiver::releaseUnseen(const Lock& lock) {
    next_.reset();
    link_(lock).releaseArrived();
}

void Receiver::withdraw() {
    Lock lock = transport_.lock();
    beginWithdrawal(lock);
    awaitDrain(lock);
}

void Receiver::giveBack() {
    withdraw();
    const Lock lock = transport_.lock();
    releaseUnseen(lock);
    transport_.flush();
}

void Receiver::close() {
    giveBack();
    Lock lock = transport_.lock();
    session_.keepSeen(lock, *this);
    link_(lock).close(lock);
    session_.remove(lock, *this);
}

} // namespace orchard::amqp
