#include "net/poll.hpp"

#include <algorithm>

namespace orchard::net {

void pollUntil(std::span<pollfd> wanted, Deadline deadline) {
    using Clock = Deadline::clock;
    constexpr Deadline never = Deadline::max();
    timespec limit{};
    if (deadline != never) {
        const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
        limit = {.tv_sec = left.count() / 1'000'000'000, .tv_nsec = left.count() % 1'000'000'000};
    }
    ppoll(wanted.data(), wanted.size(), deadline != never ? &limit : nullptr, nullptr);
}

} // namespace orchard::net
