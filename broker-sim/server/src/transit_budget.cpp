#include "transit_budget.hpp"

#include <algorithm>
#include <utility>

#include <malloc.h>

namespace orchard::server {

TransitBudget::Turn::Turn(TransitBudget& budget, Way way, std::function<void()> onChance)
    : budget_(budget), way_(way), lapse_(budget.loop_.alarms(), [this] { end(); }),
      retry_(budget.loop_.alarms(), std::move(onChance)) {}

TransitBudget::Turn::~Turn() {
    if (waiting_) {
        std::erase(budget_.waiting_, this);
    }
    end();
}

bool TransitBudget::Turn::mustWait(std::size_t bytes) const {
    const std::size_t sameWay = budget_.held_[way_] - held_;
    const std::size_t otherWay = budget_.held_[way_ == In ? Out : In];
    const bool mustYield = held_ > 0 && !budget_.waiting_.empty();
    return mustYield || (sameWay > 0 && sameWay + bytes > budget_.limitOfOneWay()) ||
           (otherWay > 0 && std::max(otherWay, bytes) > budget_.huge());
}

bool TransitBudget::Turn::request(std::size_t bytes) {
    constexpr core::Millis longestTurn = 2000;
    constexpr core::Millis waitForDisk = 10;
    const core::Millis now = budget_.loop_.now();
    if (yieldedAt_ == now) {
        retry_.set(now + 1);
        return false;
    }
    if (mustWait(bytes)) {
        if (!std::exchange(waiting_, true)) {
            budget_.waiting_.push_back(this);
        }
        return false;
    }
    if (bytes > budget_.huge() && !budget_.emptyCache()) {
        retry_.set(now + waitForDisk);
        return false;
    }
    budget_.held_[way_] += bytes - std::exchange(held_, bytes);
    lapse_.set(now + longestTurn);
    return true;
}

void TransitBudget::Turn::end() {
    if (held_ == 0) {
        return;
    }
    const core::Millis now = budget_.loop_.now();
    budget_.held_[way_] -= std::exchange(held_, 0);
    lapse_.cancel();
    for (Turn* turn : std::exchange(budget_.waiting_, {})) {
        yieldedAt_ = turn != this ? now : yieldedAt_;
        turn->waiting_ = false;
        turn->retry_.set(now);
    }
}

bool TransitBudget::emptyCache() {
    context_.messages.evictAll();
    if (context_.journal.unsyncedBytes() > limitOfOneWay()) {
        return false;
    }
    // A huge buffer is mapped afresh, and cannot use the holes that the bodies have left.
    malloc_trim(0);
    return true;
}

} // namespace orchard::server
