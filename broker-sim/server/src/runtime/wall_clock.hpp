#pragma once

#include "core/base/alarm.hpp"

#include <chrono>

namespace orchard::server {

inline core::Millis wallClock() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

} // namespace orchard::server
