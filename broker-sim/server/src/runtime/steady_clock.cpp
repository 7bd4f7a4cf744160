#include "runtime/steady_clock.hpp"

#include <ctime>

namespace orchard::server {
namespace {

using namespace std::chrono;

/// Gradual corrections move the wall clock and the uptime alike, so a larger difference means that the clock was set.
constexpr core::Millis smallestStep = 10;

nanoseconds uptime() {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

/// By the wall clock. A pause between the two readings only makes it later, so the earliest of a few is right.
nanoseconds bootTime() {
    nanoseconds earliest = nanoseconds::max();
    for (int reading = 0; reading < 4; ++reading) {
        const nanoseconds up = uptime();
        earliest = std::min<nanoseconds>(earliest, system_clock::now().time_since_epoch() - up);
    }
    return earliest;
}

} // namespace

SteadyClock::SteadyClock(core::QueueManager& manager)
    : manager_(manager), origin_(std::max<nanoseconds>(bootTime() - milliseconds(env_.clock.wallLead),
                                                       milliseconds(env_.now()) - uptime())) {
    tick();
    manager_.saveClock();
}

void SteadyClock::tick() {
    env_.clock.now = floor<milliseconds>(origin_ + uptime()).count();
    if (std::abs(wallClock() - env_.wallNow()) < smallestStep) {
        return;
    }
    const core::Millis step = round<milliseconds>(bootTime() - origin_).count() - env_.clock.wallLead;
    if (std::abs(step) < smallestStep) { // The thread was only held up.
        return;
    }
    env_.clock.wallLead += step;
    manager_.saveClock();
    env_.info("the system clock was set {} by {} ms; delays and lifetimes keep their length",
              step > 0 ? "forward" : "back", std::abs(step));
}

} // namespace orchard::server
