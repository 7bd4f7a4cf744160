#pragma once

#include "transport/link.hpp"

#include <wire/resumption.hpp>

#include <atomic>
#include <condition_variable>
#include <map>
#include <thread>

namespace orchard::mq {

/// The sockets of one JMS connection, and the thread that tends them. They stand and fall together.
///
/// One lock guards it and everything built on it. It is held over reads and writes, which never block, and never
/// over a wait, nor while a message is encoded or decoded.
class Transport {
public:
    enum class Outlook { MayReturn, Final };
    /// How long bytes may wait for company.
    using Linger = std::chrono::milliseconds;

    Transport(api::Settings factory, api::ConnectionEvents& events);

    Lock lock() const { return Lock{mutex_}; }
    const api::Settings& factory() const { return factory_; }
    /// CONNECTTIMEOUT, which also bounds each wait of a close.
    std::chrono::seconds timeout() const { return timeout_; }

    // The rest is used under the lock, unless it says otherwise.

    const Route& route() const { return route_; }
    /// What the queue manager said of itself.
    const wire::InitialData& peer() const { return peer_; }
    const wire::extension::Identify& identity() const { return identity_; }
    void setClientId(const std::string& clientId);
    /// Fixed by connect(), after which it needs no lock.
    bool reconnects() const { return reconnect_ != api::ReconnectOption::Disabled; }
    /// Without the session's number.
    const wire::extension::Resume& resume() const { return resume_; }
    void noteCheckpoint(const wire::extension::Checkpoint& checkpoint);

    /// Reaches a queue manager and begins the first conversation. Throws JMSException.
    void connect(Lock& lock, Conversation& first);
    /// Begins another. Throws JMSException.
    void join(Lock& lock, Conversation& conversation);
    void leave(Lock& lock, Conversation& conversation);
    /// Ends the first conversation and the thread.
    void close(Lock& lock, Conversation& first);

    bool isUp() const { return state_ == State::Up; }
    /// Needs no lock.
    bool hasEnded() const { return state_ == State::Ended; }
    /// Whether the calling thread is the one that is connecting.
    bool isSettingUp() const { return state_ == State::SettingUp && settingUp_ == std::this_thread::get_id(); }
    /// Throws the cause once the connection has ended. Needs no lock.
    void requireWorking() const;
    std::exception_ptr failure() const { return failure_; }
    /// Waits, for a finite time, until no other thread is at work on the conversations.
    void awaitSettled(Lock& lock);

    /// Gives up every link.
    void breakDown(const std::string& why, Outlook outlook = Outlook::MayReturn);

    /// Has all that is written or deferred sent: now if the line was quiet, else together with what follows.
    void sendSoon(Linger linger);
    void wakeThread() { bell_.ring(); }

private:
    enum class State { Down, SettingUp, Up, Ended };
    static constexpr Linger noLinger = Linger::max();

    void reach(Lock& lock, const std::function<void(Lock&)>& beginConversations);
    void tryRoute(Lock& lock, const Route& route, const std::function<void(Lock&)>& beginConversations);
    std::shared_ptr<Link> linkWithRoom(Lock& lock);
    void closeLinks();
    void enter(State state);
    void end(std::exception_ptr cause);

    void run();
    void reconnect(Lock& lock);
    void restore(Lock& lock);
    void tendLinks(Lock& lock);
    void sendDeferred();

    const api::Settings factory_;
    const std::chrono::seconds timeout_;
    api::ConnectionEvents& events_;
    mutable std::mutex mutex_;
    std::condition_variable stateChanged_;
    std::atomic<State> state_ = State::Down;
    std::thread::id settingUp_;
    bool closing_ = false;
    /// Why the links last broke.
    std::string loss_;
    /// Set once, before the state is Ended.
    std::exception_ptr failure_;

    Route route_;
    wire::InitialData peer_;
    wire::extension::Identify identity_;
    api::ReconnectOption reconnect_ = api::ReconnectOption::Disabled;
    wire::extension::Resume resume_;
    std::string firstQueueManagerId_;
    /// The latest from each queue manager, by QMID.
    std::map<std::string, wire::extension::Checkpoint> checkpoints_;
    std::int64_t sessionCount_ = 0;
    std::vector<std::shared_ptr<Link>> links_;
    /// In the order of their beginning.
    std::vector<Conversation*> conversations_;
    /// These too are told of changes of state.
    std::vector<Conversation*> joining_;

    Bell bell_;
    Linger linger_ = noLinger;
    Linger nextLinger_ = noLinger;
    Deadline sendAt_ = never;
    std::thread thread_;
};

} // namespace orchard::mq
