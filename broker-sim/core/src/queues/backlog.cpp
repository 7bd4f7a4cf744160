#include "core/queues/backlog.hpp"

namespace orchard::core {

Backlog::Indexes& Backlog::indexes() {
    if (!indexes_) {
        indexes_ = std::make_unique<Indexes>(memory_);
    }
    return *indexes_;
}

Backlog::Position Backlog::index(Position position) {
    const Message& message = *position->second.message;
    if (message.expiresAt != 0) {
        indexes().byExpiry.emplace(message.expiresAt, position->first);
    }
    if (message.groupKey != 0) {
        indexes().groups[message.groupKey].ready.insert(position->first);
    }
    if (indexes_) {
        indexIds(position, true);
        countMemory();
    }
    return position;
}

Entries::node_type Backlog::extract(Position position) {
    if (indexes_) {
        const Message& message = *position->second.message;
        if (message.expiresAt != 0) {
            indexes_->byExpiry.erase({message.expiresAt, position->first});
        }
        if (message.groupKey != 0) {
            indexes_->groups.at(message.groupKey).ready.erase(position->first);
            forgetIfIdle(message.groupKey);
        }
        indexIds(position, false);
        if (entries_.size() == 1) {
            indexes_->byCorrelation.reset();
            indexes_->byMessageId.reset();
        }
        countMemory();
    }
    return entries_.extract(position);
}

void Backlog::countMemory() {
    constexpr std::size_t groupCost = heapCost(sizeof(Group) + 2 * sizeof(void*)) + 2 * sizeof(void*);
    const auto sizeOf = [](const std::optional<KeyIndex>& index) { return index ? index->size() : 0; };
    indexes_->memory.resize(heapCost(sizeof(Indexes)) + indexes_->groups.size() * groupCost +
                            (sizeOf(indexes_->byCorrelation) + sizeOf(indexes_->byMessageId)) *
                                treeNodeCost<KeyIndex::value_type>);
}

void Backlog::indexIds(Position position, bool isPresent) {
    const auto update = [&](KeyIndex& index, std::int64_t key) {
        if (isPresent) {
            index.emplace(key, position->first);
        } else {
            index.erase({key, position->first});
        }
    };
    if (indexes_->byCorrelation) {
        for (const std::int64_t key : position->second.correlationKeys()) {
            if (key != 0) {
                update(*indexes_->byCorrelation, key);
            }
        }
    }
    if (indexes_->byMessageId) {
        update(*indexes_->byMessageId, position->second.messageKey());
    }
}

Backlog::Position Backlog::lookUp(EntryKey key, Probe probe) {
    if (entries_.empty()) {
        return end();
    }
    if (probe.field == Probe::Field::Group) {
        const Group* group = indexes_ ? api::findIn(indexes_->groups, probe.key) : nullptr;
        if (group == nullptr) {
            return end();
        }
        const auto next = group->ready.lower_bound(key);
        return next != group->ready.end() ? find(*next) : end();
    }
    std::optional<KeyIndex>& index =
        probe.field == Probe::Field::Correlation ? indexes().byCorrelation : indexes().byMessageId;
    if (!index) {
        index.emplace();
        for (auto each = entries_.begin(); each != entries_.end(); ++each) {
            indexIds(each, true);
        }
        countMemory();
    }
    EntryKey first = beyondAllKeys;
    for (const std::int64_t wanted : {probe.key, unknownMessageKey}) {
        if (const auto found = index->lower_bound({wanted, key}); found != index->end() && found->first == wanted) {
            first = std::min(first, found->second);
        }
    }
    return find(first);
}

Backlog::Position Backlog::firstToExpire() {
    return indexes_ && !indexes_->byExpiry.empty() ? find(indexes_->byExpiry.begin()->second) : end();
}

void Backlog::swap(Backlog& other) {
    entries_.swap(other.entries_);
    indexes_.swap(other.indexes_);
}

bool Backlog::isOpenTo(std::int64_t groupKey, ConsumerId consumer) const {
    const Group* group = groupKey != 0 && indexes_ ? api::findIn(indexes_->groups, groupKey) : nullptr;
    return group == nullptr || (group->paused == 0 && (group->held == 0 || group->owner == consumer));
}

std::size_t Backlog::groupsWith(ConsumerId consumer) const {
    return indexes_ ? api::valueIn(indexes_->groupCounts, consumer) : 0;
}

void Backlog::claimGroup(std::int64_t groupKey, ConsumerId consumer) {
    if (Group& group = indexes().groups[groupKey]; group.held++ == 0) {
        group.owner = consumer;
        ++indexes_->groupCounts[consumer];
        ++indexes_->claimed;
    }
}

bool Backlog::releaseGroup(std::int64_t groupKey) {
    Group& group = indexes_->groups.at(groupKey);
    if (--group.held > 0) {
        return false;
    }
    --indexes_->claimed;
    if (--indexes_->groupCounts.at(group.owner) == 0) {
        indexes_->groupCounts.erase(group.owner);
    }
    forgetIfIdle(groupKey);
    return true;
}

void Backlog::pauseGroup(std::int64_t groupKey) {
    ++indexes().groups[groupKey].paused;
    ++indexes_->pauses;
}

bool Backlog::resumeGroup(std::int64_t groupKey) {
    --indexes_->pauses;
    const bool wasLast = --indexes_->groups.at(groupKey).paused == 0;
    forgetIfIdle(groupKey);
    return wasLast;
}

void Backlog::forgetIfIdle(std::int64_t groupKey) {
    const Group& group = indexes_->groups.at(groupKey);
    if (group.ready.empty() && group.held == 0 && group.paused == 0) {
        indexes_->groups.erase(groupKey);
        countMemory();
    }
}

} // namespace orchard::core
