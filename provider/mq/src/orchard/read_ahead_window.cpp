#include "orchard/read_ahead_window.hpp"

#include <algorithm>

namespace orchard::mq {
namespace {

using namespace std::chrono_literals;

/// A window holds about this much work.
constexpr std::chrono::microseconds horizon = 100ms;
constexpr auto shortestSample = 25ms;
/// Limits growth, so that a few quick messages do not fetch thousands of slow ones.
constexpr std::int64_t mostGrowth = 8;

} // namespace

void ReadAheadWindow::noteTaken() {
    // A fast consumer reads the clock seldom.
    constexpr std::int32_t fast = largestWindow / 2, stride = 16;
    if (!busySince_) {
        busySince_ = Clock::now();
    } else if (++finished_ % stride == 0 || window_ < fast) {
        const Deadline now = Clock::now();
        measure(now);
        busySince_ = now;
    }
}

void ReadAheadWindow::noteIdle() {
    if (busySince_) {
        ++finished_;
        measure(Clock::now());
        busySince_.reset();
    }
}

void ReadAheadWindow::measure(Deadline now) {
    busy_ += now - *busySince_;
    if (busy_ < shortestSample && finished_ < window_ / 2) {
        return;
    }
    microsecondsEach_ = std::max<std::int64_t>(busy_ / finished_ / 1us, 1);
    window_ = static_cast<std::int32_t>(std::clamp<std::int64_t>(
        horizon.count() / microsecondsEach_, 1, std::min<std::int64_t>(mostGrowth * window_, largestWindow)));
    busy_ = {};
    finished_ = 0;
}

} // namespace orchard::mq
