#pragma once

#include "core/base/alarm.hpp"

#include <algorithm>
#include <utility>

namespace orchard::core {

/// The long work that one turn of the event loop may do, in steps of about a microsecond or two. It is full again
/// when the time has moved on.
struct TurnSteps {
    static constexpr std::size_t full = 4096;

    Millis filledAt = 0;
    std::size_t steps = 0;
};

/// One job's part of a turn. It has a few steps of its own, so that a short job never waits for a long one.
class Slice {
public:
    Slice(TurnSteps& shared, Millis now) : shared_(shared), now_(now) {}

    /// Whether the job may go on with a message of this size. If not, it goes on from an alarm.
    bool take(std::size_t bytes) { return takeSteps(1 + bytes / bytesPerStep); }
    bool takeSteps(std::size_t count) {
        if (own_ == 0 && shared_.filledAt != now_) {
            shared_ = {now_, TurnSteps::full};
        }
        std::size_t& steps = own_ > 0 ? own_ : shared_.steps;
        return std::exchange(steps, steps - std::min(steps, count)) > 0;
    }

private:
    static constexpr std::size_t bytesPerStep = 8 << 10;

    TurnSteps& shared_;
    Millis now_;
    std::size_t own_ = 16;
};

} // namespace orchard::core
