#include "core/queues/search.hpp"

namespace orchard::core {

Search::Search(Backlog& backlog, MemoryBudget& memory, const Filter& filter, ConsumerId consumer)
    : backlog_(backlog), consumer_(consumer), correlationKey_(filter.correlationKey()), onlyKey_(filter.key),
      memory_(memory) {
    restart();
}

void Search::restart() {
    for (std::size_t rank = 0; rank < places_.size(); ++rank) {
        places_[rank] = firstKeyOf(rank);
    }
    revisits_.clear();
    passedGroups_.clear();
    countMemory();
}

void Search::startAt(EntryKey key) {
    if (key < std::exchange(start_, key)) {
        restart();
    }
}

Search::Position Search::firstAhead(EntryKey key) {
    if (onlyKey_) {
        const Position only = backlog_.find(*onlyKey_);
        return only != backlog_.end() && only->first >= key && !isBehind(only->first) ? only : backlog_.end();
    }
    Position position = backlog_.from(key, correlationKey_);
    while (position != backlog_.end() && isBehind(position->first)) {
        position = backlog_.from(places_[rankOf(position->first)], correlationKey_);
    }
    return position;
}

std::optional<Search::Position> Search::candidateFrom(EntryKey key) {
    const Position ahead = firstAhead(key);
    for (auto each = revisits_.lower_bound(key);
         each != revisits_.end() && (ahead == backlog_.end() || each->first < ahead->first);
         each = revisits_.upper_bound(key)) {
        key = each->first;
        if (const Position position = backlog_.find(key); position == backlog_.end()) {
            endRevisit(each);
        } else if (isOpen(position)) {
            return position;
        }
    }
    return ahead != backlog_.end() ? std::optional(ahead) : std::nullopt;
}

void Search::reject(Position candidate) {
    if (const EntryKey key = candidate->first; isBehind(key)) {
        endRevisit(revisits_.find(key));
    } else {
        places_[rankOf(key)] = key + 1;
    }
}

void Search::passOver(Position candidate) {
    const EntryKey key = candidate->first;
    places_[rankOf(key)] = key + 1;
    const std::int64_t groupKey = candidate->second.message->groupKey;
    if (const EntryKey* passed = api::findIn(passedGroups_, groupKey)) {
        if (*passed < key) {
            return;
        }
        revisits_.at(*passed) = 0; // The group now has an entry of a higher priority.
    }
    revisitGroup(groupKey, key);
}

void Search::notice(EntryKey key) {
    // A consumer that is not reading must not collect them without end.
    constexpr std::size_t mostReturned = 8192;
    if (key < start_ || !isBehind(key)) {
        return;
    }
    revisits_.emplace(key, 0);
    revisits_.size() > mostReturned + passedGroups_.size() ? restart() : countMemory();
}

void Search::endRevisit(Revisits::iterator revisit) {
    const auto [key, groupKey] = *revisit;
    revisits_.erase(revisit);
    if (groupKey != 0) {
        passedGroups_.erase(groupKey);
        // The entries ahead of a priority's place will be reached anyway.
        std::optional<EntryKey> next = backlog_.nextInGroup(groupKey, key + 1);
        while (next && !isBehind(*next)) {
            next = backlog_.nextInGroup(groupKey, firstKeyOf(rankOf(*next) + 1));
        }
        if (next) {
            revisitGroup(groupKey, *next);
        }
    }
    countMemory();
}

void Search::revisitGroup(std::int64_t groupKey, EntryKey key) {
    revisits_[key] = groupKey;
    passedGroups_[groupKey] = key;
    countMemory();
}

void Search::countMemory() {
    memory_.resize(heapCost(sizeof(Search)) +
                   (revisits_.size() + passedGroups_.size()) * treeNodeCost<Revisits::value_type>);
}

} // namespace orchard::core
