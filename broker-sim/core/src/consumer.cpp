#include "core/consumer.hpp"

#include "backout.hpp"
#include "core/queue_manager.hpp"

namespace orchard::core {

Consumer::Consumer(QueueManager& manager, std::shared_ptr<Queue> queue, UnitOfWork& work)
    : manager_(manager), queue_(std::move(queue)), work_(work), id_(++manager.context().lastUnique),
      limiter_(manager.context(), *queue_, work, lent_) {
    queue_->attach(*this);
}

Consumer::~Consumer() {
    recall(Return::Unseen);
    letGroupGo();
    queue_->detach(*this);
}

void Consumer::setFilter(Filter filter) {
    filter_ = std::move(filter);
    takesEverything_ = filter_.takesEverything();
    correlationKey_ = filter_.correlationKey();
    searchFrom_ = 0;
}

void Consumer::requireReadable() const {
    if (queue_->isDeleted()) {
        throw Refusal(Reason::QDeleted, queue_->explain(Reason::QDeleted, 0));
    }
    if (!queue_->settings().canGet) {
        throw Refusal(Reason::GetInhibited, "queue " + queue_->name() + " has GET(DISABLED)");
    }
}

bool Consumer::wants(Position position) {
    if (filter_.key && *filter_.key != position->first) {
        return false;
    }
    if (!filter_.needsContent()) {
        return true;
    }
    const Content content = queue_->content(position);
    return filter_.matches(descriptorOf(position->second, content, manager_.context().now), content,
                           queue_->asideOf(position->second, content).get(), position->second, queue_->name());
}

std::optional<Consumer::Position> Consumer::readyFrom(EntryKey key, EntryKey until) {
    Backlog& backlog = queue_->backlog();
    for (Position position = backlog.from(std::max(key, searchFrom_), correlationKey_);
         position != backlog.end() && position->first < until;
         position = backlog.from(position->first + 1, correlationKey_)) {
        if (wants(position)) {
            return position;
        }
        if (key <= searchFrom_) {
            searchFrom_ = position->first + 1;
        }
    }
    return std::nullopt;
}

std::optional<Consumer::Position> Consumer::browseFrom(EntryKey key) {
    requireReadable();
    Entries& resting = queue_->resting();
    for (auto each = resting.lower_bound(key); each != resting.end(); ++each) {
        if (const std::optional<Position> ready = readyFrom(key, each->first)) {
            return ready;
        }
        if (wants(each)) {
            return each;
        }
        key = each->first;
    }
    return readyFrom(key);
}

std::optional<Consumer::Position> Consumer::search() {
    Backlog& backlog = queue_->backlog();
    if (takesEverything_) {
        const Position first = backlog.firstFor(id_);
        return first != backlog.end() ? std::optional(first) : std::nullopt;
    }
    std::optional<Position> found = readyFrom(0);
    while (found && !backlog.isOpenTo((*found)->second, id_)) {
        found = readyFrom((*found)->first + 1);
    }
    return found;
}

std::optional<Consumer::Position> Consumer::next() {
    requireReadable();
    if (!lent_.empty() && lent_.back().mapped().suspect) {
        return std::nullopt;
    }
    for (std::optional<Position> found = search(); found; found = search()) {
        const Millis expiresAt = (*found)->second.message->expiresAt;
        if (expiresAt == 0 || expiresAt > manager_.context().now) {
            return mustWaitFor(*found) ? std::nullopt : found;
        }
        queue_->discard(*found, Removal::Expired);
    }
    return std::nullopt;
}

bool Consumer::mustWaitFor(Position next) {
    const Entry& entry = next->second;
    if (!lent_.empty() && entry.suspect) {
        return true;
    }
    // A group moves only when none of it is held, which never happens to one that is read ahead without a pause.
    if (!lent_.empty() && entry.message->groupKey != 0 && queue_->backlog().groupsWith(id_) > 1 &&
        queue_->hasIdleConsumerBesides(*this, true)) {
        return true;
    }
    return isBehindResting(next->first) || !limiter_.admits(entry);
}

/// The sole consumer of a queue or durable subscription is promised its messages in order. One that has chosen its own
/// REDELIVERYDELAY lets the others pass.
bool Consumer::isBehindResting(EntryKey key) {
    Entries& resting = queue_->resting();
    if (resting.empty() || !backOff_.isAutomatic() || queue_->status().inputHandles > 1 ||
        (queue_->settings().temporary && queue_->definition().is("_MANAGED", "YES"))) {
        return false;
    }
    for (auto each = resting.begin(); each != resting.end() && each->first < key; ++each) {
        if (wants(each)) {
            return true;
        }
    }
    return false;
}

Outgoing Consumer::render(Position position, PropertyForm form) {
    return core::render(position->second, queue_->content(position), form, manager_.context().now);
}

BatchNumber Consumer::takeForGood(Position position) {
    const Journal& journal = manager_.context().journal;
    const std::uint64_t changesBefore = journal.changeCount();
    BatchNumber batch = 0;
    queue_->settle(queue_->hold(position, id_, batch));
    return journal.changeCount() != changesBefore ? journal.latest() : batch;
}

BatchNumber Consumer::takeIntoWork(Position position) {
    BatchNumber batch = 0;
    limiter_.noteGiven(position->second);
    limiter_.noteJoining();
    work_.add({queue_, queue_->hold(position, id_, batch), backOff_, id_});
    return batch;
}

BatchNumber Consumer::lend(Position position) {
    BatchNumber batch = 0;
    limiter_.noteGiven(position->second);
    lentBytes_ += position->second.message->size;
    lent_.push_back(queue_->hold(position, id_, batch));
    ++lastIndex_;
    return batch;
}

void Consumer::markSeen(std::uint32_t index, std::uint32_t expired) {
    const std::uint32_t unseen = lastIndex_ - index; // right across a wrap too
    for (; lent_.size() > unseen; lent_.pop_front()) {
        lentBytes_ -= lent_.front().mapped().message->size;
        if (lent_.size() - unseen <= expired) {
            queue_->discard(std::move(lent_.front()), Removal::Expired);
        } else {
            limiter_.noteJoining();
            work_.add({queue_, std::move(lent_.front()), backOff_, id_});
        }
    }
    queue_->stir();
}

void Consumer::recallAfter(std::uint32_t index) {
    for (; !lent_.empty() && lastIndex_ != index; lent_.pop_back()) {
        --lastIndex_;
        lentBytes_ -= lent_.back().mapped().message->size;
        queue_->giveBack(std::move(lent_.back()), false);
    }
}

void Consumer::keepGroup(std::int64_t groupKey) {
    queue_->backlog().claimGroup(groupKey, id_);
    letGroupGo();
    keptGroup_ = groupKey;
}

void Consumer::letGroupGo() {
    if (keptGroup_ != 0) {
        queue_->backlog().releaseGroup(std::exchange(keptGroup_, 0));
        queue_->stir();
    }
}

void Consumer::recall(Return how) {
    // Lent alone and lost again: the session's other consumers must not shield it from BOTHRESH for ever.
    if (how == Return::Suspect && lent_.size() == 1 && lent_.front().mapped().suspect) {
        how = Return::Failed;
    }
    for (Queue::Held& held : lent_) {
        giveBack(manager_, {queue_, std::move(held), backOff_, id_}, how);
    }
    lent_.clear();
    lentBytes_ = 0;
}

} // namespace orchard::core
