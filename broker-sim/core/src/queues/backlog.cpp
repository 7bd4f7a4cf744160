#include "core/queues/backlog.hpp"

namespace orchard::core {

Backlog::Position Backlog::insert(EntryKey key, Entry entry) {
    return index(entries_.emplace_hint(entries_.end(), key, std::move(entry)));
}

Backlog::Position Backlog::index(Position position) {
    const Message& message = *position->second.message;
    if (message.expiresAt != 0) {
        byExpiry_.emplace(message.expiresAt, position->first);
    }
    if (byCorrelation_) {
        indexCorrelation(position, true);
    }
    if (fronts_) {
        addToFronts(position);
    } else if (message.groupKey != 0) {
        fronts_.emplace();
        for (auto each = entries_.begin(); each != entries_.end(); ++each) {
            addToFronts(each);
        }
    }
    countGroupMemory();
    return position;
}

Entries::node_type Backlog::extract(Position position) {
    if (const Millis expiresAt = position->second.message->expiresAt; expiresAt != 0) {
        byExpiry_.erase({expiresAt, position->first});
    }
    if (byCorrelation_) {
        indexCorrelation(position, false);
    }
    if (fronts_) {
        removeFromFronts(position);
    }
    if (entries_.size() == 1) {
        byCorrelation_.reset();
        fronts_.reset();
    }
    countGroupMemory();
    return entries_.extract(position);
}

void Backlog::countGroupMemory() {
    constexpr std::size_t groupCost = heapCost(sizeof(Group) + 2 * sizeof(void*)) + 2 * sizeof(void*);
    groupMemory_.resize(groups_.size() * groupCost + (fronts_ ? fronts_->size() * treeNodeCost<EntryKey> : 0));
}

void Backlog::indexCorrelation(Position position, bool present) {
    // An envelope changes the CorrelId, but a selector still sees the publisher's JMSCorrelationID.
    const Entry& entry = position->second;
    for (const std::int64_t key :
         {entry.message->correlationKey, entry.envelope ? keyOf(entry.envelope->correlationId) : 0}) {
        if (key != 0 && present) {
            byCorrelation_->emplace(key, position->first);
        } else if (key != 0) {
            byCorrelation_->erase({key, position->first});
        }
    }
}

void Backlog::addToFronts(Position position) {
    if (const std::int64_t groupKey = position->second.message->groupKey; groupKey != 0) {
        Group& group = groups_[groupKey];
        std::set<EntryKey>& ready = group.ready;
        const auto added = ready.insert(position->first).first;
        if (added != ready.begin() || group.paused > 0) {
            return;
        }
        if (ready.size() > 1) {
            fronts_->erase(*std::next(added));
        }
    }
    fronts_->insert(position->first);
}

void Backlog::removeFromFronts(Position position) {
    fronts_->erase(position->first);
    if (const std::int64_t groupKey = position->second.message->groupKey; groupKey != 0) {
        Group& group = groups_.at(groupKey);
        group.ready.erase(position->first);
        if (!group.ready.empty() && group.paused == 0) {
            fronts_->insert(*group.ready.begin());
        }
        forgetIfIdle(groupKey);
    }
}

Backlog::Position Backlog::from(EntryKey key, std::int64_t correlationKey) {
    if (correlationKey == 0 || entries_.empty()) {
        return entries_.lower_bound(key);
    }
    if (!byCorrelation_) {
        byCorrelation_.emplace();
        for (auto each = entries_.begin(); each != entries_.end(); ++each) {
            indexCorrelation(each, true);
        }
    }
    const auto found = byCorrelation_->lower_bound({correlationKey, key});
    return found != byCorrelation_->end() && found->first == correlationKey ? find(found->second) : end();
}

Backlog::Position Backlog::firstFor(ConsumerId consumer) {
    if (!fronts_) {
        return entries_.begin();
    }
    for (const EntryKey key : *fronts_) {
        if (const Position position = find(key); isOpenTo(position->second, consumer)) {
            return position;
        }
    }
    return end();
}

std::optional<EntryKey> Backlog::nextInGroup(std::int64_t groupKey, EntryKey key) const {
    const Group* group = api::findIn(groups_, groupKey);
    if (group == nullptr) {
        return std::nullopt;
    }
    const auto next = group->ready.lower_bound(key);
    return next != group->ready.end() ? std::optional(*next) : std::nullopt;
}

void Backlog::swap(Backlog& other) {
    entries_.swap(other.entries_);
    byExpiry_.swap(other.byExpiry_);
    byCorrelation_.swap(other.byCorrelation_);
    groups_.swap(other.groups_);
    fronts_.swap(other.fronts_);
    countGroupMemory();
    other.countGroupMemory();
}

bool Backlog::isOpenTo(const Entry& entry, ConsumerId consumer) const {
    const auto found = groups_.find(entry.message->groupKey);
    return found == groups_.end() ||
           (found->second.paused == 0 && (found->second.held == 0 || found->second.owner == consumer));
}

void Backlog::claimGroup(std::int64_t groupKey, ConsumerId consumer) {
    if (groupKey == 0) {
        return;
    }
    if (Group& group = groups_[groupKey]; group.held++ == 0) {
        group.owner = consumer;
        ++groupCounts_[consumer];
    }
}

void Backlog::releaseGroup(std::int64_t groupKey) {
    if (groupKey == 0) {
        return;
    }
    if (Group& group = groups_.at(groupKey); --group.held == 0 && --groupCounts_.at(group.owner) == 0) {
        groupCounts_.erase(group.owner);
    }
    forgetIfIdle(groupKey);
}

void Backlog::pauseGroup(const Entry& entry) {
    if (entry.message->groupKey == 0) {
        return;
    }
    if (Group& group = groups_[entry.message->groupKey]; group.paused++ == 0 && !group.ready.empty()) {
        fronts_->erase(*group.ready.begin());
    }
}

void Backlog::resumeGroup(const Entry& entry) {
    if (entry.message->groupKey == 0) {
        return;
    }
    if (Group& group = groups_.at(entry.message->groupKey); --group.paused == 0 && !group.ready.empty()) {
        fronts_->insert(*group.ready.begin());
    }
    forgetIfIdle(entry.message->groupKey);
}

void Backlog::forgetIfIdle(std::int64_t groupKey) {
    const Group& group = groups_.at(groupKey);
    if (group.ready.empty() && group.held == 0 && group.paused == 0) {
        groups_.erase(groupKey);
    }
}

} // namespace orchard::core
