#include "standard/session.hpp"

#include "standard/receiver.hpp"
#include "standard/scan.hpp"
#include "standard/sender.hpp"

namespace orchard::mq::standard {
namespace {

std::int64_t checkCountOf(const api::Settings& factory) {
    // Such a queue manager does not tell of a failure by itself, so SENDCHECKCOUNT(0) cannot mean never.
    constexpr std::int64_t usual = 1000;
    const std::int64_t count = factory.number(api::Property::SendCheckCount);
    return count > 0 ? count : usual;
}

[[noreturn]] void refuseIndividualAcknowledge() {
    fail(Reason::FunctionNotSupported, "IndividualAcknowledge needs Orchard's queue manager: MQ acknowledges only all "
                                       "the messages of a session at once");
}

} // namespace

Session::Session(Transport& transport, const Facts& facts, jms::SessionMode mode, api::FailureSink sendFailed)
    : transport_{transport}, facts_{facts}, sendFailed_{std::move(sendFailed)},
      checkCount_{checkCountOf(transport.factory())}, work_{conversation_, calls_, inbox_, mode} {
    if (mode == jms::SessionMode::IndividualAcknowledge) {
        refuseIndividualAcknowledge();
    }
    Lock lock = transport_.lock();
    transport_.join(lock, conversation_);
}

std::unique_ptr<api::Sender> Session::openSender(const jms::Destination& destination) {
    return std::make_unique<Sender>(*this, destination, Sender::Use::Steady);
}

std::unique_ptr<api::Sender> Session::openOccasionalSender(const jms::Destination& destination) {
    return std::make_unique<Sender>(*this, destination, Sender::Use::Occasional);
}

std::unique_ptr<api::Receiver> Session::openReceiver(const jms::Destination& source,
                                                     const jms::SubscriptionOptions& options) {
    return std::make_unique<Receiver>(*this, source, options);
}

std::unique_ptr<api::Scan> Session::openScan(const jms::Queue& queue, const std::string& selector) {
    return std::make_unique<Scan>(*this, queue, selector);
}

MessageDecoder Session::decoderFor(const jms::Destination& source) {
    return {factory(), source, transport(lock()).peer().queueManager.view(), decoderCaches_};
}

void Session::unsubscribe(const std::string& name) {
    Lock lock = transport_.lock();
    Subscription::remove(lock, *this, name);
}

void Session::closeHandle(Lock& lock, std::uint64_t epoch, std::int32_t handle, std::uint32_t deliveries) {
    transport_.awaitRestored(lock);
    if (epoch == conversation_.epoch() && handle > 0) {
        completes([&] {
            inbox_.beforeCall(lock);
            calls_.close(lock, handle, 0, deliveries);
        });
    }
}

void Session::requireJms2(const Lock&, const std::string& attempt, std::string_view what) const {
    constexpr std::int32_t levelOfJms2 = 800;
    if (facts_.commandLevel < levelOfJms2) {
        fail(Reason::FunctionNotSupported, "{}: {} needs command level {}, and the queue manager has {}", attempt, what,
             levelOfJms2, facts_.commandLevel);
    }
}

void Session::remove(Lock& lock, const Receiver& receiver) {
    transport_.awaitRestored(lock);
    std::erase(receivers_, &receiver);
}

void Session::acknowledgeTaken() {
    Lock lock = transport_.lock();
    work_.acknowledgeTaken(lock);
}

void Session::commit() {
    Lock lock = transport_.lock();
    work_.commit(lock);
}

Session::Confirmation Session::settle(api::DeliveryTag&, api::Settlement) {
    refuseIndividualAcknowledge();
}

void Session::rollback() {
    Lock lock = transport_.lock();
    work_.rollback(lock);
}

void Session::addOutcome(const Lock&, std::exception_ptr outcome) {
    outcomes_.push_back(std::move(outcome));
    conversation_.makeActivity();
}

std::optional<std::exception_ptr> Session::takeOutcome() {
    const Lock lock = transport_.lock();
    if (outcomes_.empty()) {
        return std::nullopt;
    }
    std::optional<std::exception_ptr> outcome = std::move(outcomes_.front());
    outcomes_.pop_front();
    return outcome;
}

void Session::noteUnconfirmedPut(Lock& lock) {
    if (++uncheckedPuts_ >= checkCount_ && !completes([&] { checkPuts(lock); })) {
        transport_.requireWorking();
    }
}

void Session::checkPuts(Lock& lock) {
    inbox_.beforeCall(lock);
    const wire::PutStatus status = calls_.putStatus(lock);
    uncheckedPuts_ = 0;
    if (status.failures > 0) {
        const std::string what = status.failures == 1
                                     ? "an asynchronous put failed"
                                     : fmt::format("{} asynchronous puts failed; the first", status.failures);
        const std::string_view name = status.objectName.view();
        sendFailed_(
            failure(static_cast<Reason>(status.reason), name.empty() ? what : fmt::format("{}: {}", what, name)));
    }
}

void Session::settleSends() {
    Lock lock = transport_.lock();
    if (uncheckedPuts_ > 0 && (!conversation_.isUsable() || !completes([&] { checkPuts(lock); }))) {
        uncheckedPuts_ = 0;
        std::rethrow_exception(failure(Reason::ConnectionBroken,
                                       "the connection broke before the last asynchronous puts were confirmed",
                                       transport_.failure()));
    }
}

void Session::linkLost() {
    inbox_.linkLost();
    work_.linkLost();
    if (transport_.reconnects() && uncheckedPuts_ > 0) {
        sendFailed_(failure(Reason::CallInterrupted,
                            fmt::format("the connection broke before the last {} asynchronous puts were confirmed",
                                        std::exchange(uncheckedPuts_, 0))));
    }
}

void Session::restore(Lock& lock) {
    for (Receiver* receiver : receivers_) {
        receiver->restore(lock);
    }
}

void Session::close() {
    Lock lock = transport_.lock();
    if (std::exchange(closed_, true)) {
        return;
    }
    for (Receiver* receiver : std::vector(receivers_)) {
        receiver->close(lock);
    }
    completes([&] { inbox_.beforeEndOfWork(lock); });
    work_.abandon(lock);
    for (Sender* sender : senders_) {
        sender->close(lock);
    }
    transport_.leave(lock, conversation_);
}

void Session::awaitActivity(std::uint64_t mark, Deadline deadline) {
    Lock lock = transport_.lock();
    inbox_.awaitActivity(lock, mark, deadline);
}

} // namespace orchard::mq::standard
