#include <faults/fault_run.hpp>

#include "administrator.hpp"
#include "replicated_site.hpp"

#include <faults/broker.hpp>

#include <fstream>

namespace orchard::faults {
namespace {

using test::Proxy;

constexpr int faultsPerOperation = 4;

class Run {
public:
    explicit Run(const RunOptions& options) : options_(options), random_(options.seed) {
        test::Arguments arguments = options.pages ? test::Arguments{"--memory", "39790KiB"} : test::Arguments{};
        if (options.standard) {
            arguments.emplace_back("--standard");
        }
        const std::string program = options.simulatedDisk || options.pages ? faultyOrchard() : "";
        std::function<void()> settle;
        if (options.replicated) {
            test::Command serve = test::orchardCommand(arguments);
            serve.arguments.front() = program.empty() ? serve.arguments.front() : program;
            site_.emplace(serve, options.takeoverSeconds, seed());
            settle = [this] { site_->settle(); };
        } else {
            broker_.emplace(arguments, program);
        }
        Administrator::prepare(address());
        prepareDisk();
        clients_.emplace(address(), seed(), options.standard);
        const auto strike = [this] {
            ++result_.faults[site_ ? site_->strike() : strikeBroker(upTo(options_.simulatedDisk ? 8 : 2))];
            ++result_.faultsInOperations;
        };
        administrator_.emplace(address(), *clients_, seed(), strike, settle);
    }

    RunResult run() try {
        if (options_.losesOneMessage) {
            result_.lostOnPurpose = administrator_->loseOneMessage();
        }
        for (int count = 1; count <= options_.faults; ++count) {
            if (options_.pages && count % 2 == 1) {
                buildBacklog(upTo(1) == 0 ? "clones" : "relay");
            }
            // One fault in four strikes while the last is still being repaired.
            if (options_.withoutSyncing || upTo(3) != 0) {
                clients_->awaitWork(upTo(Clients::publishers - 1), 2 + upTo(20));
            }
            result_.faultsWhilePaged += options_.pages && isPaged() ? 1 : 0;
            ++result_.faults[strike()];
            if (count % faultsPerOperation == 0) {
                ++result_.operations[administrator_->operate(options_.standard)];
            }
        }
        clients_->endPublishers();
        awaitDrained();
        clients_->endConsumers();
        administrator_->takeStock();
        result_.verdict = check(gatherLogs(), {"clones", "relay", "ledger"}, {{"ledger", "relay"}});
        if (!options_.standard && result_.verdict.interruptedCalls > 0) {
            result_.verdict.violations["error"].emplace_back("the outcome of a call stayed unknown");
        }
        return result_;
    } catch (const std::exception& error) {
        gatherLogs();
        throw std::runtime_error(error.what() +
                                 (site_ ? site_->describe() : "\nthe broker: " + broker_->process().kill().describe()));
    }

private:
    std::size_t upTo(std::size_t most) { return std::uniform_int_distribution<std::size_t>(0, most)(random_); }
    unsigned seed() { return static_cast<unsigned>(random_()); }

    const test::BrokerAddress& address() const { return site_ ? site_->address() : *broker_; }

    void prepareDisk() {
        if (options_.withoutSyncing) {
            orderDisk(*broker_, "ignore-syncs");
        }
    }

    bool isPaged() const {
        return test::run(address().client({"mqsc"}), "DISPLAY QSTATUS(*) WHERE(PAGED GT 0)").out.find("QUEUE(") !=
               std::string::npos;
    }

    void buildBacklog(const char* sink) {
        clients_->takeDown(sink);
        for (int tries = 0; tries < 20 && (tries == 0 || !isPaged()); ++tries) {
            clients_->awaitWork(0, 40);
        }
        clients_->bringUp(sink);
    }

    void requireBroker() {
        if (!broker_->process().isRunning()) {
            throw std::runtime_error("the broker has ended by itself");
        }
    }

    std::string strike() {
        if (site_) {
            return ++strikes_ % 6 != 0 ? site_->strike() : upTo(2) != 0 ? strikeLink(upTo(9)) : killClient();
        }
        requireBroker();
        const std::size_t choice = options_.withoutSyncing ? 16 : upTo(options_.simulatedDisk ? 21 : 15);
        return choice < 10 ? strikeLink(choice) : choice < 13 ? killClient() : strikeBroker(choice - 13);
    }

    std::string strikeLink(std::size_t choice) {
        Proxy& proxy = clients_->proxy(upTo(Clients::roles.size() - 1), site_ ? site_->settle() : 0);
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

    std::string killClient() {
        clients_->restart(upTo(Clients::roles.size() - 1));
        return "client killed";
    }

    std::string strikeBroker(std::size_t choice) {
        requireBroker();
        std::string fault = "power lost";
        if (choice == 0) {
            fault = "broker stopped";
            if (broker_->stop().exitCode != 0) {
                throw std::runtime_error("the broker did not stop in order");
            }
        } else if (choice < 3) {
            fault = "broker killed";
            broker_->kill();
        } else if (choice == 8) {
            fault = "sync failed";
            orderDisk(*broker_, "fail-sync-after " + std::to_string(upTo(5)));
            if (broker_->process().wait().exitCode != EXIT_FAILURE) {
                throw std::runtime_error("the broker went on after a failed sync");
            }
        } else {
            const int survivingPercent = options_.withoutSyncing ? 0 : static_cast<int>(upTo(2)) * 45;
            losePower(*broker_, survivingPercent, seed());
        }
        // A broker that does not sync forgets their sessions too, which would only end them with an error.
        for (std::size_t index = 0; options_.withoutSyncing && index < Clients::roles.size(); ++index) {
            clients_->restart(index);
        }
        broker_->restart();
        prepareDisk();
        return fault;
    }

    void awaitDrained() const {
        std::string report;
        const auto isDrained = [&] {
            std::this_thread::sleep_for(test::Duration(200)); // each look starts a process
            report = test::run(address().client({"mqsc"}), "DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)").out;
            return report.find("QUEUE(LEDGER)") == std::string::npos &&
                   report.find("MANAGED.DURABLE") == std::string::npos &&
                   report.find("command read.") != std::string::npos;
        };
        // A long run leaves a backlog, so the wait lasts for as long as that shrinks.
        for (std::string before; !test::waitUntil(isDrained); before = report) {
            if (report == before) {
                throw std::runtime_error("the consumers have not drained the broker: " + report);
            }
        }
    }

    std::vector<Log> gatherLogs() const {
        std::vector<Log> logs = clients_->logs();
        logs.push_back(administrator_->log());
        if (site_) {
            logs.push_back(site_->log());
        }
        if (const char* path = std::getenv("ORCHARD_FAULT_HISTORY")) {
            std::ofstream file(path);
            for (std::size_t process = 0; process < logs.size(); ++process) {
                for (const std::string& line : logs[process]) {
                    file << line << " #" << process << '\n';
                }
            }
        }
        return logs;
    }

    RunOptions options_;
    std::mt19937 random_;
    /// One of these two.
    std::optional<test::BrokerProcess> broker_;
    std::optional<ReplicatedSite> site_;
    std::optional<Clients> clients_;
    std::optional<Administrator> administrator_;
    int strikes_ = 0;
    RunResult result_;
};

std::string listed(const std::map<std::string, int>& counts) {
    std::string text;
    for (const auto& [name, count] : counts) {
        text += (text.empty() ? "" : ", ") + name + " " + std::to_string(count);
    }
    return text;
}

} // namespace

RunResult runWithFaults(const RunOptions& options) {
    return Run(options).run();
}

Verdict pauseAnOwner(bool withoutFencing) {
    ReplicatedSite site(test::orchardCommand({}), {300, 1.5}, 1);
    if (withoutFencing) {
        site.removeFence();
    }
    site.pausePastTakeover();
    return check({site.log()}, {});
}

std::string RunResult::describe() const {
    return listed(faults) + "\n" + listed(operations) + "; faults in the middle of those " +
           std::to_string(faultsInOperations) + "; while queues were paged " + std::to_string(faultsWhilePaged) + "\n" +
           verdict.describe();
}

} // namespace orchard::faults
