#pragma once

#include "core/base/alarm.hpp"

#include <vector>

namespace orchard::core {

/// When a consumer was given the messages that it still holds, to within a quarter of a second. It supposes that the
/// oldest are settled first, so it only needs to be told how many are left.
class HoldTimes {
public:
    /// `held` does not include these yet.
    void noteGiven(std::size_t count, std::size_t held, Millis now) {
        if (held == 0 || runs_.empty() || now - runs_.back().since >= precision) {
            beginRun(held, now);
        }
        given_ += count;
    }
    /// The newest one has gone back.
    void noteRecalled();
    /// For `held` above 0.
    Millis oldest(std::size_t held) const { return runs_.empty() ? 0 : runOf(held)->since; }

private:
    static constexpr Millis precision = 250;

    struct Run {
        std::uint64_t first;
        Millis since;
    };

    void beginRun(std::size_t held, Millis now);
    std::vector<Run>::const_iterator runOf(std::size_t held) const;

    std::vector<Run> runs_;
    std::uint64_t given_ = 0;
};

} // namespace orchard::core
