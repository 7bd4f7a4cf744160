#include "core/queues/backout.hpp"

#include "core/queues/consumer.hpp"

#include <limits>

namespace orchard::core {
namespace {

/// A batch comes again whole for so many rollbacks, since most failures pass, and then it is halved each time.
constexpr std::int64_t wholeRetries = 3;
/// A consumer that insists on whole batches hides the bad message. After so many rollbacks, all are blamed.
constexpr int mostExcused = 12;

void countUp(std::uint16_t& count) {
    if (count < std::numeric_limits<std::uint16_t>::max()) {
        ++count;
    }
}

void logRest(Queue& queue, const Entry& entry, Millis rest) {
    constexpr Millis quietFor = 10'000;
    const Environment& env = queue.services().env;
    if (std::abs(env.now() - queue.status().rare->lastFailureLogged) < quietFor) {
        return;
    }
    queue.rareTotals().lastFailureLogged = env.now();
    env.warn("{}, and comes again {}; other messages resting there: {}; BOTHRESH and BOQNAME set such messages aside",
             queue.services().backoutPolicy->describeFailure(queue, entry),
             rest > 0 ? fmt::format("in {} ms", rest) : "at once", queue.restingCount());
}

bool isLeftToClient(const Taken& taken) {
    return taken.isPart || (taken.queue->services().env.isStandard && !taken.queue->status().takesCommands);
}

} // namespace

BatchNumber giveBack(Taken taken, Return how) {
    Entry& entry = taken.held.mapped();
    Queue& queue = *taken.queue;
    Environment& env = queue.services().env;
    if (how != Return::Unseen) {
        how = isLeftToClient(taken) ? Return::Seen : how;
        countUp(entry.backouts);
        ++queue.rareTotals().backouts;
        ++env.counters.backouts;
    }
    if (how == Return::Failed || how == Return::Involved) {
        queue.rareTotals().getsAtLastFailure = queue.status().gets.messages();
    }
    entry.suspect = entry.suspect || how == Return::Suspect;
    Millis rest = 0;
    if (how == Return::Failed && !queue.isDeleted()) {
        countUp(entry.failures);
        ++queue.rareTotals().failedDeliveries;
        ++env.counters.failedDeliveries;
        if (const auto consumer = std::ranges::find(queue.consumers(), taken.consumer, &Consumer::id);
            consumer != queue.consumers().end()) {
            (*consumer)->noteFailure();
        }
        if (const std::optional<BatchNumber> moved = queue.services().backoutPolicy->backOutIfDue(queue, entry)) {
            queue.discard(std::move(taken.held), Removal::SetAside);
            return std::max(*moved, queue.lastWrite());
        }
        rest = taken.backOff.delayAfter(entry.failures);
        // Queued publish/subscribe tells of its own retries.
        if (entry.failures > BackOff::promptRetries && !queue.status().takesCommands) {
            logRest(queue, entry, rest);
        }
    } else if (how == Return::Involved && !taken.backOff.isAutomatic()) {
        rest = taken.backOff.delayAfter(entry.failures + 1);
    }
    if (rest > 0) {
        entry.deliverAt = env.now() + rest;
    }
    return queue.giveBack(std::move(taken.held), how != Return::Unseen);
}

void Blame::add(const Taken& taken) {
    const Entry& entry = taken.held.mapped();
    Share& share = shares_[taken.consumer];
    ++share.size;
    share.last = last_ = &taken;
    share.limit = entry.batchLimit != 0 ? std::min<std::size_t>(share.limit, entry.batchLimit) : share.limit;
    share.mostBackouts = std::max(share.mostBackouts, entry.backouts);
}

void Blame::decide(Verdict verdict) {
    verdict_ = verdict;
    for (auto& [consumer, share] : shares_) {
        if (verdict.latest != Return::Seen && share.size > 1 && !share.isOverLimit() && !isLeftToClient(*share.last)) {
            const std::int64_t threshold = share.last->queue->services().backoutPolicy->thresholdFor(
                *share.last->queue, share.last->held.mapped());
            share.isToBeHalved =
                share.mostBackouts + 1 >= (threshold > 0 ? std::min(threshold, wholeRetries) : wholeRetries);
        }
    }
}

BatchNumber Blame::giveBack(Taken& taken) const {
    const Share& share = shares_.at(taken.consumer);
    Entry& entry = taken.held.mapped();
    // A consumer that will not take a smaller batch has most likely stopped at the bad message.
    const bool isSingledOut =
        share.size == 1 || (share.isOverLimit() && (&taken == share.last || entry.backouts >= mostExcused));
    if (share.isToBeHalved && !taken.isPart) {
        entry.batchLimit = static_cast<std::uint16_t>(std::min<std::size_t>((share.size + 1) / 2, UINT16_MAX));
    }
    const Return how = verdict_.isFailure && isSingledOut ? Return::Failed
                       : &taken == last_                  ? verdict_.latest
                                                          : verdict_.earlier;
    return core::giveBack(std::move(taken), how);
}

} // namespace orchard::core
