#pragma once

#include "core/messages/entry.hpp"

#include <set>

namespace orchard::core {

/// Tells the consumers of a queue apart. Never 0.
using ConsumerId = std::uint64_t;

/// The entries of a queue that are ready for delivery and in memory, in order, with indexes by expiry, id and message
/// group.
class Backlog {
public:
    using Position = Entries::iterator;

    explicit Backlog(MemoryBudget& memory) : memory_(memory) {}

    Position insert(Entries::node_type node) { return index(entries_.insert(entries_.end(), std::move(node))); }
    Entries::node_type extract(Position position);

    bool empty() const { return entries_.empty(); }
    std::size_t size() const { return entries_.size(); }
    Position end() { return entries_.end(); }
    Position find(EntryKey key) { return entries_.find(key); }
    /// The first entry at or after `key` that may answer the probe.
    Position from(EntryKey key, Probe probe = {}) {
        return probe ? lookUp(key, probe) : key == 0 ? entries_.begin() : entries_.lower_bound(key);
    }
    /// Only for looking: a change must go through insert() and extract().
    Entries& entries() { return entries_; }
    Position oldest() { return oldestOf(entries_); }
    Position firstToExpire();
    /// No message group of either may be claimed.
    void swap(Backlog& other);

    /// While a consumer holds a message of a group, no other consumer gets that group's messages.
    bool isOpenTo(std::int64_t groupKey, ConsumerId consumer) const;
    bool hasBusyGroups() const { return indexes_ && (!indexes_->groupCounts.empty() || indexes_->pauses > 0); }
    std::size_t groupsWith(ConsumerId consumer) const;
    bool areAllGroupsClaimed() const { return !indexes_ || indexes_->claimed == indexes_->groups.size(); }
    /// These four take the key of a group, not 0. No consumer gets a paused group's messages.
    void claimGroup(std::int64_t groupKey, ConsumerId consumer);
    void pauseGroup(std::int64_t groupKey);
    /// These two say whether that was the last claim or pause.
    bool releaseGroup(std::int64_t groupKey);
    bool resumeGroup(std::int64_t groupKey);

private:
    struct Group {
        std::set<EntryKey> ready;
        ConsumerId owner = 0;
        std::size_t held = 0;
        std::size_t paused = 0;
    };
    using KeyIndex = std::set<std::pair<std::int64_t, EntryKey>>;
    /// Most queues need none of these.
    struct Indexes {
        explicit Indexes(MemoryBudget& budget) : memory(budget) {}

        KeyIndex byExpiry;
        /// Each is built by the first search, and dropped when the backlog empties.
        std::optional<KeyIndex> byCorrelation;
        std::optional<KeyIndex> byMessageId;
        std::unordered_map<std::int64_t, Group> groups;
        std::unordered_map<ConsumerId, std::size_t> groupCounts;
        std::size_t claimed = 0;
        std::size_t pauses = 0;
        MemoryShare memory;
    };

    Indexes& indexes();
    Position index(Position position);
    void indexIds(Position position, bool isPresent);
    Position lookUp(EntryKey key, Probe probe);
    void forgetIfIdle(std::int64_t groupKey);
    void countMemory();

    MemoryBudget& memory_;
    Entries entries_;
    std::unique_ptr<Indexes> indexes_;
};

} // namespace orchard::core
