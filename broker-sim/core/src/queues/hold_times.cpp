#include "core/queues/hold_times.hpp"

#include <algorithm>

namespace orchard::core {

void HoldTimes::beginRun(std::size_t held, Millis now) {
    runs_.erase(runs_.begin(), held == 0 || runs_.empty() ? runs_.end() : runOf(held));
    runs_.push_back({given_, now});
}

void HoldTimes::noteRecalled() {
    if (--given_; !runs_.empty() && runs_.back().first == given_) {
        runs_.pop_back();
    }
}

std::vector<HoldTimes::Run>::const_iterator HoldTimes::runOf(std::size_t held) const {
    const auto later = std::ranges::upper_bound(runs_, given_ - std::min<std::uint64_t>(given_, held), {}, &Run::first);
    return later == runs_.begin() ? later : later - 1;
}

} // namespace orchard::core
