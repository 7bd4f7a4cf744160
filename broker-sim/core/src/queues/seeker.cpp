#include "core/queues/seeker.hpp"

#include "core/messages/outgoing.hpp"

namespace orchard::core {

void Seeker::setFilter(Filter filter) {
    queue_.unpackFrames();
    filter_ = std::move(filter);
    takesEverything_ = filter_.takesEverything();
    probe_ = filter_.probe();
    forgetSearches();
}

void Seeker::setWishes(const Wishes& wishes) {
    if (wishes != filter_.wishes) {
        setFilter({filter_.selector, wishes});
    }
}

void Seeker::forgetSearches() {
    searches_ = {};
    rejectedResting_ = {};
    accepted_.reset();
}

void Seeker::notice(EntryKey key) {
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
        const Position position = queue_.backlog().find(key);
        isSurveyOutdated_ = isSurveyOutdated_ || position == queue_.backlog().end();
        if (!isSurveyOutdated_) {
            std::ranges::for_each(surveys_->notice(position), tellSearches);
        }
    }
}

void Seeker::noticeGroup(std::int64_t groupKey) {
    if (searches_[0]) {
        searches_[0]->noticeGroup(groupKey);
    }
}

void Seeker::begin() {
    if (queue_.isDeleted()) {
        throw Refusal(Reason::QDeleted, queue_.explain(Reason::QDeleted, 0));
    }
    if (!queue_.settings().canGet) {
        throw Refusal(Reason::GetInhibited, "queue {} has GET(DISABLED)", queue_.name());
    }
    isPending_ = false;
}

bool Seeker::wants(Position position) {
    const EntryKey key = position->first;
    if (filter_.wishes.key.value_or(key) != key) {
        return false;
    }
    if (filter_.wishes.isUnmarked && queue_.hasMarks() &&
        (queue_.marks().has(key, id_) || (cooperates_ && queue_.marks().has(key, BrowseMarks::cooperating)))) {
        return false;
    }
    return !filter_.needsContent() || queue_.matches(position, filter_);
}

bool Seeker::wants(EntryKey key, const Entry& entry) const try {
    if (filter_.wishes.key.value_or(key) != key || entry.message->hasExpired(env_.now())) {
        return false;
    }
    if (!filter_.needsContent()) {
        return true;
    }
    const Content content = queue_.services().messages.content(*entry.message);
    return filter_.matches(descriptorOf(entry, content, env_.now()), content, queue_.asideOf(entry, content).get(),
                           entry, queue_.name());
} catch (const DamagedBody& damage) {
    throw Refusal(Reason::ObjectDamaged, damage.what());
}

std::optional<bool> Seeker::isWhole(Position position, Reads reads, Slice& slice) {
    if (filter_.wishes.wholeness == Wholeness::Any) {
        return true;
    }
    const wire::Descriptor descriptor = queue_.content(position).descriptor();
    // Release 1.0 gave no GroupId to a part that came without one, so nothing leads to its other parts.
    if (!GroupSurveys::isPart(descriptor, filter_.wishes.wholeness) || position->second.message->groupKey == 0) {
        return true;
    }
    if (!surveys_) {
        surveys_ = std::make_unique<GroupSurveys>(queue_);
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

std::vector<Seeker::Position> Seeker::segmentsOf(Position first) {
    const wire::Descriptor descriptor = queue_.content(first).descriptor();
    if (!GroupSurveys::isPart(descriptor, Wholeness::Message) || first->second.message->groupKey == 0) {
        return {first};
    }
    std::vector<Position> segments;
    for (const EntryKey key : surveys_->segmentsOf(first, descriptor)) {
        const std::optional<Position> segment = segments.empty() ? first : queue_.finder().findVisible(key);
        if (!segment || (*segment)->second.message->hasExpired(env_.now())) {
            return {};
        }
        segments.push_back(*segment);
    }
    return segments;
}

Staged* Seeker::nextOwnPut(UnitOfWork& work, std::optional<Position> found) {
    if (queue_.status().uncommittedPuts == 0 || isPending_) {
        return nullptr;
    }
    std::size_t rank = found ? rankOf((*found)->first) : rankCount;
    Staged* first = nullptr;
    work.forEachPut([&](Staged& put) {
        const Entry& entry = put.entry;
        if (put.queue.get() != &queue_ || rankOf(queue_.keyFor(entry.priority, 0)) >= rank ||
            entry.deliverAt > env_.now()) {
            return;
        }
        // Its groups are whole only once it has committed them.
        const bool mayBePart = filter_.wishes.wholeness != Wholeness::Any && entry.message->groupKey != 0;
        if (!mayBePart && wants(keyOfOwnPut(entry), entry)) {
            first = &put;
            rank = rankOf(queue_.keyFor(entry.priority, 0));
        }
    });
    return first;
}

bool Seeker::pageIn(Position position) {
    isPending_ = !queue_.finder().pageInBodies(position, std::clamp<std::size_t>(2 * hits_, 16, 1024), probe_);
    hits_ = isPending_ ? 0 : hits_ + 1;
    return !isPending_;
}

bool Seeker::reachPage(EntryKey key, Reads reads) {
    isPending_ = reads == Reads::Background;
    isPending_ ? queue_.finder().requestPages(key, probe_) : queue_.finder().loadPage(key);
    return !isPending_;
}

std::nullopt_t Seeker::pause() {
    isPending_ = true;
    pausedAt_ = env_.now();
    queue_.resumeConsumersSoon();
    return std::nullopt;
}

std::optional<Seeker::Position> Seeker::scan(Search& search, Reads reads, Slice& slice) {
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

std::optional<Seeker::Position> Seeker::findFirst(bool browses, EntryKey key, Reads reads, Slice& slice) {
    const Backlog& backlog = queue_.backlog();
    // Without a filter, the first entry will do, unless a busy group is in the way.
    while (takesEverything_) {
        const std::optional<Sighting> first = queue_.finder().firstReady(key);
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
        search = std::make_unique<Search>(queue_, filter_, browses ? 0 : id_);
    }
    search->startAt(key);
    return scan(*search, reads, slice);
}

std::optional<Seeker::Position> Seeker::findReady(bool browses, EntryKey key, Reads reads) {
    // More than this are left to the queue, which keeps pace with the disk.
    constexpr int mostExpired = 16;
    if (reads == Reads::Background && pausedAt_ == env_.now()) {
        return pause();
    }
    if (surveys_ && (std::exchange(isSurveyOutdated_, false) || surveys_->isStale())) {
        surveys_.reset();
        forgetSearches();
    }
    Slice slice(queue_.services().turnSteps, env_.now());
    for (int expired = 0; expired < mostExpired || reads == Reads::Blocking; ++expired) {
        const std::optional<Position> found = findFirst(browses, key, reads, slice);
        if (reads == Reads::Background && queue_.isBarred(found ? sequenceOf((*found)->first) : INT64_MAX)) {
            isPending_ = true;
            return std::nullopt;
        }
        if (!found || !(*found)->second.message->hasExpired(env_.now())) {
            return found;
        }
        queue_.discard(*found, Removal::Expired);
    }
    return pause();
}

std::optional<Seeker::Position> Seeker::browseFrom(EntryKey key, Reads reads) {
    queue_.unpackFrames();
    begin();
    const std::optional<Position> ready = findReady(true, key, reads);
    const std::optional<Position> resting = isPending_ || filter_.wishes.wholeness != Wholeness::Any
                                                ? std::nullopt
                                                : findResting(key, ready ? (*ready)->first : beyondAllKeys, reads);
    return resting || isPending_ ? resting : ready;
}

std::optional<Seeker::Position> Seeker::findResting(EntryKey first, EntryKey beyond, Reads reads) {
    auto& rejected = rejectedResting_;
    if (first < rejected.first || first > rejected.beyond || rejected.backouts != queue_.status().rare->backouts) {
        rejected = {first, first, queue_.status().rare->backouts};
    }
    Entries& resting = queue_.resting();
    Slice slice(queue_.services().turnSteps, env_.now());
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

std::optional<Seeker::Position> Seeker::browseAt(EntryKey key) {
    begin();
    const std::optional<Position> found = queue_.finder().findVisible(key);
    const bool isThere = found && !(*found)->second.message->hasExpired(env_.now());
    Slice slice(queue_.services().turnSteps, env_.now());
    return isThere && wants(*found) && isWhole(*found, Reads::Blocking, slice).value() ? found : std::nullopt;
}

} // namespace orchard::core
