#pragma once

#include "core/alarm.hpp"

#include <string>

namespace orchard::core {

/// A date or a time of day in the machine's zone. The format is strftime's, and must give under 16 characters.
std::string localTime(Millis time, const char* format);

} // namespace orchard::core
