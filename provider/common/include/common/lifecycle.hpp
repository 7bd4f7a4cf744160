#pragma once

#include <common/errors.hpp>
#include <common/polling.hpp>

#include <atomic>
#include <condition_variable>

namespace orchard::common {

/// The base of each provider's transport. It owns the connection's lock and state, tells the application of a loss,
/// and decides when to reconnect and when to give up.
///
/// The lock guards the transport and all that is built on it. It is held over reads and writes, which never block,
/// but never over a wait, nor while a message is encoded or decoded.
class Lifecycle {
public:
    // These need no lock.

    Lock lock() const { return Lock{mutex_}; }
    const api::Settings& factory() const { return factory_; }
    /// CONNECTTIMEOUT, which also bounds each wait of a close.
    std::chrono::seconds timeout() const { return timeout_; }
    /// The end of SENDTIMEOUT, counted from now.
    Deadline sendDeadline() const { return sendTimeout_.count() > 0 ? Clock::now() + sendTimeout_ : never; }
    bool reconnects() const { return reconnect_ != api::ReconnectOption::Disabled; }
    bool isUp() const { return state_ == State::Up; }
    bool hasEnded() const { return state_ == State::Ended; }
    /// Null until the connection has ended.
    std::exception_ptr failure() const { return hasEnded() ? failure_ : nullptr; }
    /// Throws failure(), if there is one.
    void requireWorking() const { hasEnded() ? std::rethrow_exception(failure_) : void(); }

protected:
    enum class State { Down, SettingUp, Up, Ended };

    Lifecycle(api::Settings factory, api::ConnectionEvents& events)
        : factory_{std::move(factory)}, timeout_{factory_.number(api::Property::ConnectTimeout)}, events_{events} {}
    ~Lifecycle() = default;

    /// Tells the transport's users of each new state.
    virtual void announceState() = 0;
    void enter(State state);
    /// Ends the connection for good. While it is closing, the cause is replaced by "closed".
    void end(std::exception_ptr cause = {});
    /// The sockets of a connection that was up are gone. It goes down if it may reconnect, and otherwise ends.
    void handleLoss(const std::string& peer, bool mayReturn);
    /// Makes attempts 0 to `count` - 1 until one returns. If none does, the error tells of them all.
    /// A refused login ends the search, and so does a close.
    void tryInTurn(std::size_t count, const std::string& goal, const std::function<void(std::size_t)>& attempt) const;
    /// Repeats `attempt` until it returns, or the connection ends, or CLIENTRECONNECTTIMEOUT is over.
    void reconnect(Lock& lock, const std::string& peer, const std::function<void()>& attempt);

    const api::Settings factory_;
    const std::chrono::seconds timeout_;
    api::ConnectionEvents& events_;
    /// Fixed once the first connection is made.
    api::ReconnectOption reconnect_ = api::ReconnectOption::Disabled;
    std::atomic<State> state_ = State::Down;
    std::condition_variable stateChanged_;
    bool closing_ = false;
    /// Why the sockets were last given up.
    std::string loss_;
    /// Wakes the connection's thread.
    WakeUpEvent wakeUp_;

private:
    const std::chrono::seconds sendTimeout_{factory_.number(api::Property::SendTimeout)};
    mutable std::mutex mutex_;
    /// Set once, before the state becomes Ended.
    std::exception_ptr failure_;
};

} // namespace orchard::common
