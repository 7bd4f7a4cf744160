#pragma once

#include "support/process.hpp"
#include "support/temporary_folder.hpp"

#include <orchard/jms/connection_factory.hpp>

#include <optional>

namespace orchard::test {

/// `orchard serve` on a free loopback port, with temporary data. Failures throw std::runtime_error.
class BrokerProcess {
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

    std::uint16_t port() const { return port_; }
    /// The value for --server.
    std::string server() const;
    std::string dataFolder() const { return folder_.path("data"); }
    /// For its log, its id and other signals.
    Process& process() { return *process_; }

    jms::ConnectionFactory connectionFactory() const;
    /// A client command, such as {"send", "topic://a", "hello"}, aimed at this broker.
    Command client(Arguments arguments) const;
    /// Returns the report. Throws, with the report, if a command fails.
    std::string runMqsc(std::string_view script) const;

private:
    Arguments serveArguments_;
    std::string program_;
    TemporaryFolder folder_;
    std::uint16_t port_ = 0;
    std::optional<Process> process_;
};

} // namespace orchard::test
