#pragma once

#include "core/queues/group_surveys.hpp"
#include "core/queues/search.hpp"
#include "core/queues/unit_of_work.hpp"

namespace orchard::core {

/// Finds the messages that one consumer wants, and takes none. A search that runs out of its slice, or waits for the
/// disk, goes on from there when it is repeated.
class Seeker {
public:
    using Position = Queue::Position;

    /// What a search does when it needs a page or a paged-out body, or has used up its slice of the turn.
    enum class Reads {
        Blocking,
        Background, ///< it finds nothing for now
    };

    Seeker(Queue& queue, ConsumerId id) : env_(queue.services().env), queue_(queue), id_(id) {}

    void setFilter(Filter filter);
    /// Keeps the selector. New wishes start the search again from the front.
    void setWishes(const Wishes& wishes);
    bool takesEverything() const { return takesEverything_; }
    /// It shares browse marks with the other consumers that do.
    void cooperate() { cooperates_ = true; }
    bool cooperates() const { return cooperates_; }
    /// For an entry that is not in the backlog.
    bool wants(EntryKey key, const Entry& entry) const;

    /// Prepares for the next two. Throws Refusal if the queue cannot be read.
    void begin();
    /// The first wanted entry of the backlog at or after `key`, after discarding the expired ones on the way.
    std::optional<Position> findReady(bool browses, EntryKey key, Reads reads);
    /// The first wanted resting entry from `first` and below `beyond`.
    std::optional<Position> findResting(EntryKey first, EntryKey beyond, Reads reads);
    /// The first wanted message at or after `key`, whoever may take it and whether or not it rests. Throws likewise.
    std::optional<Position> browseFrom(EntryKey key, Reads reads = Reads::Blocking);
    /// The wanted message with just this key, likewise.
    std::optional<Position> browseAt(EntryKey key);
    /// The segments of a message that was found with a wish for wholeness. Empty if one has gone. Throws likewise.
    std::vector<Position> segmentsOf(Position first);
    /// The first wanted message that the unit of work has put on the queue, unless `found` comes before that.
    Staged* nextOwnPut(UnitOfWork& work, std::optional<Position> found);
    /// Stands for such a message in a token.
    static EntryKey keyOfOwnPut(const Entry& entry) { return beyondAllKeys + static_cast<EntryKey>(entry.message->id); }

    /// Whether the message's body is in memory. If not, it is read in the background, and the consumer is woken.
    bool pageIn(Position position);
    /// Whether the latest search or pageIn() is unfinished: it waits for such a read, or for its next slice.
    bool isPending() const { return isPending_; }

    /// The queue says that a search is worth repeating.
    void resume() { isPending_ = false; }
    /// The queue says that an entry has become ready.
    void notice(EntryKey key);
    /// The queue says that a message group may have become open.
    void noticeGroup(std::int64_t groupKey);

private:
    bool wants(Position position);
    /// Absent while the search is pending.
    std::optional<bool> isWhole(Position position, Reads reads, Slice& slice);
    void forgetSearches();
    std::optional<Position> findFirst(bool browses, EntryKey key, Reads reads, Slice& slice);
    std::optional<Position> scan(Search& search, Reads reads, Slice& slice);
    /// Says whether the page is in memory now.
    bool reachPage(EntryKey key, Reads reads);
    std::nullopt_t pause();

    Environment& env_;
    Queue& queue_;
    const ConsumerId id_;
    Filter filter_;
    bool takesEverything_ = true;
    bool cooperates_ = false;
    Probe probe_;
    /// For gets and for browses. Each is made by the first search with a filter, or that meets a busy group.
    std::array<std::unique_ptr<Search>, 2> searches_;
    std::unique_ptr<GroupSurveys> surveys_;
    /// Entries have become ready on a page, where the surveys cannot see them.
    bool isSurveyOutdated_ = false;
    /// The filter has accepted this entry, so it need not be read again.
    std::optional<EntryKey> accepted_;
    /// The filter has rejected the resting entries in this range, as they were after so many backouts of the queue.
    struct {
        EntryKey first = 0;
        EntryKey beyond = 0;
        std::uint64_t backouts = 0;
    } rejectedResting_;
    bool isPending_ = false;
    std::optional<Millis> pausedAt_;
    /// The bodies that were at hand since it last had to wait. It asks for twice as many next time.
    std::size_t hits_ = 0;
};

} // namespace orchard::core
