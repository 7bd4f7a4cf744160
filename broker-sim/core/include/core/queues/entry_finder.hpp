#pragma once

#include "core/queues/page_index.hpp"

namespace orchard::core {

class Effort;
class Queue;

/// Where a look through a queue has stopped: at an entry, or at a page that may have one with this key.
struct Sighting {
    EntryKey key = 0;
    /// Absent for a page.
    std::optional<Entries::iterator> position;
};

/// Looks through a queue in order, over the entries in memory and the paged ones. It keeps nothing itself.
/// firstReady() passes over messages that are still in frames; the other looks unpack them.
class EntryFinder {
public:
    using Position = Entries::iterator;
    using Scope = PageIndex::Scope;

    explicit EntryFinder(Queue& queue) : queue_(queue) {}

    /// The first ready entry, from `first` and below `beyond`, that may answer the probe.
    std::optional<Sighting> firstReady(EntryKey first, EntryKey beyond = beyondAllKeys, Probe probe = {}) const;
    /// The first ready or resting entry at or after `key`. Scope::All adds the delayed: all that no consumer holds.
    std::optional<Sighting> firstFrom(EntryKey key, Scope scope) const;
    /// The same, among those in memory.
    std::optional<Position> residentFrom(EntryKey key, Scope scope) const;

    /// Whether the entry with this key is ready and has not expired, or else is paged.
    bool isReady(EntryKey key) const;

    /// These five read a page there and then if they must. The ready or resting entry with this key:
    std::optional<Position> findVisible(EntryKey key) const;
    std::optional<Position> visibleFrom(EntryKey key) const { return entryFrom(key, Scope::Ready); }
    std::optional<Position> unheldFrom(EntryKey key) const { return entryFrom(key, Scope::All); }
    std::optional<Position> oldestReady() const { return oldest(Scope::Ready); }
    std::optional<Position> oldestUnheld() const { return oldest(Scope::All); }

    /// Reads the page of a sighting there and then.
    void loadPage(EntryKey key) const;
    /// Has it read in the background, with the next few that may answer the probe. The consumers are then woken.
    void requestPages(EntryKey key, Probe probe = {}, Scope scope = Scope::Ready) const;
    /// Whether the body is in memory. If not, it is requested, with up to `count` that follow it.
    bool pageInBodies(Position position, std::size_t count, Probe probe = {}) const;
    /// Whether a long job may read the body now. If not, it is requested in the same way.
    bool mayRead(Position position, Effort& effort) const;

private:
    /// Null unless the queue has a paged part.
    const PageIndex* pages() const;
    std::optional<Position> entryFrom(EntryKey key, Scope scope) const;
    std::optional<Position> oldest(Scope scope) const;

    Queue& queue_;
};

} // namespace orchard::core
