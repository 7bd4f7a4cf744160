#include "client/receiver.hpp"

#include "client/durable_inlet.hpp"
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

Receiver::Receiver(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options)
    : session_{session}, transport_{session.channel().transport()}, readsAhead_{wantsReadAhead(source, options)},
      decoder_{transport_.addresses(), source} {
    Lock lock = transport_.lock();
    const auto onEnd = [this] { session_.receiverEnded(*this); };
    std::unique_ptr<Inlet> inlet =
        options.durable ? std::make_unique<DurableInlet>(session.channel(), source, options, onEnd)
                        : std::make_unique<Inlet>(session.channel(), consumerTerms(transport_, source, options), onEnd);
    session_.requireUnused(inlet->terms().name, inlet->terms().attempt);
    inlet->open(lock);
    inlet_ = std::move(inlet);
    session_.add(*this);
}

Receiver::~Receiver() {
    const Lock lock = transport_.lock();
    session_.remove(*this);
    inlet_.reset();
    transport_.flush();
}

const jms::Message* Receiver::peek() {
    Lock lock = transport_.lock();
    std::deque<Inlet::Arrival>& arrived = inlet_->arrived();
    while (true) {
        if (nextGeneration_ != inlet_->generation()) { // The broker has taken it back.
            next_.reset();
        }
        if (next_ && hasExpired(*next_)) {
            // Left for the broker to expire, so that a clock which is ahead here destroys nothing.
            settle(arrived.front().delivery, Outcome::Unwanted);
            arrived.pop_front();
            next_.reset();
            transport_.flush();
        }
        if (next_ || arrived.empty()) {
            return next_ ? &*next_ : nullptr;
        }
        std::string bytes = std::move(arrived.front().bytes);
        nextGeneration_ = inlet_->generation();
        lock.unlock();
        try {
            next_ = decoder_.decode(bytes);
        } catch (...) { // Out of memory. Without its bytes it would be handed over empty, and acknowledged.
            lock.lock();
            if (nextGeneration_ == inlet_->generation()) {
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
    if (nextGeneration_ == inlet_->generation()) {
        delivery = inlet_->arrived().front().delivery;
        inlet_->arrived().pop_front();
    }
    session_.noteTaken(lock, *this, delivery,
                       api::MessageAccess::data(*next_).findProperty(vocabulary::groupId) != nullptr);
    if (flowing_ && inlet_->grant(true)) {
        transport_.flush();
    }
    return *std::exchange(next_, std::nullopt);
}

void Receiver::throwFault() {
    transport_.requireWorking();
    if (const std::exception_ptr fault = inlet_->takeFault()) {
        std::rethrow_exception(fault);
    }
}

void Receiver::request() {
    Lock lock = transport_.lock();
    throwFault();
    try {
        if (transport_.isUp() && !inlet_->isAttached()) {
            inlet_->openNow(lock);
        }
    } catch (const Interrupted&) {
        return;
    }
    flowing_ = readsAhead_;
    // The caller is about to wait, which sends it, unless another consumer keeps the session busy.
    if (inlet_->grant(readsAhead_) && session_.hasSeveralReceivers()) {
        transport_.flush();
    }
}

void Receiver::catchUp(Deadline deadline) {
    const auto fetch = [&] {
        Lock lock = transport_.lock();
        try {
            inlet_->fetch(lock, readsAhead_, deadline);
        } catch (const Interrupted&) {
            // There is nothing to be had until the connection returns.
        }
        throwFault();
        return !inlet_->arrived().empty();
    };
    while (fetch() && peek() == nullptr && Clock::now() < deadline) {
        // All that came has expired.
    }
}

void Receiver::beginWithdrawal() {
    flowing_ = false;
    inlet_->beginDrain();
}

void Receiver::awaitDrain(Lock& lock) {
    try {
        inlet_->awaitDrain(lock);
    } catch (const Interrupted&) {
        // Nothing more arrives on that socket.
    }
}

void Receiver::releaseUnseen() {
    next_.reset();
    inlet_->releaseArrived();
}

void Receiver::withdraw() {
    Lock lock = transport_.lock();
    beginWithdrawal();
    awaitDrain(lock);
}

void Receiver::giveBack() {
    withdraw();
    const Lock lock = transport_.lock();
    releaseUnseen();
    transport_.flush();
}

int Receiver::requestPublications() {
    refuse(inlet_->terms().attempt, "requestPublications");
}

void Receiver::close() {
    giveBack();
    Lock lock = transport_.lock();
    session_.keepSeen(lock, *this);
    inlet_->close(lock);
    session_.remove(*this);
}

} // namespace orchard::amqp
