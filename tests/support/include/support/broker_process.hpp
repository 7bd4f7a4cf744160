#pragma once

#include "support/broker_address.hpp"
#include "support/reserved_port.hpp"
#include "support/temporary_folder.hpp"

#include <optional>

namespace orchard::test {

/// `orchard serve` on a free loopback port, with temporary data. Failures throw std::runtime_error.
class BrokerProcess : public BrokerAddress {
public:
    /// Returns once it accepts clients. The arguments, such as a name or --dev, are given at every start.
    /// `program` stands in for the `orchard` command of this build.
    explicit BrokerProcess(Arguments serveArguments = {}, std::string program = {});

    /// SIGKILL.
    void kill();
    /// SIGTERM.
    Outcome stop();
    /// Starts it again, on the same port and data. One that is still running is killed first.
    void restart();

    std::string dataFolder() const { return folder_.path("data"); }
    /// For its log, its id and other signals.
    Process& process() { return *process_; }

private:
    Arguments serveArguments_;
    std::string program_;
    ReservedPort reserved_;
    TemporaryFolder folder_;
    std::optional<Process> process_;
};

} // namespace orchard::test
