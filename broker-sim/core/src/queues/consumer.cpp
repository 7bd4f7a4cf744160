#include "core/queues/consumer.hpp"

namespace orchard::core {

Consumer::Consumer(Queue& queue, UnitOfWork& work)
    : env_(queue.services().env), queue_(queue.shared_from_this()), work_(work), id_(env_.newNumber()),
      limiter_(env_.clock, queue, work, lent_) {
    queue_->attach(*this);
}

Consumer::~Consumer() {
    recall(Return::Unseen);
    unlock();
    releaseGroup();
    if (queue_->hasMarks()) {
        queue_->marks().removeAllOf(id_);
        if (cooperates_ && std::ranges::count_if(queue_->consumers(), &Consumer::cooperates) == 1) {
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
                        .hasFilter = !takesEverything_,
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

void Consumer::setFilter(Filter filter) {
    queue_->unpackFrames();
    filter_ = std::move(filter);
    takesEverything_ = filter_.takesEverything();
    probe_ = filter_.probe();
    forgetSearches();
}

void Consumer::setWishes(const Wishes& wishes) {
    if (wishes != filter_.wishes) {
        setFilter({filter_.selector, wishes});
    }
}

void Consumer::forgetSearches() {
    searches_ = {};
    rejectedResting_ = {};
    accepted_.reset();
}

void Consumer::notice(EntryKey key) {
    if (accepted_ == key) { // A selector may depend on the count of deliveries.
        accepted_.reset();
    }
    const auto tellSearches = [this](EntryKey ready) {
        for (const std::unique_ptr<Search>& search : searches_) {
            if (search) {
                search->notice(ready);
            }
        }
    };
    tellSearches(key);
    if (surveys_) {
        const Position position = queue_->backlog().find(key);
        isSurveyOutdated_ = isSurveyOutdated_ || position == queue_->backlog().end();
        if (!isSurveyOutdated_) {
            std::ranges::for_each(surveys_->notice(position), tellSearches);
        }
    }
}

void Consumer::noticeGroup(std::int64_t groupKey) {
    if (searches_[0]) {
        searches_[0]->noticeGroup(groupKey);
    }
}

void Consumer::requireReadable() const {
    if (queue_->isDeleted()) {
        throw Refusal(Reason::QDeleted, queue_->explain(Reason::QDeleted, 0));
    }
    if (!queue_->settings().canGet) {
        throw Refusal(Reason::GetInhibited, "queue {} has GET(DISABLED)", queue_->name());
    }
}

bool Consumer::wants(Position position) {
    const EntryKey key = position->first;
    if (filter_.wishes.key.value_or(key) != key) {
        return false;
    }
    if (filter_.wishes.isUnmarked && queue_->hasMarks() &&
        (queue_->marks().has(key, id_) || (cooperates_ && queue_->marks().has(key, BrowseMarks::cooperating)))) {
        return false;
    }
    return !filter_.needsContent() || queue_->matches(position, filter_);
}

bool Consumer::wants(EntryKey key, const Entry& entry) const try {
    if (filter_.wishes.key.value_or(key) != key || entry.message->hasExpired(env_.now())) {
        return false;
    }
    if (!filter_.needsContent()) {
        return true;
    }
    const Content content = queue_->services().messages.content(*entry.message);
    return filter_.matches(descriptorOf(entry, content, env_.now()), content, queue_->asideOf(entry, content).get(),
                           entry, queue_->name());
} catch (const DamagedBody& damage) {
    throw Refusal(Reason::ObjectDamaged, damage.what());
}

std::optional<bool> Consumer::isWhole(Position position, Reads reads, Slice& slice) {
    if (filter_.wishes.wholeness == Wholeness::Any) {
        return true;
    }
    const wire::Descriptor descriptor = queue_->content(position).descriptor();
    // Release 1.0 gave no GroupId to a part that came without one, so nothing leads to its other parts.
    if (!GroupSurveys::isPart(descriptor, filter_.wishes.wholeness) || position->second.message->groupKey == 0) {
        return true;
    }
    if (!surveys_) {
        surveys_ = std::make_unique<GroupSurveys>(*queue_);
    }
    const std::int64_t groupKey = position->second.message->groupKey;
    do {
        while (const std::optional<Sighting> unseen = surveys_->nextUnseen(groupKey)) {
            if (unseen->position && reads == Reads::Background &&
                !slice.take((*unseen->position)->second.message->size)) {
                return pause();
            }
            if (unseen->position ? reads == Reads::Background && !pageIn(*unseen->position)
                                 : !reachPage(unseen->key, reads)) {
                return std::nullopt;
            }
            if (unseen->position) {
                surveys_->see(*unseen->position);
            }
        }
        if (surveys_->isWhole(position, descriptor, filter_.wishes.wholeness)) {
            return true;
        }
    } while (surveys_->nextUnseen(groupKey));
    return false;
}

std::vector<Consumer::Position> Consumer::segmentsOf(Position first) {
    const wire::Descriptor descriptor = queue_->content(first).descriptor();
    if (!GroupSurveys::isPart(descriptor, Wholeness::Message) || first->second.message->groupKey == 0) {
        return {first};
    }
    std::vector<Position> segments;
    for (const EntryKey key : surveys_->segmentsOf(first, descriptor)) {
        const std::optional<Position> segment = segments.empty() ? first : queue_->finder().findVisible(key);
        if (!segment || (*segment)->second.message->hasExpired(env_.now())) {
            return {};
        }
        segments.push_back(*segment);
    }
    return segments;
}

Staged* Consumer::nextOwnPut(std::optional<Position> found) {
    if (queue_->status().uncommittedPuts == 0 || isPending_) {
        return nullptr;
    }
    std::size_t rank = found ? rankOf((*found)->first) : rankCount;
    Staged* first = nullptr;
    work_.forEachPut([&](Staged& put) {
        const Entry& entry = put.entry;
        if (put.queue != queue_ || rankOf(queue_->keyFor(entry.priority, 0)) >= rank || entry.deliverAt > env_.now()) {
            return;
        }
        // Its groups are whole only once it has committed them.
        const bool mayBePart = filter_.wishes.wholeness != Wholeness::Any && entry.message->groupKey != 0;
        if (!mayBePart && wants(keyOfOwnPut(entry), entry)) {
            first = &put;
            rank = rankOf(queue_->keyFor(entry.priority, 0));
        }
    });
    return first;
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
    return !locked_.empty() && wants(locked_.front().key(), locked_.front().mapped());
}

bool Consumer::pageIn(Position position) {
    isPending_ = !queue_->finder().pageInBodies(position, std::clamp<std::size_t>(2 * hits_, 16, 1024), probe_);
    hits_ = isPending_ ? 0 : hits_ + 1;
    return !isPending_;
}

bool Consumer::reachPage(EntryKey key, Reads reads) {
    isPending_ = reads == Reads::Background;
    isPending_ ? queue_->finder().requestPages(key, probe_) : queue_->finder().loadPage(key);
    return !isPending_;
}

std::nullopt_t Consumer::pause() {
    isPending_ = true;
    pausedAt_ = env_.now();
    queue_->resumeConsumersSoon();
    return std::nullopt;
}

std::optional<Consumer::Position> Consumer::scan(Search& search, Reads reads, Slice& slice) {
    while (const std::optional<Sighting> candidate = search.candidate()) {
        if (!candidate->position) {
            if (reachPage(candidate->key, reads)) {
                continue;
            }
            break;
        }
        const Position position = *candidate->position;
        const bool isOpen = search.isOpen(position);
        if (isOpen && (takesEverything_ || accepted_ == position->first)) {
            return position;
        }
        if (reads == Reads::Background && !slice.take(isOpen ? position->second.message->size : 0)) {
            return pause();
        }
        if (!isOpen) {
            search.passOver(position);
        } else if (reads == Reads::Background && filter_.needsContent() && !pageIn(position)) {
            break;
        } else if (const std::optional<bool> isWanted =
                       wants(position) ? isWhole(position, reads, slice) : std::optional(false);
                   !isWanted) {
            break;
        } else if (*isWanted) {
            // Marks and the other parts of a group can change at any time.
            const bool lasts = !filter_.wishes.isUnmarked && filter_.wishes.wholeness == Wholeness::Any;
            accepted_ = lasts ? std::optional(position->first) : std::nullopt;
            return position;
        } else {
            search.reject(position);
        }
    }
    return std::nullopt;
}

std::optional<Consumer::Position> Consumer::findFirst(bool browses, EntryKey key, Reads reads, Slice& slice) {
    const Backlog& backlog = queue_->backlog();
    // Without a filter, the first entry will do, unless a busy group is in the way.
    while (takesEverything_) {
        const std::optional<Sighting> first = queue_->finder().firstReady(key);
        if (!first) {
            return std::nullopt;
        }
        if (first->position && (browses || backlog.isOpenTo((*first->position)->second.message->groupKey, id_))) {
            return first->position;
        }
        if (!browses && backlog.hasBusyGroups()) {
            break;
        }
        if (!reachPage(first->key, reads)) {
            return std::nullopt;
        }
    }
    std::unique_ptr<Search>& search = searches_[browses ? 1 : 0];
    if (!search) {
        search = std::make_unique<Search>(*queue_, filter_, browses ? 0 : id_);
    }
    search->startAt(key);
    return scan(*search, reads, slice);
}

std::optional<Consumer::Position> Consumer::findReady(bool browses, EntryKey key, Reads reads) {
    // More than this are left to the queue, which keeps pace with the disk.
    constexpr int mostExpired = 16;
    if (reads == Reads::Background && pausedAt_ == env_.now()) {
        return pause();
    }
    if (surveys_ && (std::exchange(isSurveyOutdated_, false) || surveys_->isStale())) {
        surveys_.reset();
        forgetSearches();
    }
    Slice slice(queue_->services().turnSteps, env_.now());
    for (int expired = 0; expired < mostExpired || reads == Reads::Blocking; ++expired) {
        const std::optional<Position> found = findFirst(browses, key, reads, slice);
        if (reads == Reads::Background && queue_->isBarred(found ? sequenceOf((*found)->first) : INT64_MAX)) {
            isPending_ = true;
            return std::nullopt;
        }
        if (!found || !(*found)->second.message->hasExpired(env_.now())) {
            return found;
        }
        queue_->discard(*found, Removal::Expired);
    }
    return pause();
}

std::optional<Consumer::Position> Consumer::browseFrom(EntryKey key, Reads reads) {
    queue_->unpackFrames();
    requireReadable();
    isPending_ = false;
    const std::optional<Position> ready = findReady(true, key, reads);
    const std::optional<Position> resting = isPending_ || filter_.wishes.wholeness != Wholeness::Any
                                                ? std::nullopt
                                                : findResting(key, ready ? (*ready)->first : beyondAllKeys, reads);
    return resting || isPending_ ? resting : ready;
}

std::optional<Consumer::Position> Consumer::findResting(EntryKey first, EntryKey beyond, Reads reads) {
    auto& rejected = rejectedResting_;
    if (first < rejected.first || first > rejected.beyond || rejected.backouts != queue_->status().rare->backouts) {
        rejected = {first, first, queue_->status().rare->backouts};
    }
    Entries& resting = queue_->resting();
    Slice slice(queue_->services().turnSteps, env_.now());
    for (auto each = resting.lower_bound(rejected.beyond); each != resting.end() && each->first < beyond; ++each) {
        if (reads == Reads::Background && !slice.take(each->second.message->size)) {
            return pause();
        }
        if (reads == Reads::Background && filter_.needsContent() && !pageIn(each)) {
            break;
        }
        if (!each->second.message->hasExpired(env_.now()) && wants(each)) {
            return each;
        }
        rejected.beyond = each->first + 1;
    }
    return std::nullopt;
}

std::optional<Consumer::Position> Consumer::browseAt(EntryKey key) {
    requireReadable();
    isPending_ = false;
    const std::optional<Position> found = queue_->finder().findVisible(key);
    const bool isThere = found && !(*found)->second.message->hasExpired(env_.now());
    Slice slice(queue_->services().turnSteps, env_.now());
    return isThere && wants(*found) && isWhole(*found, Reads::Blocking, slice).value() ? found : std::nullopt;
}

std::optional<Consumer::Position> Consumer::next(Reads reads) {
    noteAsking();
    requireReadable();
    isPending_ = false;
    FramedPart* framed = queue_->framed();
    if (framed != nullptr) {
        framed->unpackLent();
    }
    if (!lent_.empty() && lent_.back().mapped().suspect) {
        return std::nullopt;
    }
    std::optional<Position> found = findReady(false, 0, reads);
    // Frames that wait behind the backlog stay as they are, so that a consumer which catches up gets them so.
    if (framed = queue_->framed(); framed != nullptr && framed->waiting() != nullptr && !isPending_ &&
                                   (!found || (*found)->first > framed->waiting()->key)) {
        queue_->unpackFrames();
        found = findReady(false, 0, reads);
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
    isPending_ = false;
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
        takesEverything_ && feed_ && 4 * lentCount() >= 3 * feed_->window() && backlog.areAllGroupsClaimed();
    return std::ranges::any_of(queue_->consumers(), [&](const Consumer* other) {
        if (other == this || other->feed() == nullptr) {
            return false;
        }
        if (hasSeveral && other->takesEverything_ &&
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
    return findResting(0, key, reads) || isPending_;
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
