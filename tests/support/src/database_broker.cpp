#include "support/database_broker.hpp"

#include <system_error>

#include <netinet/in.h>
#include <unistd.h>

namespace orchard::test {

// Linux lets another socket with SO_REUSEADDR have the port, as long as this one does not listen.
ReservedPort::ReservedPort(std::uint16_t number) : socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(number), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int on = 1;
    if (::setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        ::bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        ::getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
        const int error = errno;
        ::close(socket_);
        throw std::system_error{error, std::generic_category(), "cannot reserve a port"};
    }
    number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() {
    ::close(socket_);
}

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
