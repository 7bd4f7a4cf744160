#pragma once

#include "core/base/alarm.hpp"

#include <optional>
#include <string>

namespace orchard::core {

/// The queue manager's time. The core reads no clock: whoever drives it sets `now` and `wallLead`.
struct Clock {
    /// Milliseconds that never jump. Every deadline is in them, stored ones too.
    Millis now = 0;
    /// How far the wall clock is ahead of `now`. It is 0 until somebody steps it, or another machine takes over.
    Millis wallLead = 0;
    Alarms alarms;

    /// For dates that people and other programs see.
    Millis wallNow() const { return now + wallLead; }
    /// Converts a time to the wall clock as it is set now. 0 means never, and stays 0.
    Millis wallTime(Millis time) const { return time != 0 ? time + wallLead : 0; }

    /// These two carry `now` across a restart. `shared` is Store::sharedTime().
    std::string encode(std::optional<Millis> shared) const;
    void restore(std::string_view saved, std::optional<Millis> shared);
};

/// A date or a time of day in the machine's zone. The format is strftime's, and must give under 16 characters.
std::string localTime(Millis time, const char* format);

} // namespace orchard::core
