#pragma once

#include "support/broker_address.hpp"

#include <optional>

namespace orchard::test {

/// Keeps the system from giving a loopback port to anybody else. Only a server that asks for it can listen there.
class ReservedPort {
public:
    /// 0 picks a free one.
    explicit ReservedPort(std::uint16_t number = 0);
    ReservedPort(const ReservedPort&) = delete;
    ~ReservedPort();

    std::uint16_t number() const { return number_; }

private:
    int socket_;
    std::uint16_t number_;
};

/// `orchard serve --store`, whose port is known while it stands by. Failures throw std::runtime_error.
class DatabaseBroker : public BrokerAddress {
public:
    /// Calls start(). `serve` has the program and any further arguments and environment.
    explicit DatabaseBroker(const std::string& url, Command serve = orchardCommand({}));

    /// Returns once it is active or stands by. One that is still running is killed first.
    void start();
    Process& process() { return *process_; }
    /// By its log, so one that is paused stays active.
    bool isActive() const;
    void awaitActive() const;

private:
    ReservedPort reserved_;
    Command serve_;
    std::optional<Process> process_;
};

} // namespace orchard::test
