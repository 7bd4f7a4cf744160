#include "orchard/session.hpp"

#include "orchard/receiver.hpp"
#include "orchard/scan.hpp"
#include "orchard/sender.hpp"

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;
using wire::SegmentType;
namespace extension = wire::extension;

constexpr Transport::Linger acknowledgementLinger = 10ms;

struct Tag final : api::DeliveryTag {
    /// The session's, when the message was taken. 0 if it had gone back by then.
    std::uint64_t round = 0;
    std::int32_t handle = 0;
    extension::Settle delivery;
};

} // namespace

Session::Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed, Observer& observer)
    : transport_{transport}, mode_{mode}, observer_{observer},
      outbox_{conversation_, isTransacted(), std::move(sendFailed)} {
    Lock lock = transport_.lock();
    transport_.join(lock, conversation_);
    outbox_.adoptLedger();
}

std::unique_ptr<api::Sender> Session::openSender(const jms::Destination& destination) {
    return std::make_unique<Sender>(*this, destination);
}

std::unique_ptr<api::Receiver> Session::openReceiver(const jms::Destination& source,
                                                     const jms::SubscriptionOptions& options) {
    return std::make_unique<Receiver>(*this, source, options);
}

std::unique_ptr<api::Scan> Session::openScan(const jms::Queue& queue, const std::string& selector) {
    return std::make_unique<Scan>(*this, queue, selector);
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

void Session::remove(Lock& lock, const Consumer& consumer) {
    transport_.awaitRestored(lock);
    byHandle_.erase(consumer.handle());
    std::erase(consumers_, &consumer);
    std::erase(progressed_, &consumer);
    for (Unacknowledged& message : unacknowledged_) {
        if (message.consumer == &consumer) {
            message.consumer = nullptr;
        }
    }
}

Consumer* Session::find(std::int32_t handle) {
    if (const auto known = byHandle_.find(handle); known != byHandle_.end()) {
        return known->second;
    }
    const auto found = std::ranges::find(consumers_, handle, &Consumer::handle);
    return found != consumers_.end() && handle != 0 ? byHandle_[handle] = *found : nullptr;
}

void Session::delivered(const wire::Delivery& delivery) {
    if (Consumer* consumer = find(delivery.prefix.handle)) {
        consumer->add(delivery);
    }
}

void Session::noticed(extension::Verb verb, std::int32_t handle, wire::Reader& reader) {
    if (verb == extension::Verb::PutCredit || verb == extension::Verb::PutFailure) {
        outbox_.noticed(verb, reader);
    } else if (verb == extension::Verb::DeliveryFrame) {
        if (Consumer* consumer = find(handle)) {
            const auto first = extension::read<extension::DeliveryFrame>(reader);
            consumer->add(first, wire::readFrame(reader));
        }
    } else if (verb != extension::Verb::ConsumerFault && verb != extension::Verb::Reclaim) {
        observer_.noticed(conversation_, verb, handle, reader);
    } else if (Consumer* consumer = find(handle)) {
        verb == extension::Verb::Reclaim ? consumer->yield()
                                         : consumer->setFault(extension::read<extension::ConsumerFault>(reader));
    }
}

void Session::noteTaken(const Lock&, Consumer& consumer, bool current, const extension::Receipt& receipt) {
    if (isAutomatic()) {
        unacknowledged_.push_back({&consumer, current, receipt});
        return;
    }
    hasWork_ = true;
    workIsLost_ = workIsLost_ || !current;
    if (current && consumer.hasUsedHalfItsWindow()) {
        consumer.reportSeen();
        conversation_.link().flush();
    }
}

void Session::acknowledgeSeen(const Lock& lock, Consumer& consumer) {
    consumer.acknowledgeSeen(lock);
    owesAcknowledgement_ = true;
    if (consumer.hasUsedHalfItsWindow()) {
        consumer.reportAcknowledged();
        conversation_.link().flush();
    }
    transport_.sendSoon(acknowledgementLinger);
}

void Session::acknowledgeTaken() {
    const Lock lock = transport_.lock();
    for (const Unacknowledged& message : unacknowledged_) {
        if (message.consumer != nullptr) {
            message.consumer->keepReceipt(message.receipt, message.current);
            if (message.current) {
                acknowledgeSeen(lock, *message.consumer);
            }
        } else if (message.current) { // Its consumer's close has moved it into the unit of work.
            conversation_.tell(0, extension::Progress{.acknowledge = true});
            conversation_.link().flush();
        }
    }
    unacknowledged_.clear();
}

void Session::sendDeferred() {
    if (owesAcknowledgement_) {
        std::erase_if(progressed_, [](Consumer* consumer) {
            consumer->reportAcknowledged();
            consumer->isListed = consumer->hasUnreported();
            return !consumer->isListed;
        });
    }
}

void Session::noteProgress(const Lock&, Consumer& consumer) {
    if (!std::exchange(consumer.isListed, true)) {
        progressed_.push_back(&consumer);
    }
}

void Session::reportProgress(const Lock&) {
    // An acknowledgement commits all that is reported as seen, so it must go first.
    sendDeferred();
    for (Consumer* consumer : progressed_) {
        consumer->reportSeen();
        consumer->isListed = false;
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
    link.output(); // Ends an open frame, which may shrink by being compressed.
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
    if (!std::exchange(hasWork_, false)) {
        return;
    }
    reportProgress(lock);
    try {
        outbox_.commit(lock);
    } catch (const jms::TransactionRolledBackException&) {
        backOut(lock); // Both ends must drop the same deliveries and requests.
        throw;
    }
}

std::shared_ptr<api::DeliveryTag> Session::tagFor(const Lock&, bool current, std::int32_t handle,
                                                  extension::Settle delivery) const {
    auto tag = std::make_shared<Tag>();
    tag->round = current ? round_ : 0;
    tag->handle = handle;
    tag->delivery = delivery;
    return tag;
}

Session::Confirmation Session::settle(api::DeliveryTag& tag, api::Settlement settlement) {
    const Tag& own = static_cast<const Tag&>(tag);
    extension::Settle verb = own.delivery;
    verb.hasFailed = settlement == api::Settlement::Rejected;
    Lock lock = transport_.lock();
    transport_.requireWorking();
    if (Consumer* consumer = verb.hasFailed && own.round == round_ ? find(own.handle) : nullptr) {
        consumer->recall(lock);
        conversation_.makeActivity(); // Whoever waits for it has to ask again.
    }
    if (own.round != round_ || !conversation_.isUsable()) {
        if (verb.hasFailed) {
            return {};
        }
        fail(Reason::BackedOut, "the message was not acknowledged, because the session has been recovered or the "
                                "connection was lost; it comes again");
    }
    reportProgress(lock);
    const auto result = std::make_shared<std::optional<Result>>();
    conversation_.post(SegmentType::Spi, own.handle, Conversation::bodyOf(verb),
                       [result](const Result& arrived, wire::Reader&) { *result = arrived; });
    return [this, result, hasFailed = verb.hasFailed, epoch = conversation_.epoch()] {
        Lock waiting = transport_.lock();
        conversation_.awaitBroker(waiting, [&] { return result->has_value() || epoch != conversation_.epoch(); });
        if (*result) {
            (*result)->require(hasFailed ? "cannot reject the message" : "cannot acknowledge the message");
        } else if (!hasFailed) {
            fail(Reason::CallInterrupted, "the connection broke before the acknowledgement was answered, so the "
                                          "message may come again");
        }
    };
}

void Session::rollback() {
    Lock lock = transport_.lock();
    backOut(lock);
    transport_.requireWorking();
}

void Session::backOut(Lock& lock) {
    ++round_;
    if (conversation_.isUsable()) { // A lost link has rolled back by itself.
        reportProgress(lock);
        completes(
            [&] { conversation_.await(lock, conversation_.post(SegmentType::Backout, 0, Conversation::noBody)); });
    }
    std::ranges::for_each(consumers_, &Consumer::forgetUnseen);
    unacknowledged_.clear();
    hasWork_ = workIsLost_ = false;
    conversation_.makeActivity(); // Listeners have to ask again.
}

void Session::linkLost() {
    byHandle_.clear();
    ++round_;
    workIsLost_ = hasWork_;
    owesAcknowledgement_ = false;
    for (Unacknowledged& message : unacknowledged_) {
        message.current = false;
    }
    std::ranges::for_each(consumers_, &Consumer::linkLost);
    observer_.linkLost();
    outbox_.linkLost();
}

void Session::restore(Lock& lock) {
    for (Consumer* consumer : consumers_) {
        consumer->restore(lock);
    }
}

void Session::settleSends() {
    Lock lock = transport_.lock();
    outbox_.settle(lock);
}

void Session::close() {
    Lock lock = transport_.lock();
    if (std::exchange(closed_, true)) {
        return;
    }
    transport_.awaitRestored(lock);
    reportProgress(lock);
    transport_.leave(lock, conversation_);
    outbox_.abandon();
}

void Session::awaitActivity(std::uint64_t mark, Deadline deadline) {
    Lock lock = transport_.lock();
    sendDeferred();
    conversation_.awaitActivity(lock, mark, deadline);
}

} // namespace orchard::mq
