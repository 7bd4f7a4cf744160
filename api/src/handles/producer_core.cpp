#include "handles/producer_core.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orchard::api {
namespace {

using std::chrono::milliseconds;

/// How many destinations a producer that has none of its own keeps open.
constexpr std::size_t mostOpenDestinations = 64;

void requireDigit(int value, const char* what) {
    if (value < 0 || value > 9) {
        throw jms::IllegalArgumentException(fmt::format("{} is 0 to 9, not {}", what, value));
    }
}

void requireNotNegative(milliseconds time, const char* what) {
    if (time.count() < 0) {
        throw jms::IllegalArgumentException(fmt::format("{} cannot be negative, and {} ms is", what, time.count()));
    }
}

jms::Timestamp after(jms::Timestamp start, milliseconds time) {
    return start + std::min(time, jms::Timestamp::max() - start);
}

void requireNotRemoved(const jms::Destination& destination) {
    const DestinationData& data = DestinationAccess::data(destination);
    const std::weak_ptr<TemporaryOwner> none;
    if (data.temporary && data.owner.expired() && (data.owner.owner_before(none) || none.owner_before(data.owner))) {
        throw jms::InvalidDestinationException("cannot send to " + destination.toString() +
                                               ": it was temporary, and has been removed");
    }
}

void stamp(jms::Message& message, Envelope& envelope, const jms::Destination& destination,
           const SendSettings& settings) {
    MessageData& data = MessageAccess::edit(message);
    data.messageId = std::move(envelope.messageId);
    data.timestamp = envelope.timestamp;
    data.expiration = envelope.expiration;
    data.deliveryTime = envelope.deliveryTime;
    data.deliveryMode = envelope.mode.value_or(settings.mode);
    data.priority = envelope.priority.value_or(settings.priority);
    data.destination = destination;
}

} // namespace

void SendSettings::validate() const {
    if (mode != jms::DeliveryMode::Persistent && mode != jms::DeliveryMode::NonPersistent) {
        throw jms::IllegalArgumentException(fmt::format("{} is not a delivery mode", static_cast<int>(mode)));
    }
    requireDigit(priority, "a priority");
    requireDigit(publish.level, "a publication's level");
    requireNotNegative(timeToLive, "a time to live");
    requireNotNegative(delay, "a delivery delay");
}

Envelope ProducerCore::OpenDestination::envelope(const SendSettings& settings) const {
    if (settings.publish != jms::PublishOptions{} && destination.is<jms::Queue>()) {
        throw jms::InvalidDestinationException("publish options such as retain need a topic, and " +
                                               destination.toString() + " is a queue");
    }
    const auto now = std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
    Envelope result{.timestamp = now, .deliveryTime = after(now, settings.delay), .publish = settings.publish};
    if (persistence == Persistence::Application) {
        result.mode = settings.mode;
    } else if (persistence == Persistence::NonPersistent) {
        result.mode = jms::DeliveryMode::NonPersistent;
    } else if (persistence != Persistence::QueueDefault) {
        result.mode = jms::DeliveryMode::Persistent;
    }
    if (priority != asQueueDefault) {
        result.priority = priority == asApplication ? settings.priority : static_cast<int>(priority);
    }
    const milliseconds timeToLive = expiry == asApplication ? settings.timeToLive : milliseconds{expiry};
    if (timeToLive.count() > 0) {
        result.expiration = after(now, timeToLive);
    }
    return result;
}

ProducerCore::ProducerCore(SessionCore& session, std::optional<jms::Destination> destination)
    : SessionChild{session, "producer"}, destination_{std::move(destination)} {}

std::shared_ptr<ProducerCore> ProducerCore::open(SessionCore& session, std::optional<jms::Destination> destination) {
    const SessionLock lock = session.enter();
    auto producer = std::make_shared<ProducerCore>(session, std::move(destination));
    if (producer->destination_) {
        producer->findOrOpen(producer->state_.under(lock), *producer->destination_);
    }
    session.addChild(lock, producer);
    return producer;
}

ProducerCore::OpenDestination& ProducerCore::findOrOpen(State& state, const jms::Destination& destination) {
    requireNotRemoved(destination);
    std::vector<OpenDestination>& cache = state.cache;
    auto found = std::ranges::find_if(cache, [&](const OpenDestination& open) {
        return DestinationAccess::share(open.destination) == DestinationAccess::share(destination);
    });
    if (found == cache.end()) {
        const DestinationData& data = DestinationAccess::data(destination);
        // A temporary topic can have the same URI as a plain one, but the factory's BROKERPUBQ applies only to that.
        std::string uri = (data.temporary ? "temporary " : "") + destination.toString();
        found = std::ranges::find(cache, uri, &OpenDestination::uri);
        if (found == cache.end()) {
            if (cache.size() == mostOpenDestinations) {
                state.closeLeastRecent();
            }
            cache.push_back({destination, std::move(uri), data.settings.choice<Persistence>(Property::Persistence),
                             data.settings.number(Property::Priority), data.settings.number(Property::Expiry),
                             destination_ ? session_.provider().openSender(destination)
                                          : session_.provider().openOccasionalSender(destination)});
            found = cache.end() - 1;
        }
        found->destination = destination;
    }
    std::rotate(cache.begin(), found, found + 1);
    return cache.front();
}

void ProducerCore::State::closeLeastRecent() {
    ignoringFailure([this] { cache.back().sender->close(); });
    cache.pop_back();
}

void ProducerCore::send(SessionLock& lock, const jms::Destination* destination, jms::Message& message,
                        const SendSettings& settings, const jms::CompletionListener* listener) {
    if (destination_.has_value() == (destination != nullptr)) {
        throw jms::UnsupportedOperationException(
            destination_ ? "the producer is for " + destination_->toString() + ": give send() no destination"
                         : "the producer has no destination of its own: give one to send()");
    }
    if (listener != nullptr && !*listener) {
        throw jms::IllegalArgumentException("the completion listener is empty: set onCompletion or onException");
    }
    if (listener != nullptr && isClosed()) {
        // A chain of such sends would keep the close waiting for ever.
        session_.refuseInCompletion("send with a listener while its producer closes");
    }
    settings.validate();
    session_.throwUnreported();

    const jms::Destination& target = destination != nullptr ? *destination : *destination_;
    Observation& observation = session_.connection().observation();
    try {
        if (observation.hasSendHook()) {
            const SendSettings kept = settings;
            lock.unlock();
            observation.send(message, target, [&] {
                SessionLock again = enter();
                sendWhenRoom(again, target, message, kept, listener);
            });
        } else {
            sendWhenRoom(lock, target, message, settings, listener);
        }
    } catch (...) {
        Observation::count(observation.sendFailures);
        throw;
    }
    Observation::count(observation.sent);
}

void ProducerCore::sendWhenRoom(SessionLock& lock, const jms::Destination& destination, jms::Message& message,
                                const SendSettings& settings, const jms::CompletionListener* listener) {
    if (listener != nullptr) {
        session_.startThreadIfNeeded(lock);
    }
    State& state = state_.under(lock);
    std::optional<Deadline> waitingSince;
    while (true) {
        const std::uint64_t mark = session_.provider().activity();
        // The session's own thread is the one that makes room in the queue, so it must not wait for room.
        const bool hasRoom = listener == nullptr || !session_.completions(lock).isFull() || session_.onOwnThread();
        if (hasRoom && trySend(state, destination, message, settings, listener != nullptr)) {
            break;
        }
        waitingSince = waitingSince.value_or(Clock::now());
        session_.awaitActivity(lock, mark, deadlineForRoom(destination, *waitingSince));
        requireOpen();
    }
    if (listener != nullptr) {
        jms::Message sent = message;
        MessageAccess::resetBody(sent);
        state.lastAsyncSend = session_.completions(lock).add({shared_from_this(), std::move(sent), *listener});
    }
}

Deadline ProducerCore::deadlineForRoom(const jms::Destination& destination, Deadline waitingSince) const {
    constexpr int connectionBroken = 2009;
    const std::chrono::seconds limit = session_.connection().sendTimeout();
    const Deadline timeout = limit.count() > 0 ? waitingSince + limit : never;
    if (Clock::now() >= timeout) {
        throw jms::ResourceAllocationException(
            fmt::format("nothing was sent to {}: earlier sends are still not dealt with after SENDTIMEOUT, {} s",
                        destination.toString(), limit.count()));
    }
    const Deadline close = session_.closeDeadline(waitingSince);
    if (Clock::now() >= close) {
        throw jms::JMSException(
            fmt::format("nothing was sent to {}: a close ended the wait for the broker (2009 MQRC_CONNECTION_BROKEN)",
                        destination.toString()),
            connectionBroken);
    }
    return std::min({timeout, close, PendingClose::nextLook()});
}

bool ProducerCore::trySend(State& state, const jms::Destination& destination, jms::Message& message,
                           const SendSettings& settings, bool outcomeLater) {
    OpenDestination& open = findOrOpen(state, destination);
    Envelope envelope = open.envelope(settings);
    envelope.outcomeLater = outcomeLater;
    try {
        if (!open.sender->trySend(message, envelope)) {
            return false;
        }
    } catch (const jms::InvalidDestinationException&) {
        // Closes it, so that the next send opens it again. It may have been redefined by then.
        std::rotate(state.cache.begin(), state.cache.begin() + 1, state.cache.end());
        state.closeLeastRecent();
        throw;
    }
    stamp(message, envelope, destination, settings);
    return true;
}

void ProducerCore::complete(jms::Message& message, const jms::CompletionListener* listener,
                            const std::exception_ptr& failure) try {
    if (failure && listener != nullptr && listener->onException) {
        Observation::count(session_.connection().observation().sendFailures);
        withException(failure, [&](const auto& error) { listener->onException(message, error); });
    } else if (failure) {
        session_.reportLostSend(failure);
    } else if (listener != nullptr) {
        listener->onCompletion(message);
    }
} catch (...) {
    session_.connection().notifier().report(currentAsJmsException("a completion listener"));
}

void ProducerCore::close(CloseCause cause) {
    if (cause == CloseCause::Call && callingThread.completingFor == this) {
        session_.refuseInCompletion("close its own producer");
    }
    const CloseTimeoutGuard timeout{session_};
    SessionLock lock = session_.lock();
    State& state = state_.under(lock);
    if (lifecycle_.isClosed()) {
        return;
    }
    lifecycle_.beginClosing();
    session_.wakeWaiters();
    session_.settleSends(lock);
    // A callback never waits for another session's thread, so then the remaining listeners are not called.
    if (const bool onOwnThread = session_.onOwnThread(); onOwnThread || !callingThread.inCallback) {
        const CompletionQueue& completions = session_.completions(lock);
        session_.awaitCompletions(lock, [&] {
            return !completions.isPending(state.lastAsyncSend) && (onOwnThread || completions.running() != this);
        });
    }
    lifecycle_.finishClosing();
    while (!state.cache.empty()) {
        state.closeLeastRecent();
    }
    session_.removeChild(lock, *this);
    if (cause == CloseCause::Call) {
        session_.throwUnreported();
    }
}

void ProducerCore::discard(const SessionLock& lock, RemovedListeners&) {
    lifecycle_.finishClosing();
    state_.under(lock).cache.clear();
}

} // namespace orchard::api
