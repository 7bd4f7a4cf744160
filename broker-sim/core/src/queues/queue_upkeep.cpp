#include "queues/queue_upkeep.hpp"

namespace orchard::core {

LongJob::State QueueUpkeep::goOn(Effort& effort) {
    const bool isDone = queue_->isDeleted() ? eraseUnheld(effort)
                                            : wakePostponed(effort) && discardExpired(effort) && handlePages(effort);
    queue_->isBehind_ = !isDone;
    return isDone ? State::Ended : State::Going;
}

bool QueueUpkeep::isDue(Millis time) {
    if (time > env_.now()) {
        queue_->alarm().setNoLaterThan(time);
    }
    return time <= env_.now();
}

/// A report of the expiry needs the body, which is read in the background.
bool QueueUpkeep::mayExpire(Queue::Position position, Effort& effort) const {
    const Entry& entry = position->second;
    return effort.take(entry.message->size) &&
           (!entry.asksFor(wire::report::expiry) || queue_->finder().mayRead(position, effort));
}

bool QueueUpkeep::wakePostponed(Effort& effort) {
    const std::unique_ptr<Postponed>& postponed = queue_->postponed_;
    while (postponed && !postponed->empty() && isDue(postponed->nextTime())) {
        const Queue::Position due = postponed->next();
        const bool wakes = due->second.deliverAt <= env_.now();
        if (!(wakes ? effort.take(due->second.message->size) : mayExpire(due, effort))) {
            return false;
        }
        if (wakes) {
            // Resting entries are not paged, so it may take the queue past what it may have in memory.
            const Queue::Held woken = queue_->extract(due);
            queue_->becameReady(queue_->admit(woken.key(), std::move(woken.mapped())).value());
            if (queue_->settings().triggers) {
                queue_->services().triggering(*queue_, woken.key());
            }
        } else {
            queue_->discard(due, Removal::Expired);
        }
    }
    return true;
}

bool QueueUpkeep::discardExpired(Effort& effort) {
    Backlog& backlog = queue_->backlog();
    for (auto first = backlog.firstToExpire(); first != backlog.end() && isDue(first->second.message->expiresAt);
         first = backlog.firstToExpire()) {
        if (!mayExpire(first, effort)) {
            return false;
        }
        queue_->discard(first, Removal::Expired);
    }
    return true;
}

bool QueueUpkeep::handlePages(Effort& effort) {
    const std::shared_ptr<PagedPart>& paged = queue_->paged_;
    if (paged && !paged->handleDue(effort)) {
        return false;
    }
    if (const std::optional<Millis> time = paged ? paged->nextTime() : std::nullopt) {
        queue_->alarm().setNoLaterThan(*time);
    }
    return true;
}

bool QueueUpkeep::eraseUnheld(Effort& effort) {
    Queue& queue = *queue_;
    while (const std::optional<Queue::Position> first = queue.finder().residentFrom(0, PageIndex::Scope::All)) {
        if (!effort.take((*first)->second.message->size)) {
            return false;
        }
        queue.remove(*first);
    }
    if (queue.paged_ && !queue.paged_->index().pages().empty()) {
        queue.paged_->requestOldest();
        return false;
    }
    for (const auto damaged = std::move(queue.damaged_); const Queue::Held& held : *damaged) {
        queue.erase(held.key(), held.mapped());
    }
    if (std::exchange(queue.isErasingRecorded_, false)) {
        queue.services().journal.erase(record::erasing, std::to_string(queue.id()));
    }
    queue.alarm_.reset();
    return true;
}

} // namespace orchard::core
