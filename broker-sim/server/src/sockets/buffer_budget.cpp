#include "sockets/buffer_budget.hpp"

#include <numeric>

#include <malloc.h>

namespace orchard::server {
namespace {

/// With one conversation or channel agent.
constexpr std::size_t idleSocketCost = 8 << 10;

} // namespace

BufferBudget::Turn::Turn(BufferBudget& budget, Lane lane, std::function<void()> onRoom, std::function<void()> onRecall)
    : budget_(budget), lane_(lane), onRecall_(std::move(onRecall)),
      due_(budget.loop_.alarms(), [this] { recallIfWanted(); }), retry_(budget.loop_.alarms(), std::move(onRoom)) {}

BufferBudget::Turn::~Turn() {
    if (waiting_) {
        std::erase(budget_.waiting_, this);
    }
    end();
}

bool BufferBudget::Turn::clashesWithOtherLanes() const {
    const std::size_t others = std::reduce(budget_.held_.begin(), budget_.held_.end()) - budget_.held_[lane_];
    return others > 0 && std::max(others, wanted_) > budget_.huge();
}

bool BufferBudget::Turn::mustWait() const {
    const std::size_t alongside = budget_.held_[lane_] - held_;
    return (isHeld() && isWanted()) || (alongside > 0 && alongside + wanted_ > budget_.limitOfOneLane()) ||
           clashesWithOtherLanes();
}

bool BufferBudget::Turn::blocks(const Turn& waiter) const {
    return waiter.lane_ == lane_ || waiter.clashesWithOtherLanes();
}

bool BufferBudget::Turn::isWanted() const {
    return std::ranges::any_of(budget_.waiting_, [this](const Turn* waiter) { return blocks(*waiter); });
}

bool BufferBudget::Turn::request(std::size_t bytes) {
    constexpr core::Millis waitForDisk = 10;
    const core::Millis now = budget_.loop_.now();
    if (yieldedAt_ == now) {
        retry_.set(now + 1);
        return false;
    }
    wanted_ = bytes;
    if (mustWait()) {
        if (!std::exchange(waiting_, true)) {
            budget_.waiting_.push_back(this);
        }
        for (Turn* holder : std::exchange(budget_.overdue_, {})) {
            holder->due_.set(now);
        }
        return false;
    }
    if (bytes > budget_.huge() && !budget_.emptyCache()) {
        retry_.set(now + waitForDisk);
        return false;
    }
    if (std::exchange(waiting_, false)) {
        std::erase(budget_.waiting_, this);
    }
    budget_.held_[lane_] += bytes - std::exchange(held_, bytes);
    return true;
}

void BufferBudget::Turn::keepFor(core::Millis time) {
    std::erase(budget_.overdue_, this);
    due_.set(budget_.loop_.now() + time);
}

void BufferBudget::Turn::recallIfWanted() {
    if (!isWanted()) {
        budget_.overdue_.push_back(this);
        return;
    }
    ++budget_.recalls_[lane_];
    if (onRecall_) {
        onRecall_();
    }
    end();
}

void BufferBudget::Turn::end() {
    if (held_ == 0) {
        return;
    }
    const core::Millis now = budget_.loop_.now();
    budget_.held_[lane_] -= std::exchange(held_, 0);
    due_.cancel();
    std::erase(budget_.overdue_, this);
    for (Turn* turn : std::exchange(budget_.waiting_, {})) {
        yieldedAt_ = turn != this ? now : yieldedAt_;
        turn->waiting_ = false;
        turn->retry_.set(now);
    }
}

BufferBudget::Seat::Seat(BufferBudget& budget) : budget_(budget), memory_(budget.env_.memory, idleSocketCost) {
    ++budget_.sockets_;
}

BufferBudget::Account::Account(BufferBudget& budget, std::function<void()> onInputRoom,
                               std::function<void()> onOutputRoom)
    : seat_(budget), input_(budget, FromChannels, std::move(onInputRoom)),
      output_(budget, ToChannels, std::move(onOutputRoom)) {}

bool BufferBudget::Account::requestInput(std::size_t size) {
    const bool isGranted = input_.request(size);
    if (isGranted) {
        inputGranted_ = size;
        input_.keepFor(longestTurn);
    }
    return isGranted;
}

void BufferBudget::Account::endInput() {
    inputGranted_ = 0;
    input_.end();
}

bool BufferBudget::Account::requestOutput(std::size_t bytes) {
    const bool isGranted = output_.request(bytes);
    if (isGranted) {
        output_.keepFor(longestTurn);
    }
    return isGranted;
}

bool BufferBudget::emptyCache() {
    manager_.messages().evictAll();
    if (manager_.journal().unsyncedBytes() > limitOfOneLane()) {
        return false;
    }
    // A huge buffer is mapped afresh, and cannot use the holes that the bodies have left.
    malloc_trim(0);
    return true;
}

} // namespace orchard::server
