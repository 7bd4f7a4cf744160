#include <faults/fault_run.hpp>

#include <faults/broker.hpp>
#include <support/proxy.hpp>

#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>

namespace orchard::faults {
namespace {

using test::Proxy;

constexpr std::array roles{"send",         "send-async",       "send-transacted", "clone-auto",
                           "clone-client", "clone-transacted", "relay",           "ledger"};
constexpr std::size_t publishers = 3;

/// The short heartbeat lets a silent link be noticed within the run.
constexpr std::string_view objects = "DEFINE QLOCAL(LEDGER) MAXDEPTH(999999999)\n"
                                     "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) HBINT(2)\n";

class Run {
public:
    explicit Run(const RunOptions& options)
        : options_(options), random_(options.seed), broker_({}, options.simulatedDisk ? faultyOrchard() : "") {
        broker_.runMqsc(objects);
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("CLIENTID", "run");
        for (const char* name : {"clones", "relay"}) {
            factory.createConnection().createSession().createDurableConsumer(jms::Topic("orders"), name);
        }
        prepareDisk();
        for (std::size_t index = 0; index < roles.size(); ++index) {
            clients_.at(index).proxy.emplace(broker_.port());
            start(index);
        }
    }

    RunResult run() {
        for (int count = 0; count < options_.faults; ++count) {
            // One fault in four strikes while the last is still being repaired.
            if (options_.withoutSyncing || upTo(3) != 0) {
                awaitWork(clients_.at(upTo(publishers - 1)), 2 + upTo(20));
            }
            ++result_.faults[strike()];
        }
        finish();
        keepLogs();
        result_.verdict = check(logs_, {"clones", "relay", "ledger"});
        return result_;
    }

private:
    struct Client {
        std::optional<Proxy> proxy;
        std::optional<test::Process> process;
    };

    std::size_t upTo(std::size_t most) { return std::uniform_int_distribution<std::size_t>(0, most)(random_); }

    void start(std::size_t index) {
        Client& client = clients_.at(index);
        const std::filesystem::path actor = std::filesystem::path(faultyOrchard()).replace_filename("faults.actor");
        const std::string role = roles.at(index);
        client.process.emplace(test::Command{{actor.string(), role, role + "." + std::to_string(++started_),
                                              std::to_string(client.proxy->port()), std::to_string(random_())}});
    }

    void prepareDisk() {
        if (options_.withoutSyncing) {
            orderDisk(broker_, "ignore-syncs");
        }
    }

    void awaitWork(const Client& client, std::size_t lines) {
        if (!client.process->waitForLines(client.process->lineCount() + lines)) {
            fail("a publisher has stopped working: " +
                 client.process->out().substr(std::max<std::size_t>(client.process->out().size(), 400) - 400));
        }
    }

    [[noreturn]] void fail(const std::string& why) {
        for (Client& client : clients_) {
            logs_.push_back(client.process->lines());
        }
        keepLogs();
        throw std::runtime_error(why + "\nthe broker: " + broker_.process().kill().describe());
    }

    std::string strike() {
        const std::size_t choice = options_.withoutSyncing ? 16 : upTo(options_.simulatedDisk ? 21 : 15);
        if (!broker_.process().isRunning()) {
            fail("the broker has ended by itself");
        }
        return choice < 10   ? strikeLink(choice)
               : choice < 13 ? killClient(upTo(clients_.size() - 1))
                             : strikeBroker(choice - 13);
    }

    std::string strikeLink(std::size_t choice) {
        Proxy& proxy = *clients_.at(upTo(clients_.size() - 1)).proxy;
        const auto stallBriefly = [&](Proxy::Way way) {
            proxy.stall(way);
            (void)test::waitUntil([&] { return proxy.heldBack(way) > 0; }, test::Duration(300));
        };
        switch (choice) {
        case 0:
        case 1:
            proxy.cut();
            return "link cut";
        case 2:
        case 3:
        case 4:
            stallBriefly(Proxy::Way::ToClient);
            proxy.cut();
            return "reply lost";
        case 5:
            stallBriefly(Proxy::Way::ToBroker);
            proxy.cut();
            return "request lost";
        case 6:
        case 7:
            proxy.orphan();
            return "link half open";
        case 8:
            stallBriefly(Proxy::Way::Both);
            proxy.resume();
            return "link stalled";
        default:
            proxy.stall(); // until a heartbeat is missed
            return "link silent";
        }
    }

    std::string killClient(std::size_t index) {
        collect(clients_.at(index).process->kill(), 128 + SIGKILL);
        start(index);
        return "client killed";
    }

    std::string strikeBroker(std::size_t choice) {
        std::string fault = "power lost";
        if (choice == 0) {
            fault = "broker stopped";
            if (broker_.stop().exitCode != 0) {
                fail("the broker did not stop in order");
            }
        } else if (choice < 3) {
            fault = "broker killed";
            broker_.kill();
        } else if (choice == 8) {
            fault = "sync failed";
            orderDisk(broker_, "fail-sync-after " + std::to_string(upTo(5)));
            if (broker_.process().wait().exitCode != EXIT_FAILURE) {
                fail("the broker went on after a failed sync");
            }
        } else {
            const int survivingPercent = options_.withoutSyncing ? 0 : static_cast<int>(upTo(2)) * 45;
            losePower(broker_, survivingPercent, static_cast<unsigned>(random_()));
        }
        // A broker that does not sync forgets their sessions too, which would only end them with an error.
        for (std::size_t index = 0; options_.withoutSyncing && index < clients_.size(); ++index) {
            killClient(index);
        }
        broker_.restart();
        prepareDisk();
        return fault;
    }

    void collect(const test::Outcome& outcome, int expectedExitCode) {
        logs_.push_back(outcome.lines());
        if (outcome.exitCode != expectedExitCode) {
            logs_.back().push_back("0 error a client ended with " + std::to_string(outcome.exitCode) + ": " +
                                   outcome.err);
        }
    }

    void finish() {
        for (Client& client : clients_) {
            client.proxy->resume();
        }
        const auto end = [this](std::span<Client> some) {
            for (Client& client : some) {
                client.process->closeInput();
            }
            for (Client& client : some) {
                collect(client.process->wait(), 0);
            }
        };
        for (const Client& client : std::span(clients_).first(publishers)) {
            awaitWork(client, 10);
        }
        end(std::span(clients_).first(publishers));
        std::string report;
        const auto isDrained = [&] {
            std::this_thread::sleep_for(test::Duration(200)); // each look starts a process
            report = test::run(broker_.client({"mqsc"}), "DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)").out;
            return report.find("QUEUE(LEDGER)") == std::string::npos &&
                   report.find("MANAGED.DURABLE") == std::string::npos &&
                   report.find("command read.") != std::string::npos;
        };
        // A long run leaves a backlog, so the wait lasts for as long as that shrinks.
        for (std::string before; !test::waitUntil(isDrained); before = report) {
            if (report == before) {
                fail("the consumers have not drained the broker: " + report);
            }
        }
        end(std::span(clients_).subspan(publishers));
    }

    void keepLogs() const {
        if (const char* path = std::getenv("ORCHARD_FAULT_HISTORY")) {
            std::ofstream file(path);
            for (std::size_t process = 0; process < logs_.size(); ++process) {
                for (const std::string& line : logs_[process]) {
                    file << line << " #" << process << '\n';
                }
            }
        }
    }

    RunOptions options_;
    std::mt19937 random_;
    test::BrokerProcess broker_;
    std::array<Client, roles.size()> clients_;
    int started_ = 0;
    std::vector<Log> logs_;
    RunResult result_;
};

} // namespace

RunResult runWithFaults(const RunOptions& options) {
    return Run(options).run();
}

std::string RunResult::describe() const {
    std::string text;
    for (const auto& [fault, count] : faults) {
        text += (text.empty() ? "" : ", ") + fault + " " + std::to_string(count);
    }
    return text + "\n" + verdict.describe();
}

} // namespace orchard::faults
