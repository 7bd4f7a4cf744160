#include "client/session.hpp"

#include "client/receiver.hpp"
#include "client/scan.hpp"
#include "client/sender.hpp"
#include "client/sources.hpp"

#include <api/text.hpp>

#include <algorithm>

namespace orchard::amqp {

Session::Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed)
    : transport_{transport}, mode_{mode}, channel_{transport} {
    const Lock lock = transport_.lock();
    transport_.requireWorking();
    transaction_.emplace(channel_, [this] { noteLoss(); });
    outbox_.emplace(channel_, isTransacted() ? &*transaction_ : nullptr, std::move(sendFailed));
    channel_.observe([this] { outbox_->stateChanged(); });
}

Session::~Session() {
    Lock lock = transport_.lock();
    channel_.end(lock);
    outbox_.reset();
    transaction_.reset();
}

std::unique_ptr<api::Sender> Session::openSender(const jms::Destination& destination) {
    return std::make_unique<Sender>(*this, destination);
}

std::unique_ptr<api::Receiver> Session::openReceiver(const jms::Destination& source,
                                                     const jms::SubscriptionOptions& options) {
    return std::make_unique<Receiver>(*this, source, options);
}

std::unique_ptr<api::Scan> Session::openScan(const jms::Queue& queue, const std::string& selector) {
    return amqp::openScan(channel_, queue, selector);
}

void Session::unsubscribe(const std::string& name) {
    Lock lock = transport_.lock();
    requireUnused(name, "cannot unsubscribe");
    amqp::unsubscribe(lock, channel_, name);
}

void Session::requireUnused(const std::string& linkName, const std::string& attempt) const {
    if (!linkName.empty() && std::ranges::find(receivers_, linkName, &Receiver::linkName) != receivers_.end()) {
        fail(Reason::SubscriptionInUse,
             attempt + ": the subscription " + api::quote(linkName) + " has a consumer in this session");
    }
}

void Session::remove(const Receiver& receiver) {
    std::erase(receivers_, &receiver);
    receiverEnded(receiver);
}

void Session::receiverEnded(const Receiver& receiver) {
    if (std::erase_if(seen_, [&](const Seen& seen) { return seen.receiver == &receiver; }) > 0) {
        noteLoss();
    }
}

void Session::noteTaken(Lock& lock, const Receiver& receiver, pn_delivery_t* delivery, bool grouped) {
    if (delivery == nullptr) {
        return noteLoss();
    }
    seen_.push_back({&receiver, delivery});
    // If this client dies, Artemis is sure to flag only what is in a transaction. But it may take that back after
    // it has given the rest of a group to another consumer, so a group's messages stay out for as long as they can.
    if (isAutomatic() || grouped) {
        return;
    }
    try {
        transaction_->begin(lock);
    } catch (const Interrupted&) {
        return;
    } catch (const jms::JMSException&) {
        return; // The commit tries again, and tells why it cannot.
    }
    if (!seen_.empty() && seen_.back().delivery == delivery) {
        seen_.pop_back();
        transaction_->addReceipt(delivery);
        transport_.flush();
    }
}

void Session::enlistSeen(Lock& lock) {
    if (!seen_.empty()) {
        transaction_->begin(lock);
    }
    for (const Seen& seen : std::exchange(seen_, {})) {
        transaction_->addReceipt(seen.delivery);
    }
}

void Session::keepSeen(Lock& lock, const Receiver& receiver) {
    try {
        if (std::ranges::find(seen_, &receiver, &Seen::receiver) != seen_.end()) {
            enlistSeen(lock);
        }
    } catch (const Interrupted&) {
        // The next commit tells of the loss.
    }
}

void Session::acknowledgeTaken() {
    Lock lock = transport_.lock();
    for (const Seen& seen : seen_) {
        settle(seen.delivery, Outcome::Accepted);
    }
    seen_.clear();
    transport_.flush();
    if (mode_ == jms::SessionMode::AutoAcknowledge && transport_.unsent() > 0) {
        owed_ = {transport_.epoch(), transport_.sent() + transport_.unsent()};
    }
    try {
        transaction_->discharge(lock, true);
    } catch (const Interrupted&) {
        // The message comes again, as after any acknowledgement that is lost.
    }
}

void Session::awaitAcknowledgementsSent(Lock& lock) {
    if (const std::optional<Place> owed = std::exchange(owed_, std::nullopt)) {
        channel_.wait(lock, [&] { return transport_.epoch() != owed->epoch || transport_.sent() >= owed->bytes; });
    }
}

void Session::commit() {
    Lock lock = transport_.lock();
    if (isTransacted()) {
        outbox_->awaitAnswers(lock);
    }
    transport_.requireWorking();
    std::exception_ptr spoiler = outbox_->takeSpoiler();
    try {
        if (!workIsLost_ && !spoiler) {
            enlistSeen(lock);
        }
    } catch (const Interrupted&) {
        workIsLost_ = true;
    }
    if (workIsLost_ || spoiler) {
        backOut(lock);
        const std::string what = isTransacted() ? "the transaction was rolled back" : "nothing was acknowledged";
        std::rethrow_exception(failure(Reason::BackedOut,
                                       what + (spoiler ? ", because a send in it failed"
                                                       : ", because the connection or a consumer's link was lost"),
                                       spoiler));
    }
    try {
        transaction_->discharge(lock, true);
    } catch (const Interrupted&) {
        transport_.requireWorking();
        fail(Reason::CallInterrupted, std::string{"the connection was lost, and it is unknown whether the "} +
                                          (isTransacted() ? "commit" : "acknowledgement") + " took effect");
    }
}

void Session::rollback() {
    Lock lock = transport_.lock();
    backOut(lock);
    transport_.requireWorking();
}

void Session::backOut(Lock& lock) {
    if (isTransacted()) {
        outbox_->awaitAnswers(lock);
    }
    // No credit may be left when messages go back, or one would come again ahead of an older one.
    std::ranges::for_each(receivers_, &Receiver::beginWithdrawal);
    for (Receiver* receiver : receivers_) {
        receiver->awaitDrain(lock);
    }
    try {
        transaction_->discharge(lock, false);
    } catch (const Interrupted&) {
        // The loss of the socket has done the same.
    } catch (const jms::TransactionRolledBackException&) {
        // So has the broker.
    }
    for (const Seen& seen : std::exchange(seen_, {})) {
        settle(seen.delivery, Outcome::Failed);
    }
    std::ranges::for_each(receivers_, &Receiver::releaseUnseen);
    transport_.flush();
    outbox_->takeSpoiler();
    workIsLost_ = false;
    channel_.makeActivity(); // Listeners have to ask again.
}

std::optional<std::exception_ptr> Session::takeOutcome() {
    const Lock lock = transport_.lock();
    return outbox_->takeOutcome();
}

void Session::settleSends() {
    Lock lock = transport_.lock();
    outbox_->awaitAnswers(lock);
    if (const std::exception_ptr loss = outbox_->takeLoss()) {
        std::rethrow_exception(loss);
    }
}

void Session::close() {
    Lock lock = transport_.lock();
    backOut(lock);
    channel_.end(lock);
}

void Session::awaitActivity(std::uint64_t mark, Deadline deadline) {
    Lock lock = transport_.lock();
    channel_.awaitActivity(lock, mark, deadline);
}

void Session::wake() {
    const Lock lock = transport_.lock();
    channel_.makeActivity();
}

void Session::beginHurry() {
    const Lock lock = transport_.lock();
    channel_.beginHurry();
}

void Session::endHurry() {
    const Lock lock = transport_.lock();
    channel_.endHurry();
}

} // namespace orchard::amqp
