#pragma once

#include "core/messages/filter.hpp"
#include "core/queues/queue.hpp"

namespace orchard::core {

/// Remembers which ready entries of a queue a consumer has rejected or passed over, so that it sees each only once.
///
/// It keeps a place for each priority. Behind those places it revisits only the entries that have come back to the
/// queue, and the message groups that were busy when it passed them.
class Search {
public:
    using Position = Queue::Position;

    /// With the consumer 0 it is a browse, for which no message group is busy.
    Search(Queue& queue, const Filter& filter, ConsumerId consumer);

    /// Leaves out the entries in front of `key`. It starts afresh if it has left out more before.
    void startAt(EntryKey key);
    /// The first entry that has not been rejected or passed over, or the page that may have it.
    std::optional<Sighting> candidate();
    bool isOpen(Position position) const { return isOpen(position->second.message->groupKey); }
    void reject(Position candidate);
    /// Comes back to the candidate and the rest of its message group when that is open.
    void passOver(Position candidate);
    /// The entry has become ready.
    void notice(EntryKey key);
    /// The message group may have become open.
    void noticeGroup(std::int64_t groupKey);

private:
    void restart();
    bool isOpen(std::int64_t groupKey) const {
        return consumer_ == 0 || queue_.backlog().isOpenTo(groupKey, consumer_);
    }
    bool isBehind(EntryKey key) const { return key < places_.at(rankOf(key)); }
    std::optional<Sighting> firstAhead();
    std::optional<Sighting> firstReturned(EntryKey beyond);
    std::optional<Sighting> firstOfOpenGroups(EntryKey beyond);
    std::optional<Sighting> nextBehind(std::int64_t groupKey, EntryKey key);
    void countMemory();

    Queue& queue_;
    const ConsumerId consumer_;
    const Probe probe_;
    const std::optional<EntryKey> onlyKey_;
    EntryKey start_ = 0;
    std::array<EntryKey, rankCount> places_{};
    std::set<EntryKey> returned_;
    /// For each group that was passed over, the key from which its entries are still to be seen.
    std::map<std::int64_t, EntryKey> passedGroups_;
    /// Those of them that may be open now, by that key.
    std::set<std::pair<EntryKey, std::int64_t>> openGroups_;
    MemoryShare memory_;
};

} // namespace orchard::core
