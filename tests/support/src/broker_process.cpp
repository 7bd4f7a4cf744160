#include "support/broker_process.hpp"

namespace orchard::test {

BrokerProcess::BrokerProcess(Arguments serveArguments, std::string program)
    : BrokerAddress{{}}, serveArguments_{std::move(serveArguments)}, program_{std::move(program)} {
    setPort(reserved_.number());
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
    arguments.insert(arguments.begin(), {"serve", "--port", std::to_string(port()), "--data", dataFolder()});
    process_.reset();
    Command command = orchardCommand(arguments);
    if (!program_.empty()) {
        command.arguments.front() = program_;
    }
    process_.emplace(command);
    if (!process_->waitForLines(1) || !process_->out().starts_with("ready ")) {
        throw std::runtime_error{"the broker did not start: " + process_->kill().describe()};
    }
}

} // namespace orchard::test
