#include "handles/notifier.hpp"

#include "handles/callback_thread.hpp"
#include "handles/inherited.hpp"

#include <api/thread.hpp>

#include <cstdio>

namespace orchard::api {
namespace {

/// Bounds the memory behind an exception listener that is slower than a failing message listener.
constexpr std::size_t mostWaitingFailures = 1000;

} // namespace

template <class Listener>
void Notifier::replace(Listener& held, Listener& given) {
    const std::lock_guard lock(mutex_);
    if (closed_) {
        return;
    }
    if (given && !thread_.joinable()) {
        thread_ = startThread("orchard-events", [self = shared_from_this()] { self->run(); });
        running_ = true;
    }
    std::swap(held, given); // The old one may hold handles, so it must end outside the lock.
}

void Notifier::setExceptionListener(jms::ExceptionListener listener) {
    replace(exceptionListener_, listener);
}

void Notifier::setConnectionListener(jms::ConnectionListener listener) {
    replace(connectionListener_, listener);
}

jms::ExceptionListener Notifier::exceptionListener() const {
    const std::lock_guard lock(mutex_);
    return exceptionListener_;
}

bool Notifier::hasExceptionListener() const {
    const std::lock_guard lock(mutex_);
    return static_cast<bool>(exceptionListener_);
}

bool Notifier::tell(std::exception_ptr failure) {
    return postFailure({std::move(failure)});
}

bool Notifier::tellOfLostSend(std::exception_ptr failure) {
    return postFailure({std::move(failure), true});
}

bool Notifier::postFailure(Notice notice) {
    const std::lock_guard lock(mutex_);
    // The failure that ends the connection gets in even when the queue is full.
    if (closed_ || !exceptionListener_ || notices_.size() >= mostWaitingFailures + (failed_ ? 3 : 0)) {
        return false;
    }
    notices_.push_back(std::move(notice));
    changed_.notify_all();
    return true;
}

void Notifier::tell(jms::ConnectionEvent event) {
    const std::lock_guard lock(mutex_);
    failed_ = failed_ || event == jms::ConnectionEvent::Failed;
    if (!closed_ && connectionListener_) {
        notices_.push_back({.event = event});
        changed_.notify_all();
    }
}

void Notifier::close() {
    jms::ExceptionListener exceptionListener;
    jms::ConnectionListener connectionListener;
    std::deque<Notice> unheard;
    std::unique_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
    if (!callingThread.inCallback) {
        changed_.wait(lock, [this] { return !running_; });
    }
    unheard.swap(notices_);
    std::swap(exceptionListener, exceptionListener_);
    std::swap(connectionListener, connectionListener_);
    std::thread thread = std::move(thread_);
    lock.unlock();

    for (const Notice& notice : unheard) {
        deliver(notice, {}, {});
    }
    retire(std::move(thread));
}

void Notifier::run() {
    callingThread.inCallback = true;
    const HomeProcess home;
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return closed_ || !notices_.empty(); });
        if (notices_.empty()) {
            break;
        }
        {
            const Notice notice = std::move(notices_.front());
            notices_.pop_front();
            const jms::ExceptionListener onFailure = exceptionListener_;
            const jms::ConnectionListener onEvent = connectionListener_;
            lock.unlock();
            deliver(notice, onFailure, onEvent);
        }
        endIfInherited(home);
        lock.lock();
    }
    running_ = false;
    changed_.notify_all();
}

void Notifier::deliver(const Notice& notice, const jms::ExceptionListener& onFailure,
                       const jms::ConnectionListener& onEvent) noexcept {
    try {
        if (!notice.failure) {
            onEvent(notice.event);
        } else if (onFailure) {
            withException(notice.failure, onFailure);
        } else if (notice.lostSend) {
            printFailure(notice.failure);
        }
    } catch (...) {
        printFailure(currentAsJmsException(notice.failure ? "the exception listener" : "the connection listener"));
    }
}

void UntoldFailure::keep(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) {
        failure_ = std::move(failure);
        present_ = failure_ != nullptr;
    }
}

std::exception_ptr UntoldFailure::take() {
    const std::lock_guard lock(mutex_);
    present_ = false;
    return std::exchange(failure_, nullptr);
}

void printFailure(const std::exception_ptr& failure) noexcept {
    if (failure) {
        withException(failure,
                      [](const jms::JMSException& error) { std::fprintf(stderr, "orchard: %s\n", error.what()); });
    }
}

std::exception_ptr currentAsJmsException(const std::string& culprit) {
    std::string what = "something that is not a std::exception";
    try {
        throw;
    } catch (const jms::JMSException&) {
        return std::current_exception();
    } catch (const std::exception& error) {
        what = error.what();
    } catch (...) {
        // Its type is unknown, and it travels as the linked exception.
    }
    return std::make_exception_ptr(jms::JMSException(culprit + " threw: " + what, 0, std::current_exception()));
}

} // namespace orchard::api
