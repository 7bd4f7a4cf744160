#pragma once

#include "handles/connection_core.hpp"

namespace orchard::api {

class ConsumerCore;
class ProducerCore;

using Lock = std::unique_lock<std::mutex>;

/// Listeners may hold the last copies of handles, so they are gathered under a lock and destroyed outside it.
using Leftovers = std::vector<jms::MessageListener>;

/// A producer, consumer or browser. Its state is guarded by its session's lock.
class SessionChild {
public:
    SessionChild(SessionCore& session, const char* kind) : session_{session}, kind_{kind} {}
    virtual ~SessionChild() = default;

    bool isClosed() const noexcept;
    /// Takes the session's lock, and throws IllegalStateException unless this object may be used.
    Lock enter() const;
    /// Lets go of all that it holds, once the provider has closed its side.
    virtual void discard(Leftovers& leftovers) = 0;

protected:
    void requireOpen() const;
    void beginClosing();

    SessionCore& session_;
    std::atomic<Phase> phase_ = Phase::Open;

private:
    const char* kind_;
};

/// An asynchronous send whose callback has not run.
struct PendingSend {
    std::shared_ptr<ProducerCore> producer;
    jms::Message message;
    jms::CompletionListener listener;
};

/// A session, apart from its handles, with the thread that runs its callbacks.
///
/// One lock guards the session and its children, and is held over calls to the provider, which makes those one at
/// a time. It is not held over callbacks, nor while waiting for messages or for room to send.
class SessionCore final : public Acknowledger, public std::enable_shared_from_this<SessionCore> {
public:
    /// Bounds every wait for the broker while it lives, so that a close can get the lock and finish.
    class Hurry {
    public:
        explicit Hurry(SessionCore& session) : provider_{session.provider()} { provider_.beginHurry(); }
        Hurry(const Hurry&) = delete;
        ~Hurry() { provider_.endHurry(); }

    private:
        ProviderSession& provider_;
    };

    SessionCore(std::shared_ptr<ConnectionCore> connection, jms::SessionMode mode);

    ConnectionCore& connection() const { return *connection_; }
    ProviderSession& provider() const { return *provider_; }
    jms::SessionMode mode() const noexcept { return mode_; }
    bool acknowledgesByItself() const noexcept {
        return mode_ == jms::SessionMode::AutoAcknowledge || mode_ == jms::SessionMode::DupsOkAcknowledge;
    }
    bool isClosed() const noexcept { return phase_ != Phase::Open; }
    void requireOpen() const;
    Lock lock() { return Lock{mutex_}; }
    /// lock() and requireOpen().
    Lock enter();

    void commit();
    void rollback();
    void recover();
    void acknowledge() override;
    void unsubscribe(const std::string& name);

    /// Waits for a running listener, and gives back what the consumers have read ahead.
    void pause();

    void close(CloseCause cause);
    /// The steps of close(). The last does whatever of the others is left, and returns a lost send that is untold.
    void beginClose(CloseCause cause);
    void awaitCallbacks();
    std::exception_ptr shutDown(CloseCause cause);

    // For the session's own thread, or under the lock.

    bool isDelivering() const noexcept { return delivering_ != nullptr; }
    bool isDelivering(const ConsumerCore& consumer) const noexcept { return delivering_ == &consumer; }
    bool isCompleting(const ProducerCore& producer) const noexcept { return completing_ == &producer; }
    bool onOwnThread() const noexcept { return callingThread.session == this; }
    /// Throws IllegalStateException if the caller is one of this session's completion callbacks.
    void refuseInCompletion(const char* action) const;

    // For its children, under the lock.

    void adopt(std::shared_ptr<SessionChild> child);
    void release(const SessionChild& child);
    void addListening(std::shared_ptr<ConsumerCore> consumer);
    void removeListening(const ConsumerCore& consumer);
    /// The next message of a receiver that has one, ready for the application.
    jms::Message take(Receiver& receiver);

    /// Throws a failure of an earlier send that nobody has been told of.
    void throwUntold() { untold_.rethrow(); }
    /// Whether another asynchronous send may be made now. That it may counts as activity.
    bool admitsPendingSend();
    void addPendingSend(PendingSend send);
    /// Learns the fate of all sends, and sees that the producer's callbacks have run or never will.
    void finishSends(Lock& lock, ProducerCore& producer);

    /// Lets go of the lock until the provider's activity is no longer `mark`.
    void awaitActivity(Lock& lock, std::uint64_t mark, Deadline deadline);
    /// Lets go of the lock until `done`, which is looked at after each callback and each announce().
    void awaitChange(Lock& lock, auto done) { changed_.wait(lock, done); }
    /// Has every waiting thread look at the state again.
    void announce();

private:
    bool isRunningCallback() const noexcept { return delivering_ != nullptr || completing_ != nullptr; }
    Lock endTransaction(const char* action);
    void reportLostSend(const std::exception_ptr& failure);
    void settleSends();
    void tearDown(Lock& lock);

    void startThreadIfNeeded();
    void run();
    bool completeNext(Lock& lock);
    void awaitCompletions(Lock& lock, const std::function<bool()>& done);
    bool deliverNext(Lock& lock, Deadline& retry);
    void deliver(Lock& lock, std::shared_ptr<ConsumerCore> consumer);
    void concludeDelivery(const std::exception_ptr& failure);

    const std::shared_ptr<ConnectionCore> connection_;
    const jms::SessionMode mode_;
    UntoldFailure untold_;
    const std::unique_ptr<ProviderSession> provider_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<Phase> phase_ = Phase::Open;
    /// Another callback closed the session while its own was running, which may use it until it returns.
    std::atomic<bool> callbackMayFinish_ = false;
    bool tornDown_ = false;
    /// Threads in awaitActivity().
    int waiting_ = 0;
    std::vector<std::shared_ptr<SessionChild>> children_;

    std::thread thread_;
    std::vector<std::shared_ptr<ConsumerCore>> listening_;
    /// Whose turn it is in `listening_`, and how many messages it has had in this turn.
    std::size_t turn_ = 0;
    int deliveredInTurn_ = 0;
    const ConsumerCore* delivering_ = nullptr;
    std::deque<PendingSend> pendingSends_;
    const ProducerCore* completing_ = nullptr;
};

/// For closing: an object whose broker is gone has nothing left to close there.
void ignoringFailure(auto step) {
    try {
        step();
    } catch (const jms::JMSException&) {
        return;
    }
}

} // namespace orchard::api
