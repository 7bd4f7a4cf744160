#pragma once

#include "support/broker_address.hpp"
#include "support/reserved_port.hpp"

#include <optional>

namespace orchard::test {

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
