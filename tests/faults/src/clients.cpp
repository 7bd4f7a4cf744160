#include "clients.hpp"

#include <faults/broker.hpp>

#include <algorithm>
#include <filesystem>

namespace orchard::faults {
namespace {

std::string sinkOf(std::size_t index) {
    const std::string role = Clients::roles.at(index);
    return role.substr(0, role.find('-'));
}

} // namespace

Clients::Clients(const test::BrokerAddress& broker, unsigned seed, bool usesTables)
    : random_(seed), usesTables_(usesTables) {
    for (std::size_t index = 0; index < roles.size(); ++index) {
        for (const std::uint16_t port : broker.ports()) {
            clients_.at(index).proxies.emplace_back(port);
        }
        start(index);
    }
}

std::string Clients::serversOf(std::size_t index) const {
    std::vector<std::uint16_t> ports;
    std::ranges::transform(clients_.at(index).proxies, std::back_inserter(ports), &test::Proxy::port);
    if (!usesTables_) {
        return test::BrokerAddress(ports).server();
    }
    return tables_.write(std::to_string(index) + ".json",
                         R"({"channel": [{"name": "SYSTEM.DEF.SVRCONN", "type": "clientConnection",
                             "connectionManagement": {"heartbeatInterval": 2},
                             "clientConnection": {"connection": [{"host": "127.0.0.1", "port": )" +
                             std::to_string(ports.front()) + "}]}}]}");
}

void Clients::start(std::size_t index) {
    const std::filesystem::path actor = std::filesystem::path(faultyOrchard()).replace_filename("faults.actor");
    const std::string role = roles.at(index);
    clients_.at(index).process.emplace(
        test::Command{{actor.string(), role, role + "." + std::to_string(++started_), serversOf(index),
                       std::to_string(random_()), std::to_string(releases_[sinkOf(index)])}});
}

void Clients::kill(std::size_t index) {
    collect(index, clients_.at(index).process->kill(), 128 + SIGKILL);
}

void Clients::restart(std::size_t index) {
    kill(index);
    start(index);
}

void Clients::awaitWork(std::size_t index, std::size_t lines) {
    for (std::size_t publisher = 0; publisher < publishers; ++publisher) {
        clients_.at(publisher).process->write("\n");
    }
    const test::Process& process = *clients_.at(index).process;
    if (!process.waitForLines(process.lineCount() + lines)) {
        const std::string out = process.out();
        throw std::runtime_error(std::string(roles.at(index)) +
                                 " has stopped working: " + out.substr(std::max<std::size_t>(out.size(), 400) - 400));
    }
}

void Clients::takeDown(std::string_view sink) {
    for (std::size_t index = 0; index < roles.size(); ++index) {
        if (sinkOf(index) == sink) {
            kill(index);
            // A stalled link would keep the subscription in use until a heartbeat is missed.
            std::ranges::for_each(clients_.at(index).proxies, &test::Proxy::cut);
        }
    }
}

void Clients::bringUp(std::string_view sink) {
    for (std::size_t index = 0; index < roles.size(); ++index) {
        if (sinkOf(index) == sink) {
            start(index);
        }
    }
}

void Clients::endPublishers() {
    for (Client& client : clients_) {
        std::ranges::for_each(client.proxies, &test::Proxy::resume);
    }
    for (std::size_t index = 0; index < publishers; ++index) {
        awaitWork(index, 10);
    }
    end(0, publishers);
}

void Clients::end(std::size_t first, std::size_t last) {
    for (std::size_t index = first; index < last; ++index) {
        clients_.at(index).process->closeInput();
    }
    for (std::size_t index = first; index < last; ++index) {
        collect(index, clients_.at(index).process->wait(), 0);
    }
}

void Clients::collect(std::size_t index, const test::Outcome& outcome, int expectedExitCode) {
    ended_.push_back(outcome.lines());
    if (outcome.exitCode != expectedExitCode) {
        ended_.back().push_back("0 error a client ended with " + std::to_string(outcome.exitCode) + ": " + outcome.err);
    }
    clients_.at(index).process.reset();
}

std::vector<Log> Clients::logs() const {
    std::vector<Log> logs = ended_;
    for (const Client& client : clients_) {
        if (client.process) {
            logs.push_back(client.process->lines());
        }
    }
    return logs;
}

} // namespace orchard::faults
