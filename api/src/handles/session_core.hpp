#pragma once

#include "handles/completion_queue.hpp"
#include "handles/connection_core.hpp"
#include "handles/message_dispatcher.hpp"

#include <api/pending_close.hpp>

namespace orchard::api {

/// A listener may own the last copy of a handle, whose destructor takes the session's lock. So listeners are moved
/// here under the lock, and destroyed after it is released.
using RemovedListeners = std::vector<jms::MessageListener>;

/// A producer, consumer or browser.
class SessionChild {
public:
    SessionChild(SessionCore& session, const char* kind) : session_{session}, kind_{kind} {}
    virtual ~SessionChild() = default;

    /// True from the moment that this object or its session begins to close.
    bool isClosed() const noexcept;
    bool hasFinishedClosing() const noexcept;
    SessionCore& session() const noexcept { return session_; }
    /// Takes the session's lock, and throws IllegalStateException unless this object may be used.
    SessionLock enter() const;
    /// Called when the connection stops.
    virtual void pause(const SessionLock&) {}
    /// Frees all that it holds, after the provider has closed its side.
    virtual void discard(const SessionLock& lock, RemovedListeners& listeners) = 0;

protected:
    void requireOpen() const;

    SessionCore& session_;
    Lifecycle lifecycle_;

private:
    const char* kind_;
};

/// The implementation of a session. Its thread, which starts when first needed, runs all its listeners, and waits
/// on behalf of the consumers that have a descriptor.
///
/// The session's lock is held during calls to the provider, so those are made one at a time. It is released while a
/// listener runs, and while a thread waits for a message or for room to send.
class SessionCore final : public Acknowledger, public std::enable_shared_from_this<SessionCore> {
public:
    SessionCore(std::shared_ptr<ConnectionCore> connection, jms::SessionMode mode);

    ConnectionCore& connection() const { return *connection_; }
    ProviderSession& provider() const { return *provider_; }
    jms::SessionMode mode() const noexcept { return mode_; }
    bool acknowledgesAutomatically() const noexcept { return isAutomatic(mode_); }
    bool isClosed() const noexcept { return !lifecycle_.isOpen(); }
    bool hasFinishedClosing() const noexcept { return lifecycle_.isClosed(); }
    bool onOwnThread() const noexcept { return callingThread.session == this; }
    void requireOpen() const;
    /// Throws IllegalStateException if the caller is one of this session's completion listeners.
    void refuseInCompletion(const char* action) const;
    SessionLock lock() { return SessionLock{mutex_}; }
    /// Takes the lock, and throws IllegalStateException unless the session may be used.
    SessionLock enter();

    void commit();
    void rollback();
    void recover();
    void acknowledge() override;
    void settle(DeliveryTag& tag, Settlement settlement) override;
    void unsubscribe(const std::string& name);
    /// Waits for a running listener, and gives back what the consumers have read ahead.
    void pause();

    /// Between these two, every wait for the broker by this session or its callbacks has a time limit, so that a close
    /// can get the session's lock and finish. They nest.
    void limitWaits();
    void unlimitWaits();
    const PendingClose& pendingClose() const { return pendingClose_; }

    void close(CloseCause cause);
    /// The steps of close(). The last also does the first two, and returns any failed send that is still unreported.
    void beginClose(CloseCause cause);
    void awaitCallbacks();
    std::exception_ptr shutDown(CloseCause cause);

    // The rest is for its producers, consumers and browsers.

    void addChild(const SessionLock& lock, std::shared_ptr<SessionChild> child) {
        state_.under(lock).children.push_back(std::move(child));
    }
    void removeChild(const SessionLock& lock, const SessionChild& child);
    MessageDispatcher& dispatcher(const SessionLock& lock) { return state_.under(lock).dispatcher; }
    CompletionQueue& completions(const SessionLock& lock) { return state_.under(lock).completions; }
    void startThreadIfNeeded(const SessionLock& lock);
    /// Set while a handler of handleNext() runs.
    bool& isHandling(const SessionLock& lock) { return state_.under(lock).isHandling; }
    /// Whether a stop or close must wait for it. Two handlers or callbacks that waited for each other would deadlock.
    bool mustAwaitHandler(const SessionLock& lock) {
        return isHandling(lock) && !callingThread.inHandler && !callingThread.inCallback;
    }
    /// Acknowledges the message of a listener or handler if that is automatic. If it has failed, has it come again.
    void finishHandling(SessionLock& lock, const std::shared_ptr<DeliveryTag>& tag, bool hasFailed);
    /// Has the session's thread keep the consumer's descriptor up to date.
    void watch(const SessionLock& lock, std::shared_ptr<ConsumerCore> consumer);
    /// The session's thread rests while all its work is descriptors that are readable. This says that it has more.
    void endRest() { resting_.notify_one(); }
    void refreshDescriptors(const SessionLock& lock, const ConsumerCore* except = nullptr);

    /// Passes the failure to the exception listener, or else keeps it for throwUnreported().
    void reportLostSend(const std::exception_ptr& failure);
    void throwUnreported() { unreported_.rethrow(); }
    /// Waits until the outcome of every send so far is known.
    void settleSends(const SessionLock& lock);

    /// A close waits for callbacks and handlers, so a wait of theirs that began at `since` must end by this time. It is
    /// `never` if nothing is closing, and for other callers, whom a close only wakes.
    Deadline closeDeadline(Deadline since) const;
    /// Releases the lock until the provider's activity() differs from `mark`.
    void awaitActivity(SessionLock& lock, std::uint64_t mark, Deadline deadline);
    /// Releases the lock until `done` is true. That is tested after each listener and each wakeWaiters().
    void awaitChange(SessionLock& lock, auto done) { changed_.wait(lock, done); }
    /// The same, but on the session's own thread it runs the completion listeners that it waits for.
    void awaitCompletions(SessionLock& lock, const std::function<bool()>& done);
    void noteChange() { changed_.notify_all(); }
    void wakeWaiters();

private:
    struct State {
        std::vector<std::shared_ptr<SessionChild>> children;
        MessageDispatcher dispatcher;
        /// The consumers that have a descriptor.
        std::vector<std::shared_ptr<ConsumerCore>> watched;
        CompletionQueue completions;
        std::thread thread;
        int threadsAwaitingActivity = 0;
        bool isHandling = false;
        bool tornDown = false;

        bool isRunningCallback() const { return dispatcher.running() != nullptr || completions.running() != nullptr; }
    };

    SessionLock endTransaction(const char* action);
    void settle(SessionLock& lock, DeliveryTag& tag, Settlement settlement);
    void settleSendsIfClosing(const SessionLock& lock);
    bool mayRest(const SessionLock& lock);
    void run();
    void tearDownAndUnlock(SessionLock& lock);

    const std::shared_ptr<ConnectionCore> connection_;
    const jms::SessionMode mode_;
    UnreportedFailure unreported_;
    const std::unique_ptr<ProviderSession> provider_;

    Lifecycle lifecycle_;
    PendingClose pendingClose_;
    /// Set if a listener of another session closes this one while one of its own is running. That one may go on
    /// using the session until it returns.
    std::atomic<bool> callbackMayFinish_ = false;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::condition_variable resting_;
    SessionGuarded<State> state_;
};

/// While it lives, the session's waits are limited.
class CloseTimeoutGuard {
public:
    explicit CloseTimeoutGuard(SessionCore& session) : session_{session} { session_.limitWaits(); }
    CloseTimeoutGuard(const CloseTimeoutGuard&) = delete;
    ~CloseTimeoutGuard() { session_.unlimitWaits(); }

private:
    SessionCore& session_;
};

/// For steps such as closing, which have nothing left to do once the connection to the broker is lost.
void ignoringFailure(auto step) {
    try {
        step();
    } catch (const jms::JMSException&) {
        return;
    }
}

} // namespace orchard::api
