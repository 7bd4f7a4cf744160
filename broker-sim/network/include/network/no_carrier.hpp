#pragma once

#include "network/carrier.hpp"

#include <stdexcept>

namespace orchard::network {

/// For a queue manager that only takes commands. Its alarms never ring, so no channel connects anywhere.
class NoCarrier final : public Carrier {
public:
    Connection& dial(const core::Definition& channel) override {
        throw std::logic_error("channel " + channel.name + " has no sockets to use");
    }
    core::Millis now() const override { return 0; }
    core::Alarms& alarms() override { return alarms_; }

private:
    core::Alarms alarms_;
};

} // namespace orchard::network
