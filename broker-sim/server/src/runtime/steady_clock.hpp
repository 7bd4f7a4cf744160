#pragma once

#include "core/context.hpp"

#include <chrono>

namespace orchard::server {

/// Gives the core its time. That runs on evenly when the wall clock is stepped, and through a sleep of the machine.
class SteadyClock {
public:
    /// Goes on from where recovery has left the context's time.
    explicit SteadyClock(core::Context& context);

    /// Sets the time, and notes any step of the wall clock.
    void tick();

private:
    core::Context& context_;
    /// The core's time at which the machine started.
    std::chrono::nanoseconds origin_;
};

} // namespace orchard::server
