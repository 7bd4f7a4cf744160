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
    return std::make_unique<Sender>(*this, transport_, destination);
}

std::unique_ptr<api::Receiver> Session::openReceiver(const jms::Destination& source,
                                                     const jms::SubscriptionOptions& options) {
    return std::make_unique<Receiver>(*this, transport_, source, options);
}

std::unique_ptr<api::Scan> Session::openScan(const jms::Queue& queue, const std::string& selector) {
    return std::make_unique<Scan>(channel_, queue, selector);
}

void Session::unsubscribe(const std::string& name) {
    Lock lock = transport_.lock();
    requireUnused(lock, name, "cannot unsubscribe");
    amqp::unsubscribe(lock, channel_, name);
}

void Session::requireUnused(const Lock& lock, const std::string& linkName, const std::string& attempt) const {
    if (!linkName.empty() &&
        std::ranges::any_of(receivers_, [&](Receiver* each) { return each->linkName(lock) == linkName; })) {
        fail(Reason::SubscriptionInUse, "{}: the subscription {} has a consumer in this session", attempt,
             api::quote(linkName));
    }
}

void Session::remove(const Lock&, const Receiver& receiver) {
    std::erase(receivers_, &receiver);
    receiverEnded(receiver);
}

void Session::receiverEnded(const Receiver& receiver) {
    std::erase_if(tagged_, [&](const auto& each) { return each.second.receiver == &receiver; });
    if (std::erase_if(seen_, [&](const Seen& seen) { return seen.receiver == &receiver; }) > 0) {
        noteLoss();
    }
}

std::shared_ptr<api::DeliveryTag> Session::noteTaken(Lock& lock, const Receiver& receiver, pn_delivery_t* delivery,
                                                     bool grouped) {
    if (mode_ != jms::SessionMode::IndividualAcknowledge) {
        addToWork(lock, receiver, delivery, grouped);
        return nullptr;
    }
    auto tag = std::make_shared<Tag>();
    tag->number = ++lastTag_;
    if (delivery != nullptr) {
        tagged_[tag->number] = {&receiver, delivery};
    }
    return tag;
}

void Session::addToWork(Lock& lock, const Receiver& receiver, pn_delivery_t* delivery, bool grouped) {
    if (delivery == nullptr) {
        return noteLoss();
    }
    seen_.push_back({&receiver, delivery});
    // If this client dies, Artemis reliably flags as redelivered only what is in a transaction. But it may roll that
    // back after it has given the rest of a message group to another consumer, so grouped messages join at the commit.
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
    if (std::ranges::find(seen_, &receiver, &Seen::receiver) != seen_.end()) {
        completes([&] { enlistSeen(lock); }); // If not, the next commit reports the loss.
    }
    // In the transaction, these would be committed with whichever message is acknowledged next.
    std::erase_if(tagged_, [&](const auto& each) {
        if (each.second.receiver == &receiver) {
            amqp::settle(each.second.delivery, Outcome::Failed);
        }
        return each.second.receiver == &receiver;
    });
}

void Session::acknowledgeTaken() {
    Lock lock = transport_.lock();
    for (const Seen& seen : seen_) {
        amqp::settle(seen.delivery, Outcome::Accepted);
    }
    seen_.clear();
    transport_.flush();
    if (mode_ == jms::SessionMode::AutoAcknowledge && transport_.unsent() > 0) {
        owed_ = {transport_.epoch(), transport_.sent() + transport_.unsent()};
    }
    completes([&] { transaction_->discharge(lock, true); }); // If not, the message comes again.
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
    const std::exception_ptr failedSend = outbox_->takeFailedSend();
    if (!workIsLost_ && !failedSend && !completes([&] { enlistSeen(lock); })) {
        workIsLost_ = true;
    }
    if (workIsLost_ || failedSend) {
        backOut(lock);
        const std::string what = isTransacted() ? "the transaction was rolled back" : "nothing was acknowledged";
        const char* why =
            failedSend ? ", because a send in it failed" : ", because the connection or a consumer's link was lost";
        std::rethrow_exception(failure(Reason::BackedOut, what + why, failedSend));
    }
    if (!completes([&] { transaction_->discharge(lock, true); })) {
        transport_.requireWorking();
        fail(Reason::CallInterrupted, "the connection was lost, and it is unknown whether the {} took effect",
             isTransacted() ? "commit" : "acknowledgement");
    }
}

void Session::reject(Lock& lock, std::uint64_t tagNumber) {
    const auto found = tagged_.find(tagNumber);
    if (found == tagged_.end()) {
        return;
    }
    Receiver& receiver = **std::ranges::find(receivers_, found->second.receiver);
    receiver.beginWithdrawal(lock);
    receiver.awaitDrain(lock);
    if (const auto held = tagged_.extract(tagNumber)) { // The link may have been lost meanwhile.
        amqp::settle(held.mapped().delivery, Outcome::Failed);
    }
    receiver.releaseUnseen(lock);
    transport_.flush();
    channel_.makeActivity(); // Whoever waits for it has to ask again.
}

Session::Confirmation Session::settle(api::DeliveryTag& tag, api::Settlement settlement) {
    const std::uint64_t number = static_cast<const Tag&>(tag).number;
    Lock lock = transport_.lock();
    transport_.requireWorking();
    if (settlement == api::Settlement::Rejected) {
        reject(lock, number);
        return {};
    }
    const bool hasBegun = tagged_.contains(number) && completes([&] { transaction_->begin(lock); });
    const auto held = tagged_.extract(number);
    if (!hasBegun || !held) {
        fail(Reason::BackedOut, "the message was not acknowledged, because its consumer has been closed, the session "
                                "has been recovered or the connection was lost; it comes again");
    }
    transaction_->addReceipt(held.mapped().delivery);
    if (!completes([&] { transaction_->discharge(lock, true); })) {
        fail(Reason::CallInterrupted,
             "the connection broke before the acknowledgement was answered, so the message may come again");
    }
    return {};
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
    std::ranges::for_each(receivers_, [&](Receiver* receiver) { receiver->beginWithdrawal(lock); });
    for (Receiver* receiver : receivers_) {
        receiver->awaitDrain(lock);
    }
    try {
        completes([&] { transaction_->discharge(lock, false); }); // A lost socket rolls back too.
    } catch (const jms::TransactionRolledBackException&) {
        // The broker has rolled back already.
    }
    for (const Seen& seen : std::exchange(seen_, {})) {
        amqp::settle(seen.delivery, Outcome::Failed);
    }
    for (const auto& [number, seen] : std::exchange(tagged_, {})) {
        amqp::settle(seen.delivery, Outcome::Failed);
    }
    std::ranges::for_each(receivers_, [&](Receiver* receiver) { receiver->releaseUnseen(lock); });
    transport_.flush();
    outbox_->takeFailedSend();
    workIsLost_ = false;
    channel_.makeActivity(); // Listeners have to ask again.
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

} // namespace orchard::amqp
