#include "support/database_broker.hpp"

namespace orchard::test {

DatabaseBroker::DatabaseBroker(const std::string& url, Command serve) : BrokerAddress{{}}, serve_{std::move(serve)} {
    setPort(reserved_.number());
    serve_.arguments.insert(serve_.arguments.begin() + 1, {"serve", "--port", std::to_string(port()), "--store", url});
    start();
}

void DatabaseBroker::start() {
    process_.reset();
    process_.emplace(serve_);
    const auto hasStarted = [this] {
        return process_->lineCount() > 0 || process_->err().find(" stands by") != std::string::npos;
    };
    if (!waitUntil([&] { return hasStarted() || !process_->isRunning(); }) || !hasStarted()) {
        throw std::runtime_error{"the broker did not start: " + process_->kill().describe()};
    }
}

bool DatabaseBroker::isActive() const {
    const std::string log = process_->err();
    const std::size_t start = log.rfind(" has started on ");
    return process_->isRunning() && start != std::string::npos &&
           log.find(" is no longer active", start) == std::string::npos;
}

void DatabaseBroker::awaitActive() const {
    if (!waitUntil([this] { return isActive() || !process_->isRunning(); }) || !process_->isRunning()) {
        throw std::runtime_error{"the broker has not taken over: " + process_->err()};
    }
}

} // namespace orchard::test
