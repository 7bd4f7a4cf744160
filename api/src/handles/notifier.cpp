#include "handles/notifier.hpp"

#include "handles/lifecycle.hpp"

#include <api/thread.hpp>

namespace orchard::api {
namespace {

/// Limits the memory that is used when failures come faster than the exception listener takes them.
constexpr std::size_t mostWaitingFailures = 1000;

} // namespace

template <class Listener>
void Notifier::replace(Listener State::* held, Listener& given) {
    const auto state = state_.lock();
    if (state->closed) {
        return;
    }
    if (given && !state->thread.joinable()) {
        state->thread = startThread("orchard-events", [self = shared_from_this()] { self->run(); });
        state->running = true;
    }
    std::swap((*state).*held, given); // The old one may own handles, so the caller destroys it outside the lock.
}

bool Notifier::postFailure(Notice notice) {
    const auto state = state_.lock();
    // The failure that ends the connection gets in even when the queue is full.
    if (state->closed || !state->exceptionListener ||
        state->notices.size() >= mostWaitingFailures + (state->connectionFailed ? 3 : 0)) {
        return false;
    }
    state->notices.push_back(std::move(notice));
    changed_.notify_all();
    return true;
}

void Notifier::report(jms::ConnectionEvent event) {
    const auto state = state_.lock();
    state->connectionFailed = state->connectionFailed || event == jms::ConnectionEvent::Failed;
    if (!state->closed && state->connectionListener) {
        state->notices.push_back({.event = event});
        changed_.notify_all();
    }
}

void Notifier::close() {
    jms::ExceptionListener exceptionListener;
    jms::ConnectionListener connectionListener;
    std::deque<Notice> undelivered;
    auto state = state_.lock();
    state->closed = true;
    changed_.notify_all();
    if (!callingThread.inCallback) {
        changed_.wait(state, [&] { return !state->running; });
    }
    undelivered.swap(state->notices);
    std::swap(exceptionListener, state->exceptionListener);
    std::swap(connectionListener, state->connectionListener);
    std::thread thread = std::move(state->thread);
    state.unlock();

    for (const Notice& notice : undelivered) {
        deliver(notice, {}, {});
    }
    joinUnlessInCallback(std::move(thread));
}

void Notifier::run() {
    callingThread.inCallback = true;
    const HomeProcess home;
    auto state = state_.lock();
    while (true) {
        changed_.wait(state, [&] { return state->closed || !state->notices.empty(); });
        if (state->notices.empty()) {
            break;
        }
        {
            const Notice notice = std::move(state->notices.front());
            state->notices.pop_front();
            const jms::ExceptionListener onFailure = state->exceptionListener;
            const jms::ConnectionListener onEvent = state->connectionListener;
            state.unlock();
            deliver(notice, onFailure, onEvent);
        }
        endIfInherited(home);
        state.lock();
    }
    state->running = false;
    changed_.notify_all();
}

void Notifier::deliver(const Notice& notice, const jms::ExceptionListener& onFailure,
                       const jms::ConnectionListener& onEvent) noexcept {
    try {
        if (!notice.failure) {
            onEvent(notice.event);
        } else if (onFailure) {
            withException(notice.failure, onFailure);
        } else if (notice.isLoss) {
            log(LogLevel::Error, notice.failure);
        }
    } catch (...) {
        log(LogLevel::Error,
            currentAsJmsException(notice.failure ? "the exception listener" : "the connection listener"));
    }
}

void UnreportedFailure::keep(std::exception_ptr failure) {
    if (const auto kept = failure_.lock(); failure && !*kept) {
        *kept = std::move(failure);
        present_ = true;
    }
}

std::exception_ptr UnreportedFailure::take() {
    const auto kept = failure_.lock();
    present_ = false;
    return std::exchange(*kept, nullptr);
}

std::exception_ptr currentAsJmsException(const std::string& thrower) {
    std::string what = "something that is not a std::exception";
    try {
        throw;
    } catch (const jms::JMSException&) {
        return std::current_exception();
    } catch (const std::exception& error) {
        what = error.what();
    } catch (...) {
        // Its type is unknown, so it is only passed on as the linked exception.
    }
    return std::make_exception_ptr(jms::JMSException(thrower + " threw: " + what, 0, std::current_exception()));
}

} // namespace orchard::api
