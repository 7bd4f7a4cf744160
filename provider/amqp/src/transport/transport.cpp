#include "transport/transport.hpp"

#include "transport/dial.hpp"
#include "transport/link.hpp"

#include <api/thread.hpp>

#include <algorithm>
#include <array>

namespace orchard::amqp {

Transport::Transport(api::Settings factory, std::string container, api::ConnectionEvents& events)
    : Lifecycle{std::move(factory), events}, container_{std::move(container)} {
    using enum api::ReconnectOption;
    const auto asked = factory_.choice<api::ReconnectOption>(api::Property::ClientReconnectOptions);
    reconnect_ = asked == AsDefined ? Disabled : asked;
    Lock held = lock();
    reach(held);
    thread_ = api::startThread("orchard-amqp", [this] { run(); });
}

void Transport::close() {
    std::call_once(closed_, [this] {
        Lock held = lock();
        closing_ = true;
        if (isUp()) {
            pn_connection_close(connection());
            flush();
            stateChanged_.wait_for(held, timeout_, [this] { return !isUp(); });
        }
        if (!hasEnded()) {
            dropEngine();
            end();
        }
        held.unlock();
        thread_.join();
    });
}

void Transport::reach(Lock& lock) {
    const std::vector<api::Endpoint> endpoints = factory_.endpoints();
    tryInTurn(endpoints.size(), "an AMQP broker", [&](std::size_t index) {
        tryAddress(lock, {endpoints[index].host, static_cast<std::uint16_t>(endpoints[index].port)});
    });
}

void Transport::tryAddress(Lock& lock, const net::Address& address) {
    const auto greet = [&](std::shared_ptr<Engine> engine, Deadline limit) {
        lock.lock();
        requireWorking();
        engine_ = std::move(engine);
        loginRefused_ = false;
        if (completes([&] { setUp(lock, address.toString(), limit); })) {
            return;
        }
        requireWorking();
        const std::string loss = loss_;
        if (loginRefused_) {
            fail(Reason::NotAuthorized, "cannot connect to {} by AMQP: {}; check USERID and PASSWORD",
                 address.toString(), loss);
        }
        lock.unlock();
        throw net::NetworkError(loss);
    };
    const std::string container = container_;
    const common::Unlocked unlocked{lock}; // Until greet() takes the lock again.
    dial(factory_, address, container, Clock::now() + timeout_, greet);
    enter(State::Up);
}

void Transport::setUp(Lock& lock, const std::string& address, Deadline deadline) {
    // A broker that refuses a connection first opens it, so only its answer to a further request shows success.
    pn_session_t* probe = pn_session(connection());
    pn_session_open(probe);
    pollUntil(lock, [&] { return (pn_session_state(probe) & PN_REMOTE_ACTIVE) != 0; }, deadline);
    pn_session_close(probe);

    if (reconnect_ == api::ReconnectOption::QueueManager && !broker_.address.empty() &&
        engine_->container() != broker_.identity) {
        dropEngine();
        fail(Reason::ReconnectQmidMismatch, address + " now leads to another broker");
    }
    broker_ = {engine_->container(), address, engine_->isArtemis(), engine_->offers("SHARED-SUBS"),
               engine_->offers("DELAYED_DELIVERY")};

    // In this order, so that a message which is sent again finds the connection's own queues and subscriptions.
    for (const Link::Role role : {Link::Role::TemporaryQueue, Link::Role::Consumer, Link::Role::Producer}) {
        for (Channel* channel : channels_) {
            channel->restore(role);
        }
        pollUntil(
            lock, [this] { return std::ranges::none_of(channels_, &Channel::isAttaching); }, Clock::now() + timeout_);
    }
}

void Transport::pollUntil(Lock& lock, const std::function<bool()>& done, Deadline deadline) {
    while (engine_ && !done()) {
        Clock::now() < deadline ? pollOnce(lock, deadline) : abortConnection("it did not answer within CONNECTTIMEOUT");
    }
    if (!engine_) {
        throw Interrupted{};
    }
}

void Transport::setClientId(Lock& lock, const std::string& clientId) {
    if (clientId.find('\0') != std::string::npos) {
        throw jms::InvalidClientIDException("with PROVIDER amqp a client id cannot hold a NUL");
    }
    clientId_ = clientId;
    if (clientId == container_) {
        return;
    }
    stateChanged_.wait(lock, [this] { return isUp() || hasEnded(); });
    requireWorking();
    container_ = clientId;
    pn_connection_close(connection());
    flush();
    dropEngine();
    enter(State::SettingUp);
    stateChanged_.wait(lock, [this] { return state_ != State::SettingUp; });
    requireWorking();
}

void Transport::reconnectWithNewId(Lock& lock) try { reach(lock); } catch (const jms::JMSException&) {
    if (!hasEnded()) {
        events_.connectionLost();
        end(std::current_exception());
    }
}

void Transport::flush() {
    if (!engine_) {
        return;
    }
    const bool wasBlocked = unsent() > 0;
    const std::uint64_t before = sent();
    engine_->flush();
    if (wasBlocked && sent() > before) {
        std::ranges::for_each(channels_, &Channel::makeActivity);
    }
    if (unsent() > 0) {
        wakeUp_.signal();
    }
}

void Transport::setTimer(Deadline time) {
    if (time < timer_) {
        timer_ = time;
        wakeUp_.signal();
    }
}

void Transport::run() {
    Lock held = lock();
    while (!hasEnded()) {
        isUp()                       ? pollOnce(held, never)
        : state_ == State::SettingUp ? reconnectWithNewId(held)
                                     : reconnect(held, broker_.address, [&] { reach(held); });
    }
}

void Transport::pollOnce(Lock& lock, Deadline deadline) {
    const std::shared_ptr<Engine> engine = engine_;
    const auto dispatchAll = [&] {
        for (pn_event_t* event = nullptr; engine == engine_ && (event = engine->nextEvent()) != nullptr;) {
            dispatch(event);
        }
    };
    if (Clock::now() >= timer_) {
        timer_ = never;
        std::ranges::for_each(channels_, &Channel::onTimer);
    }
    deadline = std::min({deadline, timer_, engine->tick()});
    flush();
    wakeUp_.reset();
    if (!engine->hasFailed() && !engine->hasEvent()) {
        std::array wanted{engine->wanted(), wakeUp_.wanted()};
        lock.unlock();
        common::pollUntil(wanted, deadline);
        lock.lock();
    }
    if (engine != engine_) {
        return;
    }
    try {
        engine->read();
    } catch (const net::NetworkError& error) {
        dispatchAll();
        return engine == engine_ ? abortConnection(error.what()) : void();
    }
    dispatchAll();
}

void Transport::dispatch(pn_event_t* event) {
    switch (pn_event_type(event)) {
    case PN_CONNECTION_REMOTE_CLOSE:
        return closedBy(pn_connection_remote_condition(pn_event_connection(event)));
    case PN_TRANSPORT_ERROR:
    case PN_TRANSPORT_TAIL_CLOSED:
    case PN_TRANSPORT_HEAD_CLOSED:
        if (pn_condition_t* cause = pn_transport_condition(pn_event_transport(event)); pn_condition_is_set(cause)) {
            closedBy(cause);
        }
        return;
    case PN_SESSION_REMOTE_CLOSE: {
        pn_session_t* session = pn_event_session(event);
        if ((pn_session_state(session) & PN_LOCAL_CLOSED) == 0) {
            return closedBy(pn_session_remote_condition(session));
        }
        return Channel::ended(session);
    }
    case PN_LINK_REMOTE_OPEN:
    case PN_LINK_REMOTE_DETACH:
    case PN_LINK_REMOTE_CLOSE:
    case PN_LINK_FLOW:
    case PN_DELIVERY:
        return Link::dispatch(event);
    default:
        return;
    }
}

void Transport::closedBy(pn_condition_t* cause) {
    const Condition condition{cause};
    loginRefused_ = condition.reason == Reason::NotAuthorized;
    abortConnection(condition.text);
}

void Transport::abortConnection(const std::string& why) {
    if (!engine_) {
        return;
    }
    loss_ = why;
    dropEngine();
    if (isUp()) {
        handleLoss(broker_.address, /*mayReturn=*/true);
    }
}

void Transport::dropEngine() {
    ++epoch_;
    wakeUp_.signal();
    std::ranges::for_each(channels_, &Channel::socketLost);
    engine_.reset();
}

void Transport::announceState() {
    std::ranges::for_each(channels_, &Channel::stateChanged);
}

} // namespace orchard::amqp
