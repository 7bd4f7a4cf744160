#include "sockets/buffer_budget.hpp"

#include <malloc.h>

namespace orchard::server {

BufferBudget::Turn::Turn(BufferBudget& budget, Direction direction, std::function<void()> onRoom)
    : budget_(budget), direction_(direction), lapse_(budget.loop_.alarms(), [this] { end(); }),
      retry_(budget.loop_.alarms(), std::move(onRoom)) {}

BufferBudget::Turn::~Turn() {
    if (waiting_) {
        std::erase(budget_.waiting_, this);
    }
    end();
}

bool BufferBudget::Turn::mustWait(std::size_t bytes) const {
    const std::size_t alongside = budget_.held_[direction_] - held_;
    const std::size_t opposite = budget_.held_[direction_ == In ? Out : In];
    const bool mustYield = held_ > 0 && !budget_.waiting_.empty();
    return mustYield || (alongside > 0 && alongside + bytes > budget_.limitOfOneDirection()) ||
           (opposite > 0 && std::max(opposite, bytes) > budget_.huge());
}

bool BufferBudget::Turn::request(std::size_t bytes) {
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
    budget_.held_[direction_] += bytes - std::exchange(held_, bytes);
    lapse_.set(now + longestTurn);
    return true;
}

void BufferBudget::Turn::end() {
    if (held_ == 0) {
        return;
    }
    const core::Millis now = budget_.loop_.now();
    budget_.held_[direction_] -= std::exchange(held_, 0);
    lapse_.cancel();
    for (Turn* turn : std::exchange(budget_.waiting_, {})) {
        yieldedAt_ = turn != this ? now : yieldedAt_;
        turn->waiting_ = false;
        turn->retry_.set(now);
    }
}

BufferBudget::Account::Account(BufferBudget& budget, std::function<void()> onInputRoom,
                               std::function<void()> onOutputRoom)
    : budget_(budget), memory_(budget.env_.memory, idleSocketCost), input_(budget, In, std::move(onInputRoom)),
      output_(budget, Out, std::move(onOutputRoom)) {
    ++budget_.sockets_;
}

bool BufferBudget::Account::requestInput(std::size_t size) {
    const bool isGranted = input_.request(size);
    inputGranted_ = isGranted ? size : inputGranted_;
    return isGranted;
}

void BufferBudget::Account::endInput() {
    inputGranted_ = 0;
    input_.end();
}

bool BufferBudget::emptyCache() {
    manager_.messages().evictAll();
    if (manager_.journal().unsyncedBytes() > limitOfOneDirection()) {
        return false;
    }
    // A huge buffer is mapped afresh, and cannot use the holes that the bodies have left.
    malloc_trim(0);
    return true;
}

} // namespace orchard::server
