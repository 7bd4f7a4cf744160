#include "transit_budget.hpp"

#include <utility>

namespace orchard::server {

TransitBudget::Turn::Turn(TransitBudget& budget, EventLoop& loop, std::function<void()> onChance)
    : budget_(budget), loop_(loop), onChance_(std::move(onChance)), lapse_(loop.alarms(), [this] { end(); }),
      retry_(loop.alarms(), onChance_) {}

TransitBudget::Turn::~Turn() {
    if (waiting_) {
        std::erase(budget_.waiting_, this);
    }
    end();
}

bool TransitBudget::Turn::request(std::size_t bytes) {
    constexpr core::Millis longestTurn = 2000;
    const core::Millis now = loop_.now();
    if (yieldedAt_ == now) {
        retry_.set(now + 1);
        return false;
    }
    const std::size_t others = budget_.held_ - held_;
    const bool mustYield = held_ > 0 && !budget_.waiting_.empty();
    if (mustYield || (others > 0 && others + bytes > budget_.limit_)) {
        if (!std::exchange(waiting_, true)) {
            budget_.waiting_.push_back(this);
        }
        return false;
    }
    held_ = bytes;
    budget_.held_ = others + bytes;
    lapse_.set(now + longestTurn);
    return true;
}

void TransitBudget::Turn::end() {
    if (held_ == 0) {
        return;
    }
    budget_.held_ -= std::exchange(held_, 0);
    lapse_.cancel();
    for (Turn* turn : std::exchange(budget_.waiting_, {})) {
        yieldedAt_ = turn != this ? loop_.now() : yieldedAt_;
        turn->waiting_ = false;
        turn->onChance_();
    }
}

} // namespace orchard::server
