#include "handles/consumer_core.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::api {
namespace {

using namespace std::chrono_literals;

/// How often a listener or descriptor asks again for a queue that is inhibited or gone.
constexpr auto errorRetryInterval = 500ms;

void require(bool holds, const std::string& rule) {
    if (!holds) {
        throw jms::IllegalArgumentException(rule);
    }
}

void validate(const jms::Destination& source, const jms::SubscriptionOptions& options, bool hasClientId) {
    const bool named = options.durable || options.shared;
    require(!named || !options.name.empty(), "a durable or shared subscription needs a name");
    require(named || options.name.empty(), "only a durable or shared subscription has a name: set one of those too");
    require(findInvalidUtf8(options.name) == std::string::npos, "a subscription's name must be UTF-8");
    require(findInvalidUtf8(options.userData) == std::string::npos, "a subscription's user data must be UTF-8");
    require(!(options.shared && options.noLocal), "a shared subscription cannot have noLocal");
    require(options.level >= 0 && options.level <= 9,
            fmt::format("a subscription's level is 0 to 9, not {}", options.level));
    require(options.group.empty() || options.queue, "subscriptions in a group need a queue, the same for all");
    require(options.group.empty() || options.correlationId.empty(),
            "a subscription's group is its correlation id: set only one of them");
    const int priority = options.priority.value_or(0);
    require(priority >= 0 && priority <= 9, fmt::format("a subscription's priority is 0 to 9, not {}", priority));
    require(options.expiry.count() >= 0 && options.expiry <= std::chrono::days{1000},
            "a subscription's expiry is from 0, for never, to 1,000 days");
    if (options.durable && !options.shared && !hasClientId) {
        throw jms::IllegalStateException("the durable subscription " + quote(options.name) +
                                         " needs a client id: set CLIENTID on the factory, or call setClientID");
    }
    if (options.durable && DestinationAccess::data(source).temporary) {
        throw jms::InvalidDestinationException("a durable subscription would outlive the temporary topic " +
                                               source.toString());
    }
}

} // namespace

std::string selectorOrNone(std::string_view selector) {
    return std::string(trimmed(selector).empty() ? std::string_view{} : selector);
}

ConsumerCore::ConsumerCore(SessionCore& session, jms::Destination source, jms::SubscriptionOptions options)
    : SessionChild{session, "consumer"}, source_{std::move(source)}, options_{std::move(options)} {}

std::shared_ptr<ConsumerCore> ConsumerCore::open(SessionCore& session, const jms::Destination& source,
                                                 jms::SubscriptionOptions options) {
    const SessionLock lock = session.enter();
    ConnectionCore& connection = session.connection();
    connection.use();
    options.selector = selectorOrNone(options.selector);
    validate(source, options, connection.clientId().has_value());
    auto consumer = std::make_shared<ConsumerCore>(session, source, std::move(options));
    State& state = consumer->state_.under(lock);
    state.temporary = connection.consumeFrom(source);
    state.receiver = session.provider().openReceiver(source, consumer->options_);
    session.addChild(lock, consumer);
    return consumer;
}

int ConsumerCore::readyDescriptor() {
    const SessionLock lock = enter();
    State& state = state_.under(lock);
    if (state.listener) {
        throw jms::IllegalStateException("the consumer on " + source_.toString() +
                                         " has a listener: remove that before calling readyDescriptor");
    }
    if (!state.ready) {
        auto watch = std::make_unique<ReadyWatch>(*this);
        state.receiver->startAskingAhead();
        session_.watch(lock, shared_from_this());
        state.ready = std::move(watch);
        state.ready->refreshAfterCall(lock);
    }
    return state.ready->descriptor();
}

bool ConsumerCore::wouldReceive(const SessionLock& lock, Deadline& retry) noexcept {
    State& state = state_.under(lock);
    try {
        const bool started = session_.connection().isStarted();
        if (isClosed() || state.deferred || (started && peek(state) != nullptr)) {
            return true;
        }
        session_.provider().requireWorking();
        if (!started) {
            retry = std::min(retry, watchStart(state));
        } else if (state.retry && Clock::now() < *state.retry) {
            retry = std::min(retry, *state.retry);
        } else {
            state.retry.reset();
            state.receiver->setTimeout(jms::Timeout::longest);
            state.receiver->request();
        }
        return false;
    } catch (...) {
        state.deferred = std::current_exception();
        state.retry = Clock::now() + errorRetryInterval;
        return true;
    }
}

void ConsumerCore::awaitActivity(SessionLock& lock, std::uint64_t mark, Deadline deadline) {
    ++state_.under(lock).threadsInReceive;
    session_.awaitActivity(lock, mark, deadline);
    --state_.under(lock).threadsInReceive;
}

Deadline ConsumerCore::watchStart(State& state) {
    constexpr auto patience = 5s;
    if (!session_.connection().mayLackStart()) {
        return never;
    }
    state.startDue = state.startDue.value_or(Clock::now() + patience);
    if (Clock::now() < *state.startDue) {
        return *state.startDue;
    }
    session_.connection().warnOfMissingStart(source_);
    return never;
}

const jms::Message* ConsumerCore::peek(State& state) {
    while (true) {
        try {
            return state.receiver->peek();
        } catch (const Loss& loss) {
            if (session_.connection().reportLoss(loss.failure)) {
                continue;
            }
            state.listener ? log(LogLevel::Error, loss.failure) : std::rethrow_exception(loss.failure);
        }
    }
}

jms::Message ConsumerCore::take(State& state) {
    jms::Message message = state.receiver->take();
    if (state.ready) {
        state.ready->noteTaken();
    }
    MessageData& data = MessageAccess::edit(message);
    data.acknowledger = session_.weak_from_this();
    Observation& observation = session_.connection().observation();
    Observation::count(observation.received);
    if (data.redelivered) {
        Observation::count(observation.redelivered);
    }
    return message;
}

void ConsumerCore::setListener(jms::MessageListener listener) {
    const SessionLock lock = enter();
    State& state = state_.under(lock);
    if (listener && (state.ready || session_.isHandling(lock))) {
        throw jms::IllegalStateException("a listener cannot be set after readyDescriptor(), nor inside a handler of "
                                         "handleNext()");
    }
    if (listener && !state.listener) {
        session_.startThreadIfNeeded(lock);
        session_.dispatcher(lock).add(shared_from_this());
        state.receiver->setListener(true);
        session_.wakeWaiters();
    } else if (!listener && state.listener) {
        session_.dispatcher(lock).remove(shared_from_this());
        pause(lock);
        state.receiver->setListener(false);
    }
    session_.connection().countListeners((listener ? 1 : 0) - (state.listener ? 1 : 0));
    std::swap(listener, state.listener); // The old listener is destroyed with the parameter, outside the lock.
}

int ConsumerCore::requestPublications() {
    const SessionLock lock = enter();
    if (!source_.is<jms::Topic>()) {
        throw jms::UnsupportedOperationException("only a subscription has publications to request, and " +
                                                 source_.toString() + " is a queue");
    }
    return state_.under(lock).receiver->requestPublications();
}

bool ConsumerCore::hasMessageForListener(const SessionLock& lock, Deadline& retry) {
    State& state = state_.under(lock);
    const bool mayRun = session_.connection().isStarted() || (state.draining && !state.receiver->canGiveBack());
    if (!mayRun || (isClosed() && !state.draining)) {
        stopDraining(state);
        retry = isClosed() ? retry : std::min(retry, watchStart(state));
        return false;
    }
    try {
        if (state.deferred) {
            std::rethrow_exception(std::exchange(state.deferred, nullptr));
        }
        if (peek(state) != nullptr) {
            state.retry.reset();
            return true;
        }
        if (state.draining) {
            stopDraining(state);
        } else if (!state.retry || Clock::now() >= *state.retry) {
            state.hasAsked = true;
            state.receiver->request();
            return false;
        }
    } catch (const jms::JMSException& error) {
        reportError(state, error);
    }
    if (state.retry && !isClosed() && !session_.connection().hasFailed()) {
        retry = std::min(retry, *state.retry);
    }
    return false;
}

void ConsumerCore::deliverToListener(SessionLock& lock) {
    State& state = state_.under(lock);
    std::exception_ptr failure;
    std::shared_ptr<DeliveryTag> tag;
    try {
        jms::Message message = take(state);
        tag = MessageAccess::data(message).tag;
        const jms::MessageListener listener = state.listener;
        lock.unlock();
        try {
            session_.connection().observation().handle(message, listener);
        } catch (...) {
            failure = currentAsJmsException("the message listener on " + source_.toString());
        }
    } catch (const jms::JMSException& error) { // From take(), so the lock is still held.
        reportError(state, error);
        return;
    }
    endIfInherited(session_.connection().home());
    lock.lock();
    session_.finishHandling(lock, tag, failure != nullptr);
    if (failure) {
        lock.unlock(); // The exception may own the last copy of a handle, as a listener may.
        log(LogLevel::Info, failure);
        session_.connection().notifier().report(std::exchange(failure, nullptr));
        lock.lock();
    }
}

void ConsumerCore::reportError(State& state, const jms::JMSException& error) {
    stopDraining(state);
    const bool isNew = std::exchange(state.lastReason, error.reason()) != error.reason() || !state.retry;
    if (isNew && !session_.connection().hasFailed()) {
        const bool isTold = session_.connection().notifier().report(std::current_exception());
        log(isTold ? LogLevel::Info : LogLevel::Error, error.what());
    }
    state.retry = Clock::now() + errorRetryInterval;
}

void ConsumerCore::pause(const SessionLock& lock) {
    State& state = state_.under(lock);
    stopDraining(state);
    state.hasAsked = false;
    ignoringFailure([&] { state.receiver->giveBack(); });
}

void ConsumerCore::startDraining(const SessionLock& lock, CloseCause cause) {
    State& state = state_.under(lock);
    const Settings& settings = DestinationAccess::data(source_).settings;
    if (callingThread.inCallback || !lifecycle_.isOpen() || !state.listener || !session_.connection().isStarted()) {
        return;
    }
    if (!state.receiver->canGiveBack() ||
        (cause == CloseCause::Call && state.receiver->readsAhead() &&
         settings.choice<ClosePolicy>(Property::ReadAheadClosePolicy) == ClosePolicy::DeliverAll)) {
        drain(state);
    }
}

bool ConsumerCore::startDrainingForStop(const SessionLock& lock) {
    State& state = state_.under(lock);
    if (state.receiver && !state.receiver->canGiveBack() && state.hasAsked) {
        drain(state);
        return state.draining;
    }
    return false;
}

void ConsumerCore::drain(State& state) {
    ignoringFailure([&] {
        state.receiver->withdraw();
        state.draining = true;
    });
}

void ConsumerCore::stopDraining(State& state) {
    if (std::exchange(state.draining, false)) {
        session_.wakeWaiters();
    }
}

void ConsumerCore::close(CloseCause cause) {
    const CloseTimeoutGuard timeout{session_};
    RemovedListeners listeners;
    SessionLock lock = session_.lock();
    State& state = state_.under(lock);
    if (!session_.isClosed()) {
        startDraining(lock, cause);
    }
    lifecycle_.beginClosing();
    session_.wakeWaiters();
    session_.awaitChange(lock, [&] {
        return state.threadsInReceive == 0 && !session_.mustAwaitHandler(lock) &&
               (callingThread.inCallback || !(state.draining || session_.dispatcher(lock).running() == this));
    });
    if (state.receiver) {
        ignoringFailure([&] { state.receiver->close(); });
        discard(lock, listeners);
        session_.dispatcher(lock).remove(shared_from_this());
        session_.removeChild(lock, *this);
    }
}

void ConsumerCore::discard(const SessionLock& lock, RemovedListeners& listeners) {
    State& state = state_.under(lock);
    lifecycle_.finishClosing();
    stopDraining(state);
    if (state.ready) { // A receive would throw.
        state.ready->setReadable(true);
    }
    state.receiver.reset();
    state.temporary.reset();
    session_.connection().countListeners(state.listener ? -1 : 0);
    listeners.push_back(std::exchange(state.listener, {}));
}

} // namespace orchard::api
