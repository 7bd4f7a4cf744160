#pragma once

#include <algorithm>
#include <cstdint>

namespace orchard::wire {

/// The delay before a message that has failed is delivered again, in milliseconds.
struct BackOff {
    /// For `first`: REDELIVERYDELAY(AUTO).
    static constexpr std::int64_t automatic = -1;
    /// Under AUTO, so many failures are retried at once.
    static constexpr int promptRetries = 5;

    /// The delay doubles with each failure, from `first` up to `most`.
    std::int64_t first = automatic;
    std::int64_t most = 60'000;

    bool isAutomatic() const { return first < 0; }

    std::int64_t delayAfter(int failures) const {
        constexpr std::int64_t firstAutomatic = 100, longest = std::int64_t{1} << 40;
        const int delays = isAutomatic() ? failures - promptRetries : failures;
        if (delays <= 0) {
            return 0;
        }
        const std::int64_t start =
            isAutomatic() ? std::clamp<std::int64_t>(most, 0, firstAutomatic) : std::min(first, longest);
        return std::min(start << std::min(delays - 1, 20), std::clamp(most, start, longest));
    }
};

} // namespace orchard::wire
