#pragma once

#include <orchard/jms/listeners.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace orchard::api {

/// Runs a connection's exception and connection listeners, one at a time, on a thread that starts with the first.
/// Its lock is taken last of all.
class Notifier : public std::enable_shared_from_this<Notifier> {
public:
    void setExceptionListener(jms::ExceptionListener listener);
    jms::ExceptionListener exceptionListener() const;
    bool hasExceptionListener() const;
    void setConnectionListener(jms::ConnectionListener listener);

    /// False if there is no exception listener to tell.
    bool tell(std::exception_ptr failure);
    /// The same for a failure that is printed if the listener never gets it.
    bool tellOfLostSend(std::exception_ptr failure);
    void tell(jms::ConnectionEvent event);

    /// Lets the listeners hear what is waiting, unless called from a callback, and drops them.
    void close();

private:
    struct Notice {
        std::exception_ptr failure;
        bool lostSend = false;
        jms::ConnectionEvent event{};
    };

    template <class Listener>
    void replace(Listener& held, Listener& given);
    bool postFailure(Notice notice);
    void run();
    static void deliver(const Notice& notice, const jms::ExceptionListener& onFailure,
                        const jms::ConnectionListener& onEvent) noexcept;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    jms::ExceptionListener exceptionListener_;
    jms::ConnectionListener connectionListener_;
    std::deque<Notice> notices_;
    bool closed_ = false;
    bool running_ = false;
    bool failed_ = false;
    std::thread thread_;
};

/// A failed send that no listener took, kept for a later call to throw. Safe from any thread.
class UntoldFailure {
public:
    /// The first is kept.
    void keep(std::exception_ptr failure);
    /// Null if there is none.
    std::exception_ptr take();
    void rethrow() {
        if (present_.load(std::memory_order_relaxed)) {
            if (const std::exception_ptr failure = take()) {
                std::rethrow_exception(failure);
            }
        }
    }

private:
    std::mutex mutex_;
    std::exception_ptr failure_;
    std::atomic<bool> present_ = false;
};

/// The last resort for a lost message, when no listener and no caller is left: a line on standard error.
void printFailure(const std::exception_ptr& failure) noexcept;

/// The exception being handled, as a JMSException. `culprit` is the callback that threw it.
std::exception_ptr currentAsJmsException(const std::string& culprit);

/// Hands a failure to a callable that takes a JMSException, with its real type.
void withException(const std::exception_ptr& failure, auto use) {
    try {
        std::rethrow_exception(failure);
    } catch (const jms::JMSException& exception) {
        use(exception);
    }
}

} // namespace orchard::api
