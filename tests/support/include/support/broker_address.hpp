#pragma once

#include "support/process.hpp"

#include <orchard/jms/connection_factory.hpp>

namespace orchard::test {

/// How clients reach a queue manager that is at one of these loopback ports.
class BrokerAddress {
public:
    explicit BrokerAddress(std::vector<std::uint16_t> ports) : ports_{std::move(ports)} {}

    const std::vector<std::uint16_t>& ports() const { return ports_; }
    std::uint16_t port() const { return ports_.front(); }
    /// The value for --server.
    std::string server() const;

    jms::ConnectionFactory connectionFactory() const;
    /// A client command, such as {"send", "topic://a", "hello"}, aimed at this broker.
    Command client(Arguments arguments) const;
    /// Returns the report. Throws std::runtime_error, with the report, if a command fails.
    std::string runMqsc(std::string_view script) const;

protected:
    void setPort(std::uint16_t port) { ports_ = {port}; }

private:
    std::vector<std::uint16_t> ports_;
};

} // namespace orchard::test
