#include "core/queues/search.hpp"

namespace orchard::core {

Search::Search(Queue& queue, const Filter& filter, ConsumerId consumer)
    : queue_(queue), consumer_(consumer), probe_(filter.probe()), onlyKey_(filter.wishes.key),
      memory_(queue.services().env.memory) {
    restart();
}

void Search::restart() {
    for (std::size_t rank = 0; rank < rankCount; ++rank) {
        places_[rank] = firstKeyOf(rank);
    }
    returned_.clear();
    passedGroups_.clear();
    openGroups_.clear();
    countMemory();
}

void Search::startAt(EntryKey key) {
    if (key < std::exchange(start_, key)) {
        restart();
    }
}

std::optional<Sighting> Search::candidate() {
    std::optional<Sighting> first = firstAhead();
    for (const auto revisit : {&Search::firstReturned, &Search::firstOfOpenGroups}) {
        if (const std::optional<Sighting> earlier = (this->*revisit)(first ? first->key : beyondAllKeys)) {
            first = earlier;
        }
    }
    countMemory();
    return first;
}

std::optional<Sighting> Search::firstAhead() {
    if (onlyKey_) {
        const bool isAhead = *onlyKey_ >= start_ && *onlyKey_ < beyondAllKeys && !isBehind(*onlyKey_);
        return isAhead ? queue_.finder().firstReady(*onlyKey_, *onlyKey_ + 1) : std::nullopt;
    }
    for (std::size_t rank = rankOf(start_); rank < rankCount; ++rank) {
        const EntryKey end = keyAt(rank, queue_.lastSequence() + 1);
        const std::optional<Sighting> found =
            places_[rank] < end ? queue_.finder().firstReady(std::max(start_, places_[rank]), end, probe_)
                                : std::nullopt;
        places_[rank] = found ? found->key : end;
        if (found) {
            return found;
        }
    }
    return std::nullopt;
}

std::optional<Sighting> Search::firstReturned(EntryKey beyond) {
    returned_.erase(returned_.begin(), returned_.lower_bound(start_));
    while (!returned_.empty() && *returned_.begin() < beyond) {
        const EntryKey key = *returned_.begin();
        if (const std::optional<Sighting> found = queue_.finder().firstReady(key, key + 1)) {
            return found;
        }
        returned_.erase(key);
    }
    return std::nullopt;
}

std::optional<Sighting> Search::firstOfOpenGroups(EntryKey beyond) {
    while (!openGroups_.empty() && openGroups_.begin()->first < beyond) {
        const auto [key, groupKey] = openGroups_.extract(openGroups_.begin()).value();
        if (!isOpen(groupKey)) {
            continue;
        }
        const std::optional<Sighting> next = nextBehind(groupKey, key);
        if (!next) {
            passedGroups_.erase(groupKey);
            continue;
        }
        passedGroups_[groupKey] = next->key;
        openGroups_.emplace(next->key, groupKey);
        if (next->key == key) {
            return next;
        }
    }
    return std::nullopt;
}

/// The entries ahead of a priority's place will be reached anyway.
std::optional<Sighting> Search::nextBehind(std::int64_t groupKey, EntryKey key) {
    for (std::size_t rank = rankOf(key); rank < rankCount; ++rank) {
        if (const std::optional<Sighting> found = queue_.finder().firstReady(
                std::max(key, firstKeyOf(rank)), places_[rank], {Probe::Field::Group, groupKey})) {
            return found;
        }
    }
    return std::nullopt;
}

void Search::reject(Position candidate) {
    const EntryKey key = candidate->first;
    const std::int64_t groupKey = candidate->second.message->groupKey;
    places_[rankOf(key)] = std::max(places_[rankOf(key)], key + 1);
    returned_.erase(key);
    if (openGroups_.erase({key, groupKey}) > 0) {
        passedGroups_[groupKey] = key + 1;
        openGroups_.emplace(key + 1, groupKey);
    }
}

void Search::passOver(Position candidate) {
    const EntryKey key = candidate->first;
    const std::int64_t groupKey = candidate->second.message->groupKey;
    places_[rankOf(key)] = std::max(places_[rankOf(key)], key + 1);
    returned_.erase(key);
    EntryKey& passed = passedGroups_.try_emplace(groupKey, key).first->second;
    openGroups_.erase({passed, groupKey});
    passed = std::min(passed, key);
}

void Search::notice(EntryKey key) {
    // A consumer that is not reading must not collect them without end.
    constexpr std::size_t mostReturned = 8192;
    if (key < start_ || !isBehind(key)) {
        return;
    }
    returned_.insert(key);
    returned_.size() > mostReturned ? restart() : countMemory();
}

void Search::noticeGroup(std::int64_t groupKey) {
    if (const EntryKey* passed = api::findIn(passedGroups_, groupKey)) {
        openGroups_.emplace(*passed, groupKey);
    }
}

void Search::countMemory() {
    memory_.resize(heapCost(sizeof(Search)) + returned_.size() * treeNodeCost<EntryKey> +
                   2 * passedGroups_.size() * treeNodeCost<std::pair<EntryKey, std::int64_t>>);
}

} // namespace orchard::core
