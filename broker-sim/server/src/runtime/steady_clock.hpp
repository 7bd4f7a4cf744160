#pragma once

#include "core/queue_manager.hpp"

#include <chrono>

namespace orchard::server {

inline core::Millis wallClock() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

/// Gives the core its time. That runs on evenly when the wall clock is stepped, and through a sleep of the machine.
class SteadyClock {
public:
    /// Goes on from where recovery has left the core's time.
    explicit SteadyClock(core::QueueManager& manager);

    /// Sets the time, and notes any step of the wall clock.
    void tick();

private:
    core::QueueManager& manager_;
    core::Environment& env_ = manager_.env();
    /// The core's time at which the machine started.
    std::chrono::nanoseconds origin_;
};

} // namespace orchard::server
