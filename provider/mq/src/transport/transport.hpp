#pragma once

#include "transport/dialect.hpp"
#include "transport/link.hpp"

#include <common/lifecycle.hpp>
#include <wire/resumption.hpp>

#include <map>
#include <thread>

namespace orchard::mq {

/// The sockets of one JMS connection, and the thread that polls them. When one socket is lost, all are given up.
/// What this adds to Lifecycle is used under the lock.
class Transport final : public Lifecycle {
public:
    /// How long output may be held back, so that more can be sent with it.
    using Linger = std::chrono::milliseconds;

    /// Is called once peer() is known. Throws JMSException.
    using ChooseDialect = std::unique_ptr<Dialect> (*)(Transport&);

    Transport(api::Settings factory, api::ConnectionEvents& events, ChooseDialect chooseDialect);

    /// It stays the same once connect() has returned, and then needs no lock.
    Dialect& dialect() const { return *dialect_; }
    const Route& route() const { return route_; }
    /// What the queue manager said of itself.
    const wire::InitialData& peer() const { return peer_; }
    const wire::extension::Identify& identity() const { return identity_; }
    void setClientId(const Lock&, const std::string& clientId);
    /// What each conversation sends to resume after a reconnection. It adds its own session number.
    const wire::extension::Resume& resume() const { return resume_; }
    void noteCheckpoint(const wire::extension::Checkpoint& checkpoint);

    /// Reaches a queue manager and begins the first conversation. Throws JMSException.
    void connect(Lock& lock, Conversation& first);
    /// Begins another. Throws JMSException.
    void join(Lock& lock, Conversation& conversation);
    void leave(Lock& lock, Conversation& conversation);
    /// Ends the first conversation and the thread.
    void close(Lock& lock, Conversation& first);

    /// Whether the calling thread is the one that is connecting.
    bool isSettingUp() const { return state_ == State::SettingUp && settingUp_ == std::this_thread::get_id(); }
    /// Waits, for a finite time, while the connection's thread is restoring the conversations.
    void awaitRestored(Lock& lock);

    /// Gives up every link.
    void abortConnection(const std::string& why, bool mayReturn = true);

    /// Sends all output: at once if the connection has been quiet, and otherwise within `linger`.
    void sendSoon(Linger linger);
    void wakeThread() { wakeUp_.signal(); }

private:
    static constexpr Linger noLinger = Linger::max();

    void reach(Lock& lock, const std::function<void()>& beginConversations);
    void tryRoute(Lock& lock, const Route& route, const std::function<void()>& beginConversations);
    std::shared_ptr<Link> linkWithRoom(Lock& lock);
    void closeLinks() { std::ranges::for_each(std::exchange(links_, {}), &Link::close); }
    void announceState() override;

    void run();
    void restore(Lock& lock);
    void pollLinks(Lock& lock);
    void sendDeferred();

    const ChooseDialect chooseDialect_;
    std::unique_ptr<Dialect> dialect_;
    std::thread::id settingUp_;
    Route route_;
    wire::InitialData peer_;
    wire::extension::Identify identity_;
    wire::extension::Resume resume_;
    std::string firstQueueManagerId_;
    /// The latest from each queue manager, by QMID.
    std::map<std::string, wire::extension::Checkpoint> checkpoints_;
    std::int64_t sessionCount_ = 0;
    std::vector<std::shared_ptr<Link>> links_;
    /// In the order in which they began.
    std::vector<Conversation*> conversations_;
    /// Those that are still logging in. They too are woken when the state changes.
    std::vector<Conversation*> joining_;

    Linger linger_ = noLinger;
    Linger nextLinger_ = noLinger;
    Deadline sendAt_ = never;
    std::thread thread_;
};

} // namespace orchard::mq
