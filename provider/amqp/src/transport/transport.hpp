#pragma once

#include "mapping/addresses.hpp"
#include "transport/conditions.hpp"
#include "transport/engine.hpp"

#include <atomic>
#include <condition_variable>
#include <thread>

namespace orchard::amqp {

class Channel;

/// The AMQP connection of one JMS connection, and the thread that reads it and brings it back.
///
/// One lock guards it, Proton's objects, and everything built on them. It is held over reads and writes, which never
/// block, and never over a wait, nor while a message is encoded or decoded.
class Transport {
public:
    /// Connects. Throws JMSException.
    Transport(api::Settings factory, std::string container, api::ConnectionEvents& events);
    ~Transport() { close(); }

    // These need no lock.

    void close();
    Lock lock() const { return Lock{mutex_}; }
    const api::Settings& factory() const { return factory_; }
    Addresses& addresses() { return addresses_; }
    /// CONNECTTIMEOUT, which also bounds each wait of a close.
    std::chrono::seconds timeout() const { return timeout_; }
    bool reconnects() const { return reconnect_ != api::ReconnectOption::Disabled; }
    bool hasEnded() const { return state_ == State::Ended; }
    /// Throws the cause once the connection has ended.
    void requireWorking() const;

    // The rest is used under the lock.

    struct Broker {
        /// Its container id, which the two servers of a replicated pair have in common.
        std::string identity;
        std::string address;
        bool isArtemis = false;
        bool sharesSubscriptions = false;
        bool delaysDelivery = false;
    };
    /// The one that was reached last.
    const Broker& broker() const { return broker_; }
    /// Connects anew if that is not the container id already, since AMQP says it only on opening.
    void setClientId(Lock& lock, const std::string& clientId);
    /// Empty if there is none.
    const std::string& clientId() const { return clientId_; }

    bool isUp() const { return state_ == State::Up; }
    /// Changes when the socket is given up, which ends every object of Proton's.
    std::uint64_t epoch() const { return epoch_; }
    /// Only while there is a socket.
    pn_connection_t* connection() const { return engine_->connection(); }
    void flush();
    std::size_t unsent() const { return engine_ ? engine_->unsent() : 0; }
    std::uint64_t sent() const { return engine_ ? engine_->sent() : 0; }
    /// Has Link::remind() called for every link, by then at the latest.
    void remindAt(Deadline time);
    /// Gives up the socket.
    void breakDown(const std::string& why);
    std::exception_ptr failure() const { return failure_; }
    /// For names and tags that must be unique on the connection.
    std::uint64_t nextNumber() { return ++count_; }

    void add(Channel& channel) { channels_.push_back(&channel); }
    void remove(Channel& channel) { std::erase(channels_, &channel); }

private:
    enum class State { Down, Renaming, Up, Ended };

    void reach(Lock& lock);
    void tryAddress(Lock& lock, const net::Address& address);
    void setUp(Lock& lock, const std::string& address, Deadline deadline);
    /// Throws Interrupted if the socket is lost first.
    void turnUntil(Lock& lock, const std::function<bool()>& done, Deadline deadline);
    void reconnect(Lock& lock);
    void rename(Lock& lock);

    void run();
    void turn(Lock& lock, Deadline deadline);
    void dispatch(pn_event_t* event);
    void closedBy(pn_condition_t* cause);
    void dropEngine();
    void enter(State state);
    void end(std::exception_ptr cause);

    const api::Settings factory_;
    const std::chrono::seconds timeout_;
    const api::ReconnectOption reconnect_;
    api::ConnectionEvents& events_;
    Addresses addresses_{factory_};

    mutable std::mutex mutex_;
    std::condition_variable stateChanged_;
    std::atomic<State> state_ = State::Down;
    bool closing_ = false;
    std::once_flag closed_;
    /// Why the socket was last given up.
    std::string loss_;
    bool loginRefused_ = false;
    /// Set once, before the state is Ended.
    std::exception_ptr failure_;

    std::string container_;
    std::string clientId_;
    Broker broker_;
    /// Shared with the thread while it polls.
    std::shared_ptr<Engine> engine_;
    std::uint64_t epoch_ = 0;
    std::uint64_t count_ = 0;
    std::vector<Channel*> channels_;
    Deadline reminder_ = never;
    common::Bell bell_;
    std::thread thread_;
};

} // namespace orchard::amqp
