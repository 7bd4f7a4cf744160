#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace orchard::api {

/// Decides how long a call that has taken the last message waits for the next, before it clears the descriptor. Behind
/// a backlog that is much cheaper than being woken through the session's thread.
class Linger {
public:
    void noteTaken() { ++taken_; }

    /// It grows with the messages since the last wait, so that few are held up by it.
    std::chrono::microseconds nextLength() {
        constexpr std::int64_t shortest = 50, longest = 200, forEach = 3;
        const std::int64_t taken = std::exchange(taken_, 0);
        const bool isSkipped = taken == 0 || std::exchange(toSkip_, std::max(toSkip_ - 1, 0)) > 0;
        return std::chrono::microseconds{isSkipped ? 0 : std::min(shortest + forEach * taken, longest)};
    }

    /// After waits in vain it is tried more and more seldom.
    void noteOutcome(bool hasMessage) {
        constexpr int mostMisses = 10, forgiven = 3;
        misses_ = hasMessage ? 0 : std::min(misses_ + 1, mostMisses);
        toSkip_ = (1 << misses_) >> forgiven;
    }

private:
    std::int64_t taken_ = 0;
    int misses_ = 0;
    int toSkip_ = 0;
};

} // namespace orchard::api
