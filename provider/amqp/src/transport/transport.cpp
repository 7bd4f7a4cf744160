#include "transport/transport.hpp"

#include "transport/link.hpp"

#include <api/thread.hpp>

#include <algorithm>
#include <array>

namespace orchard::amqp {
namespace {

using api::ReconnectOption;

ReconnectOption reconnectOption(const api::Settings& factory) {
    const auto asked = factory.choice<ReconnectOption>(api::Property::ClientReconnectOptions);
    return asked == ReconnectOption::AsDefined ? ReconnectOption::Disabled : asked;
}

} // namespace

Transport::Transport(api::Settings factory, std::string container, api::ConnectionEvents& events)
    : factory_{std::move(factory)}, timeout_{factory_.number(api::Property::ConnectTimeout)},
      reconnect_{reconnectOption(factory_)}, events_{events}, container_{std::move(container)} {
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
            end(nullptr);
        }
        held.unlock();
        thread_.join();
    });
}

void Transport::requireWorking() const {
    if (hasEnded()) {
        std::rethrow_exception(failure_);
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
        bell_.ring();
    }
}

void Transport::remindAt(Deadline time) {
    if (time < reminder_) {
        reminder_ = time;
        bell_.ring();
    }
}

void Transport::run() {
    Lock held = lock();
    while (!hasEnded()) {
        isUp() ? turn(held, never) : state_ == State::Renaming ? rename(held) : reconnect(held);
    }
}

void Transport::turn(Lock& lock, Deadline deadline) {
    const std::shared_ptr<Engine> engine = engine_;
    const auto dispatchAll = [&] {
        for (pn_event_t* event = nullptr; engine == engine_ && (event = engine->nextEvent()) != nullptr;) {
            dispatch(event);
        }
    };
    if (Clock::now() >= reminder_) {
        reminder_ = never;
        std::ranges::for_each(channels_, &Channel::remind);
    }
    deadline = std::min({deadline, reminder_, engine->tick()});
    flush();
    bell_.silence();
    if (!engine->hasFailed() && !engine->hasEvent()) {
        std::array wanted{engine->wanted(), bell_.wanted()};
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
        return engine == engine_ ? breakDown(error.what()) : void();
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
    breakDown(condition.text);
}

void Transport::breakDown(const std::string& why) {
    if (!engine_) {
        return;
    }
    loss_ = why;
    dropEngine();
    if (!isUp()) {
        return;
    }
    if (closing_) {
        return end(nullptr);
    }
    events_.connectionLost();
    reconnects()
        ? enter(State::Down)
        : end(amqp::failure(Reason::ConnectionBroken, "the connection to " + broker_.address + " is broken: " + why));
}

void Transport::dropEngine() {
    ++epoch_;
    bell_.ring();
    std::ranges::for_each(channels_, &Channel::socketLost);
    engine_.reset();
}

void Transport::enter(State state) {
    state_ = state;
    stateChanged_.notify_all();
    bell_.ring();
    std::ranges::for_each(channels_, &Channel::stateChanged);
}

void Transport::end(std::exception_ptr cause) {
    failure_ = closing_ ? std::make_exception_ptr(jms::IllegalStateException("the connection is closed")) : cause;
    if (!closing_) {
        events_.connectionFailed(failure_);
    }
    enter(State::Ended);
}

} // namespace orchard::amqp
