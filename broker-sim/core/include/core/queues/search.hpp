#pragma once

#include "core/messages/filter.hpp"
#include "core/queues/backlog.hpp"

namespace orchard::core {

/// Remembers which entries of a backlog a filter has rejected, so that it sees each only once.
///
/// It keeps a place for each priority. Behind those places it revisits only the entries that have come back to the
/// queue, and the message groups that were busy when it passed them.
class Search {
public:
    using Position = Backlog::Position;

    /// With the consumer 0 it is a browse, for which no message group is busy.
    Search(Backlog& backlog, MemoryBudget& memory, const Filter& filter, ConsumerId consumer);

    /// Leaves out the entries in front of `key`. It starts afresh if it has left out more before.
    void startAt(EntryKey key);
    /// The first entry at or after `key` that has not been rejected or passed over.
    std::optional<Position> candidateFrom(EntryKey key);
    bool isOpen(Position position) const { return consumer_ == 0 || backlog_.isOpenTo(position->second, consumer_); }
    void reject(Position candidate);
    /// Comes back to the candidate and the rest of its message group when that is open.
    void passOver(Position candidate);
    /// The entry has become ready.
    void notice(EntryKey key);

private:
    /// Each key with the message group whose later entries are to follow it, or with 0.
    using Revisits = std::map<EntryKey, std::int64_t>;

    void restart();
    bool isBehind(EntryKey key) const { return key < places_.at(rankOf(key)); }
    Position firstAhead(EntryKey key);
    void endRevisit(Revisits::iterator revisit);
    void revisitGroup(std::int64_t groupKey, EntryKey key);
    void countMemory();

    Backlog& backlog_;
    const ConsumerId consumer_;
    const std::int64_t correlationKey_;
    const std::optional<EntryKey> onlyKey_;
    EntryKey start_ = 0;
    std::array<EntryKey, wire::priority::highest + 1> places_{};
    Revisits revisits_;
    /// Where each passed group stands in `revisits_`.
    std::map<std::int64_t, EntryKey> passedGroups_;
    MemoryShare memory_;
};

} // namespace orchard::core
