#include "core/queues/long_jobs.hpp"

#include "core/queues/pager.hpp"

namespace orchard::core {

void Effort::spend(std::size_t steps, std::size_t bytes) {
    if (slice_) {
        slice_->take(bytes);
        slice_->takeSteps(steps - 1);
    }
}

bool Effort::takeRead() {
    return std::exchange(reads_, reads_ - std::min<std::size_t>(reads_, 1)) > 0;
}

LongJobs::LongJobs(QueueServices& services)
    : services_(services), alarm_(services.env.clock.alarms, [this] { goOn(); }),
      followingReads_(services.readsEnded.connect([this] { goOn(); })) {}

void LongJobs::start(std::unique_ptr<LongJob> job) {
    if (Effort effort({services_.turnSteps, services_.env.now()}, 0); job->goOn(effort) != LongJob::State::Ended) {
        add(std::move(job));
    }
}

void LongJobs::add(std::unique_ptr<LongJob> job) {
    jobs_.push_back(std::move(job));
    if (services_.journal.isSynced(lastSlice_)) { // Or a stream of new jobs would keep all of them waiting.
        lastSlice_ = services_.journal.latest();
    }
    alarm_.setNoLaterThan(services_.env.now() + 1);
}

void LongJobs::finish(Pager& pager) {
    while (!jobs_.empty()) {
        TurnSteps steps;
        if (Effort effort({steps, services_.env.now()}, SIZE_MAX);
            jobs_.front()->goOn(effort) == LongJob::State::Ended) {
            jobs_.pop_front();
        } else { // It may wait for one of the others.
            jobs_.splice(jobs_.end(), jobs_, jobs_.begin());
        }
        if (!jobs_.empty()) {
            pager.catchUp();
        }
    }
}

void LongJobs::goOn() {
    constexpr Millis restWhileStalled = 20;
    Journal& journal = services_.journal;
    bool areAllStalled = journal.isSynced(lastSlice_);
    if (areAllStalled) {
        const std::size_t bytesBefore = journal.unsyncedBytes();
        Effort effort({services_.turnSteps, services_.env.now()}, 0);
        for (std::size_t left = jobs_.size(); left > 0 && effort.take(); --left) {
            const LongJob::State state = jobs_.front()->goOn(effort);
            state == LongJob::State::Ended ? jobs_.pop_front() : jobs_.splice(jobs_.end(), jobs_, jobs_.begin());
            areAllStalled = areAllStalled && state == LongJob::State::Stalled;
        }
        lastSlice_ = journal.unsyncedBytes() != bytesBefore ? journal.latest() : lastSlice_;
    }
    if (!jobs_.empty()) {
        alarm_.set(services_.env.now() + (areAllStalled ? restWhileStalled : 1));
    }
}

} // namespace orchard::core
