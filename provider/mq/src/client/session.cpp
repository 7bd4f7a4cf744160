#include "client/session.hpp"

#include "client/scan.hpp"
#include "groups/group_receiver.hpp"
#include "groups/group_sender.hpp"

#include <api/text.hpp>

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;
using wire::SegmentType;
namespace extension = wire::extension;

constexpr Transport::Linger acknowledgementLinger = 10ms;

} // namespace

Session::Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed)
    : transport_{transport}, mode_{mode}, groups_{conversation_, sendFailed},
      outbox_{conversation_, isTransacted(), std::move(sendFailed)} {
    Lock lock = transport_.lock();
    transport_.join(lock, conversation_);
    outbox_.adoptLedger();
}

std::unique_ptr<api::Sender> Session::openSender(const jms::Destination& destination) {
    if (destination.is<jms::Topic>()) {
        return std::make_unique<GroupSender>(*this, destination);
    }
    return std::make_unique<Sender>(*this, destination);
}

std::unique_ptr<api::Receiver> Session::openReceiver(const jms::Destination& source,
                                                     const jms::SubscriptionOptions& options) {
    if (GroupReceiver::serves(*this, source, options)) {
        return std::make_unique<GroupReceiver>(*this, source, options);
    }
    return std::make_unique<Receiver>(*this, source, options);
}

std::unique_ptr<api::Scan> Session::openScan(const jms::Queue& queue, const std::string& selector) {
    return mq::openScan(conversation_, queue, selector);
}

void Session::unsubscribe(const std::string& name) {
    using namespace wire::subscribeOption;
    const std::string attempt = "cannot unsubscribe " + api::quote(name);
    Lock lock = transport_.lock();
    bool mayBeGone = false;
    conversation_.retrying(lock, [&] {
        wire::SubscribeCall call;
        call.descriptor.options = resume | durable | managed;
        call.descriptor.topicObject = factoryAnchor(factory());
        call.name = subscriptionName(transport_, name, true);
        Subscribed handles;
        try {
            handles = subscribe(lock, conversation_, call, 0, attempt);
        } catch (const jms::InvalidDestinationException&) {
            if (mayBeGone) {
                return;
            }
            throw;
        }
        mayBeGone = true;
        if (handles.queue > 0) {
            conversation_.post(SegmentType::Close, handles.queue, [](wire::Writer& writer) { writer.int32(0); });
        }
        const auto removing = [](wire::Writer& writer) { writer.int32(wire::closeOption::removeSubscription); };
        const Result result =
            conversation_.call(lock, SegmentType::Close, handles.subscription, removing, Conversation::noBody);
        if (result.failed()) {
            closeHandles(lock, conversation_, {handles.subscription});
            result.require(attempt);
        }
    });
}

void Session::remove(Lock& lock, const Receiver& receiver) {
    transport_.awaitSettled(lock);
    byHandle_.erase(receiver.handle());
    std::erase(receivers_, &receiver);
    std::erase(progressed_, &receiver);
    for (InHand& message : inHand_) {
        if (message.receiver == &receiver) {
            message.receiver = nullptr;
        }
    }
}

Receiver* Session::find(std::int32_t handle) {
    if (const auto known = byHandle_.find(handle); known != byHandle_.end()) {
        return known->second;
    }
    const auto found = std::ranges::find(receivers_, handle, &Receiver::handle);
    return found != receivers_.end() && handle != 0 ? byHandle_[handle] = *found : nullptr;
}

void Session::delivered(const wire::Delivery& delivery) {
    if (Receiver* receiver = find(delivery.prefix.handle)) {
        receiver->add(delivery);
    }
}

void Session::noticed(extension::Verb verb, std::int32_t handle, wire::Reader& reader) {
    if (groups_.noticed(verb, handle, reader)) {
        return;
    }
    if (verb != extension::Verb::ConsumerFault && verb != extension::Verb::Reclaim) {
        outbox_.noticed(verb, reader);
    } else if (Receiver* receiver = find(handle)) {
        verb == extension::Verb::Reclaim ? receiver->yield()
                                         : receiver->setFault(extension::read<extension::ConsumerFault>(reader));
    }
}

void Session::noteTaken(Receiver& receiver, bool current, const extension::Receipt& receipt) {
    if (isAutomatic()) {
        inHand_.push_back({&receiver, current, receipt});
        return;
    }
    hasWork_ = true;
    workIsLost_ = workIsLost_ || !current;
    if (current && receiver.hasUsedHalfItsWindow()) {
        receiver.reportSeen();
        conversation_.link().flush();
    }
}

void Session::acknowledgeSeen(Receiver& receiver) {
    receiver.acknowledgeSeen();
    owesAcknowledgement_ = true;
    if (receiver.hasUsedHalfItsWindow()) {
        receiver.reportAcknowledged();
        conversation_.link().flush();
    }
    transport_.sendSoon(acknowledgementLinger);
}

void Session::acknowledgeTaken() {
    groups_.acknowledge();
    const Lock lock = transport_.lock();
    for (const InHand& message : inHand_) {
        if (message.receiver != nullptr) {
            message.receiver->keepReceipt(message.receipt, message.current);
            if (message.current) {
                acknowledgeSeen(*message.receiver);
            }
        } else if (message.current) { // Its consumer's close has moved it into the unit of work.
            conversation_.tell(0, extension::Progress{.acknowledge = true});
            conversation_.link().flush();
        }
    }
    inHand_.clear();
}

void Session::sendDeferred() {
    if (owesAcknowledgement_) {
        std::erase_if(progressed_, [](Receiver* receiver) {
            receiver->reportAcknowledged();
            receiver->isListed = receiver->hasUnreported();
            return !receiver->isListed;
        });
    }
}

void Session::noteProgress(Receiver& receiver) {
    if (!std::exchange(receiver.isListed, true)) {
        progressed_.push_back(&receiver);
    }
}

void Session::reportProgress() {
    // An acknowledgement commits all that is reported as seen, so it must go first.
    sendDeferred();
    for (Receiver* receiver : progressed_) {
        receiver->reportSeen();
        receiver->isListed = false;
    }
    progressed_.clear();
}

void Session::sendAcknowledgements(Lock& lock) {
    if (mode_ != jms::SessionMode::AutoAcknowledge || !owesAcknowledgement_) {
        return;
    }
    sendDeferred();
    owesAcknowledgement_ = false;
    Link& link = conversation_.link();
    const std::uint64_t wanted = link.bytesSent() + link.unsent();
    link.flush();
    if (link.unsent() > 0) {
        const std::uint64_t epoch = conversation_.epoch();
        conversation_.awaitBroker(lock, [&] { return epoch != conversation_.epoch() || link.bytesSent() >= wanted; });
    }
}

void Session::commit() {
    Lock lock = transport_.lock();
    transport_.requireWorking();
    if (workIsLost_) {
        backOut(lock);
        fail(Reason::BackedOut, isTransacted() ? "the transaction was rolled back, because the connection was lost"
                                               : "nothing was acknowledged, because the connection was lost; the "
                                                 "messages come again");
    }
    groups_.acknowledge();
    if (!std::exchange(hasWork_, false)) {
        return;
    }
    reportProgress();
    try {
        outbox_.commit(lock);
    } catch (const jms::TransactionRolledBackException&) {
        backOut(lock); // Brings both ends to one view of what is lent and asked for.
        throw;
    }
}

void Session::rollback() {
    Lock lock = transport_.lock();
    backOut(lock);
    transport_.requireWorking();
}

void Session::backOut(Lock& lock) {
    try {
        if (conversation_.isUsable()) {
            reportProgress();
            conversation_.await(lock, conversation_.post(SegmentType::Backout, 0, Conversation::noBody));
        }
    } catch (const Interrupted&) {
        // The loss of the link has done the same.
    }
    groups_.recover();
    std::ranges::for_each(receivers_, &Receiver::forgetUnseen);
    inHand_.clear();
    hasWork_ = workIsLost_ = false;
    conversation_.makeActivity(); // Listeners have to ask again.
}

void Session::linkLost() {
    byHandle_.clear();
    workIsLost_ = hasWork_;
    owesAcknowledgement_ = false;
    for (InHand& message : inHand_) {
        message.current = false;
    }
    std::ranges::for_each(receivers_, &Receiver::linkLost);
    groups_.linkLost();
    outbox_.linkLost();
}

void Session::restore(Lock& lock) {
    for (Receiver* receiver : receivers_) {
        receiver->restore(lock);
    }
}

std::optional<std::exception_ptr> Session::takeOutcome() {
    const Lock lock = transport_.lock();
    return outbox_.takeOutcome();
}

void Session::settleSends() {
    Lock lock = transport_.lock();
    outbox_.settle(lock);
}

void Session::close() {
    groups_.close();
    Lock lock = transport_.lock();
    if (std::exchange(closed_, true)) {
        return;
    }
    transport_.awaitSettled(lock);
    reportProgress();
    transport_.leave(lock, conversation_);
    outbox_.abandon();
}

void Session::awaitActivity(std::uint64_t mark, Deadline deadline) {
    Lock lock = transport_.lock();
    sendDeferred();
    conversation_.awaitActivity(lock, mark, deadline);
}

void Session::wake() {
    const Lock lock = transport_.lock();
    conversation_.makeActivity();
}

void Session::beginHurry() {
    const Lock lock = transport_.lock();
    conversation_.beginHurry();
}

void Session::endHurry() {
    const Lock lock = transport_.lock();
    conversation_.endHurry();
}

} // namespace orchard::mq
