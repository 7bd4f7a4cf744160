#include "backout.hpp"

#include "core/queue_manager.hpp"

#include <limits>

namespace orchard::core {
namespace {

/// A batch comes again whole for so many rollbacks, since most failures pass, and then it is halved each time.
constexpr std::int64_t wholeRetries = 3;
/// A consumer that insists on whole batches hides the bad message. After so many rollbacks, all are blamed.
constexpr int mostExcused = 12;

/// What one consumer has brought to a unit of work.
struct Share {
    std::size_t size = 0;
    const Taken* last = nullptr;
    /// The strictest of its messages.
    std::size_t limit = SIZE_MAX;
    std::uint16_t mostBackouts = 0;
    bool isToBeHalved = false;

    bool isOverLimit() const { return size > limit; }
};

void countUp(std::uint16_t& count) {
    if (count < std::numeric_limits<std::uint16_t>::max()) {
        ++count;
    }
}

std::map<ConsumerId, Share> sharesOf(QueueManager& manager, const std::vector<Taken>& taken) {
    std::map<ConsumerId, Share> shares;
    for (const Taken& each : taken) {
        const Entry& entry = each.held.mapped();
        Share& share = shares[each.consumer];
        ++share.size;
        share.last = &each;
        share.limit = entry.batchLimit != 0 ? std::min<std::size_t>(share.limit, entry.batchLimit) : share.limit;
        share.mostBackouts = std::max(share.mostBackouts, entry.backouts);
    }
    for (auto& [consumer, share] : shares) {
        if (share.size > 1 && !share.isOverLimit()) {
            const std::int64_t threshold =
                manager.deadLetters().ruleFor(*share.last->queue, share.last->held.mapped()).threshold;
            share.isToBeHalved =
                share.mostBackouts + 1 >= (threshold > 0 ? std::min(threshold, wholeRetries) : wholeRetries);
        }
    }
    return shares;
}

void halve(Entry& entry, const Share& share) {
    if (share.isToBeHalved) {
        entry.batchLimit = static_cast<std::uint16_t>(std::min<std::size_t>((share.size + 1) / 2, UINT16_MAX));
    }
}

void logRest(QueueManager& manager, Queue& queue, const Entry& entry, Millis rest) {
    constexpr Millis quietFor = 10'000;
    Context& context = manager.context();
    if (std::abs(context.now - queue.status().lastFailureLogged) < quietFor) {
        return;
    }
    queue.status().lastFailureLogged = context.now;
    context.log(Severity::Warning, manager.deadLetters().describeFailure(queue, entry) + ", and comes again " +
                                       (rest > 0 ? "in " + std::to_string(rest) + " ms" : "at once") +
                                       "; other messages resting there: " + std::to_string(queue.restingCount()) +
                                       "; BOTHRESH and BOQNAME set such messages aside");
}

} // namespace

void giveBack(QueueManager& manager, Taken taken, Return how) {
    Context& context = manager.context();
    Entry& entry = taken.held.mapped();
    Queue& queue = *taken.queue;
    if (how != Return::Unseen) {
        countUp(entry.backouts);
        ++queue.status().backouts;
        ++context.counters.backouts;
    }
    entry.suspect = entry.suspect || how == Return::Suspect;
    Millis rest = 0;
    if (how == Return::Failed && !queue.isDeleted()) {
        countUp(entry.failures);
        ++queue.status().failedDeliveries;
        ++context.counters.failedDeliveries;
        if (manager.deadLetters().backOutIfDue(queue, entry)) {
            queue.discard(std::move(taken.held), Removal::SetAside);
            return;
        }
        rest = taken.backOff.delayAfter(entry.failures);
        // Queued publish/subscribe tells of its own retries.
        if (entry.failures > BackOff::promptRetries && !queue.status().takesCommands) {
            logRest(manager, queue, entry, rest);
        }
    } else if (how == Return::Involved && !taken.backOff.isAutomatic()) {
        rest = taken.backOff.delayAfter(entry.failures + 1);
    }
    if (rest > 0) {
        entry.deliverAt = context.now + rest;
    }
    queue.giveBack(std::move(taken.held), how != Return::Unseen);
}

void giveBackAll(QueueManager& manager, std::vector<Taken> taken, Return earlier, Return latest) {
    if (latest != Return::Seen) {
        const std::map<ConsumerId, Share> shares = sharesOf(manager, taken);
        for (Taken& each : taken) {
            halve(each.held.mapped(), shares.at(each.consumer));
        }
    }
    for (Taken& each : taken) {
        const Return how = &each == &taken.back() ? latest : earlier;
        giveBack(manager, std::move(each), how);
    }
}

void giveBackFailed(QueueManager& manager, std::vector<Taken> taken) {
    const std::map<ConsumerId, Share> shares = sharesOf(manager, taken);
    for (Taken& each : taken) {
        const Share& share = shares.at(each.consumer);
        Entry& entry = each.held.mapped();
        // One that will not take a smaller batch has most likely stopped at the bad message.
        const bool isBlamed =
            share.size == 1 || (share.isOverLimit() && (&each == share.last || entry.backouts >= mostExcused));
        halve(entry, share);
        giveBack(manager, std::move(each), isBlamed ? Return::Failed : Return::Involved);
    }
}

} // namespace orchard::core
