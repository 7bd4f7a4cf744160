#pragma once

#include "core/messages/entry.hpp"

#include <set>

namespace orchard::core {

/// Tells the consumers of a queue apart. Never 0.
using ConsumerId = std::uint64_t;

/// The entries of a queue that are ready for delivery, in order, with indexes by expiry, CorrelId and message group.
class Backlog {
public:
    using Position = Entries::iterator;

    explicit Backlog(MemoryBudget& memory) : groupMemory_(memory) {}

    Position insert(Entries::node_type node) { return index(entries_.insert(entries_.end(), std::move(node))); }
    Position insert(EntryKey key, Entry entry);
    Entries::node_type extract(Position position);

    bool empty() const { return entries_.empty(); }
    std::size_t size() const { return entries_.size(); }
    Position end() { return entries_.end(); }
    Position find(EntryKey key) { return entries_.find(key); }
    /// The first entry at or after `key`; with a correlation key, the first that may have it.
    Position from(EntryKey key, std::int64_t correlationKey = 0);
    /// The first entry whose group lets this consumer have it. Steps over busy groups, not over their messages.
    Position firstFor(ConsumerId consumer);
    Position oldest() { return oldestOf(entries_); }
    Position firstToExpire() { return byExpiry_.empty() ? end() : find(byExpiry_.begin()->second); }
    /// The first entry of a message group at or after `key`.
    std::optional<EntryKey> nextInGroup(std::int64_t groupKey, EntryKey key) const;
    /// No message group of either may be claimed.
    void swap(Backlog& other);

    /// While a consumer holds a message of a group, no other consumer gets that group's messages.
    bool isOpenTo(const Entry& entry, ConsumerId consumer) const;
    void claimGroup(std::int64_t groupKey, ConsumerId consumer);
    void releaseGroup(std::int64_t groupKey);
    std::size_t groupsWith(ConsumerId consumer) const { return api::valueIn(groupCounts_, consumer); }
    /// No consumer gets a group's messages while one of them waits for redelivery.
    void pauseGroup(const Entry& entry);
    void resumeGroup(const Entry& entry);

private:
    struct Group {
        std::set<EntryKey> ready;
        ConsumerId owner = 0;
        std::size_t held = 0;
        std::size_t paused = 0;
    };

    Position index(Position position);
    void indexCorrelation(Position position, bool present);
    void addToFronts(Position position);
    void removeFromFronts(Position position);
    void forgetIfIdle(std::int64_t groupKey);
    void countGroupMemory();

    Entries entries_;
    std::set<std::pair<Millis, EntryKey>> byExpiry_;
    /// Built by the first search, and dropped when the backlog empties.
    std::optional<std::set<std::pair<std::int64_t, EntryKey>>> byCorrelation_;
    std::unordered_map<std::int64_t, Group> groups_;
    std::unordered_map<ConsumerId, std::size_t> groupCounts_;
    /// Ungrouped entries and the first of each group that is not paused. Kept from the first grouped entry until the
    /// backlog empties.
    std::optional<std::set<EntryKey>> fronts_;
    MemoryShare groupMemory_;
};

} // namespace orchard::core
