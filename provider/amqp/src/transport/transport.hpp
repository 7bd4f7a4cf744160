#pragma once

#include "mapping/addresses.hpp"
#include "transport/conditions.hpp"
#include "transport/engine.hpp"

#include <common/lifecycle.hpp>

#include <thread>

namespace orchard::amqp {

class Channel;

/// The AMQP connection of one JMS connection, and the thread that reads it and brings it back.
class Transport final : public common::Lifecycle {
public:
    /// Connects. Throws JMSException.
    Transport(api::Settings factory, std::string container, api::ConnectionEvents& events);
    ~Transport() { close(); }

    // These need no lock.

    void close();
    Addresses& addresses() { return addresses_; }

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
    /// The client id is the container id, which AMQP sends only on opening. So a new one needs a new connection.
    void setClientId(Lock& lock, const std::string& clientId);
    /// Empty if there is none.
    const std::string& clientId() const { return clientId_; }

    /// Changes when the socket is given up, which frees all of Proton's objects.
    std::uint64_t epoch() const { return epoch_; }
    /// Only while there is a socket.
    pn_connection_t* connection() const { return engine_->connection(); }
    void flush();
    std::size_t unsent() const { return engine_ ? engine_->unsent() : 0; }
    std::uint64_t sent() const { return engine_ ? engine_->sent() : 0; }
    /// Has Link::onTimer() called for every link, by then at the latest.
    void setTimer(Deadline time);
    /// Gives up the socket.
    void abortConnection(const std::string& why);
    /// For names and tags that must be unique on the connection.
    std::uint64_t nextNumber() { return ++count_; }

    void add(const Lock&, Channel& channel) { channels_.push_back(&channel); }
    void remove(const Lock&, Channel& channel) { std::erase(channels_, &channel); }

private:
    void reach(Lock& lock);
    void tryAddress(Lock& lock, const net::Address& address);
    void setUp(Lock& lock, const std::string& address, Deadline deadline);
    /// Throws Interrupted if the socket is lost first.
    void pollUntil(Lock& lock, const std::function<bool()>& done, Deadline deadline);
    /// Connects again with a new container id. Meanwhile the state is SettingUp.
    void reconnectWithNewId(Lock& lock);

    void run();
    void pollOnce(Lock& lock, Deadline deadline);
    void dispatch(pn_event_t* event);
    void closedBy(pn_condition_t* cause);
    void dropEngine();
    void announceState() override;

    Addresses addresses_{factory_};
    std::once_flag closed_;
    bool loginRefused_ = false;
    std::string container_;
    std::string clientId_;
    Broker broker_;
    /// Shared with the thread while it polls.
    std::shared_ptr<Engine> engine_;
    std::uint64_t epoch_ = 0;
    std::uint64_t count_ = 0;
    std::vector<Channel*> channels_;
    Deadline timer_ = never;
    std::thread thread_;
};

} // namespace orchard::amqp
