#include "core/queues/consumer.hpp"

namespace orchard::core {

Consumer::Consumer(Queue& queue, UnitOfWork& work)
    : env_(queue.services().env), queue_(queue.shared_from_this()), work_(work), id_(env_.newNumber()),
      seeker_(queue, id_), limiter_(env_.clock, queue, work, lent_) {
    queue_->attach(*this);
}

Consumer::~Consumer() {
    recall(Return::Unseen);
    unlock();
    releaseGroup();
    if (queue_->hasMarks()) {
        queue_->marks().removeAllOf(id_);
        const auto cooperates = [](const Consumer* each) { return each->seeker_.cooperates(); };
        if (cooperates(this) && std::ranges::count_if(queue_->consumers(), cooperates) == 1) {
            queue_->marks().removeAllOf(BrowseMarks::cooperating);
        }
    }
    queue_->detach(*this);
}

void Consumer::setOwner(const Peer& peer, bool onlyBrowses) {
    owner_ = &peer;
    onlyBrowses_ = onlyBrowses;
}

std::optional<ReaderStatus> Consumer::status() const {
    if (onlyBrowses_ || work_.isClosed()) {
        return std::nullopt;
    }
    const Millis now = env_.now();
    const bool isAsking = feed_ && feed_->state().isWaiting;
    const std::size_t held = heldCount();
    Millis heldSince = held > 0 ? holdTimes_.oldest(held) : now;
    if (settlesSingly_) {
        heldSince = std::min(heldSince, work_.singles().oldestOf(id_).value_or(now));
    }
    return ReaderStatus{.peer = owner_,
                        .isAsking = isAsking,
                        .hasEverAsked = isAsking || askedAt_.has_value(),
                        .hasFilter = !seeker_.takesEverything(),
                        .held = held,
                        .heldFor = now - heldSince,
                        .notAskingFor = isAsking ? 0 : now - askedAt_.value_or(openedAt_),
                        .silentFor = owner_ != nullptr && owner_->liveness != nullptr
                                         ? std::max<Millis>(now - owner_->liveness->heardAt(), 0)
                                         : 0,
                        .failures = failures_};
}

void Consumer::settleSingly() {
    settlesSingly_ = true;
    limiter_.isolateSuspects();
}

void Consumer::noteAsksAhead() {
    asksAhead_ = true;
    limiter_.isolateSuspects();
}

void Consumer::noteSettled() {
    limiter_.noteLeaving();
    if (limiter_.hasLimit()) {
        queue_->wakeConsumers();
    }
}

void Consumer::takeOwnPut(Staged& put) {
    const Message& message = *put.entry.message;
    queue_->status().gets.add(message.persistent, message.size);
    env_.counters.gets.add(message.persistent, message.size);
    work_.withdraw(put);
}

void Consumer::lock(Position position) {
    locked_.push_back(queue_->hold(position, id_));
}

std::vector<EntryKey> Consumer::unlock() {
    std::vector<EntryKey> keys;
    for (Queue::Held& held : std::exchange(locked_, {})) {
        keys.push_back(held.key());
        queue_->giveBack(std::move(held), false);
    }
    return keys;
}

bool Consumer::wantsLocked() const {
    return !locked_.empty() && seeker_.wants(locked_.front().key(), locked_.front().mapped());
}

std::optional<Consumer::Position> Consumer::next(Reads reads) {
    noteAsking();
    seeker_.begin();
    FramedPart* framed = queue_->framed();
    if (framed != nullptr) {
        framed->unpackLent();
    }
    if (!lent_.empty() && lent_.back().mapped().suspect) {
        return std::nullopt;
    }
    std::optional<Position> found = seeker_.findReady(false, 0, reads);
    // Frames that wait behind the backlog stay as they are, so that a consumer which catches up gets them so.
    if (framed = queue_->framed(); framed != nullptr && framed->waiting() != nullptr && !seeker_.isPending() &&
                                   (!found || (*found)->first > framed->waiting()->key)) {
        queue_->unpackFrames();
        found = seeker_.findReady(false, 0, reads);
    }
    return found && !mustWaitFor(*found, reads) ? found : std::nullopt;
}

const FrameRange* Consumer::nextFramed() {
    const FrameRange* range = queue_->framed() != nullptr ? queue_->framed()->waiting() : nullptr;
    if (range == nullptr || queue_->finder().firstReady(0, range->key) || queue_->restingCount() > 0 ||
        queue_->isBarred(sequenceOf(range->key)) || limiter_.hasLimit() ||
        (!lent_.empty() && lent_.back().mapped().suspect)) {
        return nullptr;
    }
    seeker_.resume();
    return range;
}

const FrameRange& Consumer::lendFramed(std::size_t most) {
    const std::size_t held = heldCount();
    const FrameRange& range = queue_->framed()->lend(most);
    holdTimes_.noteGiven(range.size(), held, env_.now());
    lastIndex_ += static_cast<std::uint32_t>(range.size());
    return range;
}

void Consumer::adoptLent(Queue::Held held) {
    lentBytes_ += held.mapped().message->size;
    lent_.push_back(std::move(held));
}

bool Consumer::mustWaitFor(Position next, Reads reads) {
    const Entry& entry = next->second;
    if (!lent_.empty() && entry.suspect) {
        return true;
    }
    if (!lent_.empty() && entry.message->groupKey != 0 && mustShareGroups()) {
        return true;
    }
    // Resting messages cannot be paged out, so when they fill the memory, no more may join them.
    if (entry.backouts == 0 && queue_->restingCount() > env_.memory.mostResident() && env_.memory.isShort()) {
        return true;
    }
    return isBehindResting(next->first, reads) || !limiter_.admits(entry);
}

/// A message group can move only when none of it is held. So a consumer with more than its share stops reading ahead,
/// and one with less keeps room for the groups that will come free, instead of filling its window from its own.
/// Nobody stops for a consumer that has no room, so a stuck one holds up nobody.
bool Consumer::mustShareGroups() const {
    if (queue_->status().inputHandles <= 1) {
        return false;
    }
    const Backlog& backlog = queue_->backlog();
    const bool hasSeveral = backlog.groupsWith(id_) > 1;
    const bool mayKeepRoom =
        seeker_.takesEverything() && feed_ && 4 * lentCount() >= 3 * feed_->window() && backlog.areAllGroupsClaimed();
    return std::ranges::any_of(queue_->consumers(), [&](const Consumer* other) {
        if (other == this || other->feed() == nullptr) {
            return false;
        }
        if (hasSeveral && other->seeker_.takesEverything() &&
            (other->isIdle() || (hasGroupToSpareFor(*other) && other->wouldReadFurther()))) {
            return true;
        }
        return mayKeepRoom && other->hasGroupToSpareFor(*this);
    });
}

bool Consumer::hasGroupToSpareFor(const Consumer& other) const {
    const std::size_t own = queue_->backlog().groupsWith(id_);
    const std::size_t others = queue_->backlog().groupsWith(other.id_);
    return own > 1 && feed_ && (own - 1) * other.feed_->window() >= (others + 1) * feed_->window();
}

bool Consumer::wouldReadFurther() const {
    return feed_->state().isWaiting && feed_->hasRoom() && !limiter_.hasLimit() &&
           (lent_.empty() || !lent_.back().mapped().suspect);
}

/// The sole consumer of a queue or durable subscription is promised its messages in order. One that has chosen its own
/// REDELIVERYDELAY lets the others pass.
bool Consumer::isBehindResting(EntryKey key, Reads reads) {
    if (queue_->restingCount() == 0 || !backOff_.isAutomatic() || queue_->status().inputHandles > 1 ||
        (queue_->settings().temporary && queue_->definition().state.isManaged)) {
        return false;
    }
    return seeker_.findResting(0, key, reads) || seeker_.isPending();
}

Outgoing Consumer::render(Position position, PropertyForm form) {
    return core::render(position->second, queue_->content(position), form, env_.now());
}

BatchNumber Consumer::takeForGood(Position position) {
    const BatchNumber batch = queue_->prepareDelivery(position);
    return std::max(batch, acknowledge(*queue_, queue_->hold(position, id_)));
}

BatchNumber Consumer::takeIntoWork(Position position, bool isPart) {
    const BatchNumber batch = queue_->prepareDelivery(position);
    holdTimes_.noteGiven(1, heldCount(), env_.now());
    limiter_.noteGiven(position->second);
    limiter_.noteJoining();
    work_.add({queue_, queue_->hold(position, id_), backOff_, id_, isPart});
    return batch;
}

BatchNumber Consumer::lend(Position position) {
    const BatchNumber batch = queue_->prepareDelivery(position);
    holdTimes_.noteGiven(1, heldCount(), env_.now());
    limiter_.noteGiven(position->second);
    adoptLent(queue_->hold(position, id_));
    ++lastIndex_;
    return batch;
}

void Consumer::markSeen(std::uint32_t index, std::uint32_t expired) {
    const std::size_t seen = lentUpTo(index);
    if (seen > lent_.size()) {
        queue_->framed()->unpackLent(seen - lent_.size());
    }
    moveIntoWork(seen, expired);
}

void Consumer::markAcknowledged(std::uint32_t index) {
    const std::size_t seen = lentUpTo(index);
    if (seen > lent_.size()) {
        queue_->framed()->settle(seen - lent_.size());
    }
    moveIntoWork(std::min(seen, lent_.size()), 0);
}

std::size_t Consumer::lentUpTo(std::uint32_t index) const {
    const std::uint32_t later = lastIndex_ - index; // right across a wrap too
    return lentCount() - std::min<std::size_t>(lentCount(), later);
}

void Consumer::moveIntoWork(std::size_t count, std::size_t expired) {
    for (; count > 0; --count, lent_.pop_front()) {
        lentBytes_ -= lent_.front().mapped().message->size;
        if (count <= expired) {
            queue_->discard(std::move(lent_.front()), Removal::Expired);
        } else {
            limiter_.noteJoining();
            Taken taken{queue_, std::move(lent_.front()), backOff_, id_};
            settlesSingly_ ? work_.singles().add(std::move(taken)) : work_.add(std::move(taken));
        }
    }
    queue_->wakeConsumers();
}

void Consumer::recallAfter(std::uint32_t index) {
    queue_->unpackFrames();
    for (; !lent_.empty() && lastIndex_ != index; lent_.pop_back()) {
        --lastIndex_;
        holdTimes_.noteRecalled();
        lentBytes_ -= lent_.back().mapped().message->size;
        queue_->giveBack(std::move(lent_.back()), false);
    }
}

void Consumer::keepGroup(std::int64_t groupKey) {
    if (groupKey != 0) {
        queue_->backlog().claimGroup(groupKey, id_);
    }
    releaseGroup();
    keptGroup_ = groupKey;
}

void Consumer::releaseGroup() {
    if (keptGroup_ != 0) {
        queue_->releaseGroup(std::exchange(keptGroup_, 0));
        queue_->wakeConsumers();
    }
}

BatchNumber Consumer::recall(Return how) {
    queue_->unpackFrames();
    // It was lent alone and lost again. It counts as failed even if the session has other consumers, or it would never
    // reach BOTHRESH.
    if (how == Return::Suspect && lent_.size() == 1 && lent_.front().mapped().suspect) {
        how = Return::Failed;
    }
    BatchNumber batch = nothingToSync;
    for (Queue::Held& held : lent_) {
        holdTimes_.noteRecalled();
        batch = std::max(batch, giveBack({queue_, std::move(held), backOff_, id_}, how));
    }
    lent_.clear();
    lentBytes_ = 0;
    return batch;
}

} // namespace orchard::core
