#include "core/queues/pager.hpp"

namespace orchard::core {
namespace {

/// So few entries take less memory than a page of them would.
constexpr std::size_t fewestWorthPaging = 16;

} // namespace

void Pager::watch() {
    const MemoryBudget& memory = services_.env.memory;
    for (std::shared_ptr<Queue>& queue : services_.deep) {
        tasks_.push_back({std::move(queue), {memory.mostResident()}});
    }
    services_.deep.clear();
    // What the last round had to leave may be free to go by now.
    constexpr Millis betweenRounds = 2000;
    lowWater_ = services_.env.now() < roundEndedAt_ + betweenRounds ? std::min(lowWater_, memory.taken()) : 0;
    if (!round_ && tasksOfRound_ == 0 && memory.callsForPaging(lowWater_)) {
        round_.emplace();
    }
    if (round_ || !tasks_.empty()) {
        working_.setNoLaterThan(services_.env.now() + 1);
    }
}

bool Pager::goRound(Slice& slice) {
    const std::size_t head = std::min<std::size_t>(blockSize, services_.env.memory.mostResident() - 1);
    for (auto each = queues_.lower_bound(*round_); each != queues_.end(); ++each) {
        if (!slice.takeSteps(1)) {
            round_ = (*each)->name();
            return false;
        }
        const std::shared_ptr<Queue>& queue = *each;
        const std::size_t keep = queue->status().inputHandles > 0 ? head : 0;
        if (queue->isPageable() && queue->residentCount() >= keep + fewestWorthPaging) {
            tasks_.push_back({queue, {keep}});
            ++tasksOfRound_;
        }
    }
    round_.reset();
    return true;
}

void Pager::work() {
    pace_.beginSlice();
    const MemoryBudget& memory = services_.env.memory;
    Slice slice(services_.pagingSteps, services_.env.now());
    bool hasRoundEnded = round_ && goRound(slice);
    for (std::size_t left = tasks_.size(); left > 0 && slice.takeSteps(1); --left) {
        Task task = std::move(tasks_.front());
        tasks_.pop_front();
        const bool isOfRound = task.pass.keep < memory.mostResident();
        if (!task.queue->shed(task.pass, slice, pace_)) {
            tasks_.push_back(std::move(task));
        } else if (isOfRound) {
            hasRoundEnded = --tasksOfRound_ == 0 || hasRoundEnded;
        } else {
            task.queue->endShedding();
        }
    }
    pace_.endSlice();
    if (hasRoundEnded) {
        lowWater_ = memory.taken();
        roundEndedAt_ = services_.env.now();
    }
    watch();
}

void Pager::catchUp() {
    if (!services_.syncNow) {
        return;
    }
    services_.syncNow();
    for (watch(); round_ || !tasks_.empty(); services_.syncNow()) {
        services_.pagingSteps = {};
        work();
    }
}

void Pager::shedNow(Queue& queue, const std::function<void()>& sync) {
    const MemoryBudget& memory = services_.env.memory;
    const std::size_t keep = memory.callsForPaging(0) ? 0 : memory.mostResident();
    if (!queue.isPageable() || queue.residentCount() < keep + fewestWorthPaging) {
        return;
    }
    Shedding pass{keep};
    SpillPace unhindered(services_);
    for (TurnSteps steps;; steps = {}) {
        if (Slice slice(steps, services_.env.now()); queue.shed(pass, slice, unhindered)) {
            return;
        }
        sync();
    }
}

} // namespace orchard::core
