#pragma once

#include <api/guarded.hpp>
#include <api/log.hpp>
#include <orchard/jms/listeners.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

namespace orchard::api {

/// Runs a connection's exception and connection listeners, one at a time, on a thread that starts when one is set.
/// No other lock is taken while its own is held.
class Notifier : public std::enable_shared_from_this<Notifier> {
public:
    void setExceptionListener(jms::ExceptionListener listener) { replace(&State::exceptionListener, listener); }
    jms::ExceptionListener exceptionListener() const { return state_.lock()->exceptionListener; }
    bool hasExceptionListener() const { return static_cast<bool>(state_.lock()->exceptionListener); }
    void setConnectionListener(jms::ConnectionListener listener) { replace(&State::connectionListener, listener); }

    /// These two return false if there is no exception listener, or too many failures are waiting for it.
    bool report(std::exception_ptr failure) { return postFailure({std::move(failure)}); }
    /// For lost messages. The failure is logged if the listener is removed before it gets it.
    bool reportLoss(std::exception_ptr failure) { return postFailure({std::move(failure), true}); }
    void report(jms::ConnectionEvent event);

    /// Waits until the listeners have had all that is queued, unless the caller is a callback, and then removes them.
    void close();

private:
    struct Notice {
        std::exception_ptr failure;
        bool isLoss = false;
        jms::ConnectionEvent event{};
    };

    struct State {
        jms::ExceptionListener exceptionListener;
        jms::ConnectionListener connectionListener;
        std::deque<Notice> notices;
        std::thread thread;
        bool closed = false;
        bool running = false;
        bool connectionFailed = false;
    };

    template <class Listener>
    void replace(Listener State::* held, Listener& given);
    bool postFailure(Notice notice);
    void run();
    static void deliver(const Notice& notice, const jms::ExceptionListener& onFailure,
                        const jms::ConnectionListener& onEvent) noexcept;

    Guarded<State> state_;
    std::condition_variable changed_;
};

/// A failed send that no listener was told of, kept for a later call to throw. Safe from any thread.
class UnreportedFailure {
public:
    /// Keeps only the first.
    void keep(std::exception_ptr failure);
    /// Null if there is none.
    std::exception_ptr take();
    void rethrow() {
        if (const std::exception_ptr failure = present_.load(std::memory_order_relaxed) ? take() : nullptr) {
            std::rethrow_exception(failure);
        }
    }

private:
    Guarded<std::exception_ptr> failure_;
    /// Spares each send the lock.
    std::atomic<bool> present_ = false;
};

/// The exception being handled, as a JMSException. `thrower` names the listener that threw it.
std::exception_ptr currentAsJmsException(const std::string& thrower);

/// Hands a failure to a callable that takes a JMSException, with its real type.
void withException(const std::exception_ptr& failure, auto use) {
    try {
        std::rethrow_exception(failure);
    } catch (const jms::JMSException& exception) {
        use(exception);
    }
}

} // namespace orchard::api
