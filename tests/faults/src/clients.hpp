#pragma once

#include <faults/history.hpp>
#include <support/broker_process.hpp>
#include <support/proxy.hpp>

#include <array>
#include <deque>
#include <random>

namespace orchard::faults {

/// The client processes of a fault run, each with its own proxy to each of the broker's ports.
/// Failures throw std::runtime_error.
class Clients {
public:
    /// The publishers come first. The role of a consumer starts with its sink.
    static constexpr std::array roles{"send",        "send-async",    "send-transacted",
                                      "clones-auto", "clones-client", "clones-transacted",
                                      "clones-slow", "relay",         "ledger"};
    static constexpr std::size_t publishers = 3;

    /// With `usesTables` they find the broker through a CCDT, whose short heartbeat counts in standard mode too.
    Clients(const test::BrokerAddress& broker, unsigned seed, bool usesTables);

    test::Proxy& proxy(std::size_t index, std::size_t port) { return clients_.at(index).proxies.at(port); }
    /// Kills it, and starts another.
    void restart(std::size_t index);
    /// Spurs the publishers, and waits until this one has written so many more lines.
    void awaitWork(std::size_t index, std::size_t lines);

    /// Kills all the consumers of a sink.
    void takeDown(std::string_view sink);
    void bringUp(std::string_view sink);
    /// Those that start from now on have another selector, and fail on other messages.
    void upgrade(const std::string& sink) { ++releases_[sink]; }

    /// These let them finish their work.
    void endPublishers();
    void endConsumers() { end(publishers, roles.size()); }

    /// Of all the processes so far.
    std::vector<Log> logs() const;

private:
    struct Client {
        std::deque<test::Proxy> proxies;
        std::optional<test::Process> process;
    };

    /// A connection name list, or the path of a CCDT.
    std::string serversOf(std::size_t index) const;
    void start(std::size_t index);
    void kill(std::size_t index);
    void end(std::size_t first, std::size_t last);
    void collect(std::size_t index, const test::Outcome& outcome, int expectedExitCode);

    std::mt19937 random_;
    bool usesTables_;
    test::TemporaryFolder tables_;
    std::array<Client, roles.size()> clients_;
    std::map<std::string, int> releases_;
    int started_ = 0;
    std::vector<Log> ended_;
};

} // namespace orchard::faults
