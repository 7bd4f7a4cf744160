#pragma once

#include <faults/history.hpp>
#include <support/database_broker.hpp>
#include <support/postgres.hpp>
#include <support/proxy.hpp>

#include <array>
#include <functional>
#include <random>

namespace orchard::faults {

/// Two processes of one queue manager, a PostgreSQL primary with a synchronous replica, and the faults that can strike
/// them. Each process reaches each database through a proxy of its own. Failures throw std::runtime_error.
class ReplicatedSite {
public:
    /// `serve` is as for test::DatabaseBroker. The first process starts as the active one.
    ReplicatedSite(const test::Command& serve, std::array<double, 2> takeoverSeconds, unsigned seed);

    const test::BrokerAddress& address() const { return address_; }
    /// Waits until one process confirms work and the other stands by, and returns the first one's index.
    std::size_t settle();

    /// Strikes with the next of its faults, which come in shuffled rounds, and names that. Returns once it has settled.
    std::string strike();
    /// Stops the active process with SIGSTOP until the other has taken over.
    void pausePastTakeover();
    /// From now on the database lets a former owner renew its lease and commit.
    void removeFence();

    /// What its witnesses saw.
    const Log& log() const { return log_; }
    /// The ends of the processes' logs.
    std::string describe();

private:
    struct Node {
        Node(const std::array<std::unique_ptr<test::Postgres>, 2>& databases, const test::Command& serve,
             double takeoverSeconds);

        void forLinks(const std::function<void(test::Proxy&)>& action) { std::ranges::for_each(links, action); }

        std::array<test::Proxy, 2> links;
        test::DatabaseBroker broker;
    };
    struct Fault {
        const char* name;
        void (ReplicatedSite::*strike)();
    };

    Node& active() { return nodes_.at(active_); }
    Node& standby() { return nodes_.at(1 - active_); }
    void waitUpTo(int milliseconds);

    void killActive();
    void killBoth();
    void killStandby();
    void stopActive();
    void pauseBriefly();
    void cutLinks();
    void loseReply();
    void loseRequest();
    void cutOffPastTakeover();
    void silencePastTakeover();
    void crashPrimary();
    void promoteReplica();

    void loseWhatTravels(test::Proxy::Way way);
    /// Has witnesses ask the former owner for more work between `disable` and `restore`, once it has been replaced.
    void overtake(const std::function<void()>& disable, const std::function<void()>& restore);

    std::mt19937 random_;
    std::array<std::unique_ptr<test::Postgres>, 2> databases_;
    std::size_t primary_ = 0;
    std::array<Node, 2> nodes_;
    std::size_t active_ = 0;
    test::BrokerAddress address_;
    std::vector<Fault> coming_;
    int witnesses_ = 0;
    Log log_;
};

} // namespace orchard::faults
