#include "support/broker_process.hpp"

namespace orchard::test {

BrokerProcess::BrokerProcess(Arguments serveArguments, std::string program)
    : serveArguments_{std::move(serveArguments)}, program_{std::move(program)} {
    restart();
}

void BrokerProcess::kill() {
    process_->kill();
}

Outcome BrokerProcess::stop() {
    return process_->stop();
}

void BrokerProcess::restart() {
    Arguments arguments = serveArguments_;
    arguments.insert(arguments.begin(), {"serve", "--port", std::to_string(port_), "--data", dataFolder()});
    process_.reset();
    Command command = orchardCommand(arguments);
    if (!program_.empty()) {
        command.arguments.front() = program_;
    }
    process_.emplace(command);
    if (!process_->waitForLines(1) || !process_->out().starts_with("ready ")) {
        throw std::runtime_error{"the broker did not start: " + process_->kill().describe()};
    }
    const std::string ready = process_->lines().front();
    port_ = static_cast<std::uint16_t>(std::stoi(ready.substr(ready.rfind(':') + 1)));
}

std::string BrokerProcess::server() const {
    return "127.0.0.1(" + std::to_string(port_) + ")";
}

jms::ConnectionFactory BrokerProcess::connectionFactory() const {
    jms::ConnectionFactory factory;
    factory.setProperty("HOSTNAME", "127.0.0.1");
    factory.setProperty("PORT", port_);
    return factory;
}

Command BrokerProcess::client(Arguments arguments) const {
    arguments.insert(arguments.begin() + 1, {"--server", server()});
    return orchardCommand(arguments);
}

std::string BrokerProcess::runMqsc(std::string_view script) const {
    const Outcome outcome = run(client({"mqsc"}), script);
    if (outcome.exitCode != 0) {
        throw std::runtime_error{"MQSC failed: " + outcome.describe()};
    }
    return outcome.out;
}

} // namespace orchard::test
