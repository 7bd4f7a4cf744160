#pragma once

#include "core/messages/outgoing.hpp"
#include "core/queues/batch_limiter.hpp"
#include "core/queues/group_surveys.hpp"
#include "core/queues/hold_times.hpp"
#include "core/queues/readers.hpp"
#include "core/queues/search.hpp"

namespace orchard::core {

/// Reads or browses one queue for one handle. A message that is sent ahead of the application is lent: it can go back
/// to the queue unflagged until the client says that the application has seen it.
class Consumer {
public:
    using Position = Queue::Position;

    /// Whoever sends the messages on.
    class Feed {
    public:
        enum class Listener : std::uint8_t { Unknown, None, Stopped, Started };
        /// For DISPLAY CONN.
        struct State {
            bool isWaiting = true;
            bool readsAhead = false;
            Listener listener = Listener::None;
        };

        virtual ~Feed() = default;
        virtual State state() const { return {}; }
        /// Whether it uses nextFramed().
        virtual bool takesFrames() const { return false; }
        /// How many messages it may have lent, which says how fast its application is.
        virtual std::size_t window() const { return 1; }
        /// Whether it would send a message ahead of those that are lent.
        virtual bool hasRoom() { return false; }
        /// Called when there may be a message. Passes on one at most, and says whether it did.
        virtual bool serveOne() = 0;
    };

    Consumer(Queue& queue, UnitOfWork& work);
    Consumer(const Consumer&) = delete;
    Consumer& operator=(const Consumer&) = delete;
    /// What is lent goes back unflagged.
    ~Consumer();

    Queue& queue() const { return *queue_; }
    ConsumerId id() const { return id_; }
    /// For one that a client has opened.
    void setOwner(const Peer& peer, bool onlyBrowses);
    /// Absent for a browser, and once its session has ended.
    std::optional<ReaderStatus> status() const;
    /// Its client has asked for a message, or has only now stopped asking.
    void noteAsking() { askedAt_ = env_.now(); }
    void noteFailure() { ++failures_; }
    Feed* feed() const { return work_.isClosed() ? nullptr : feed_.get(); }
    void setFeed(std::unique_ptr<Feed> feed) { feed_ = std::move(feed); }
    const Filter& filter() const { return filter_; }
    void setFilter(Filter filter);
    /// Keeps the selector. New wishes start the search again from the front.
    void setWishes(const Wishes& wishes);
    /// It shares browse marks with the other consumers that do.
    void cooperate() { cooperates_ = true; }
    bool cooperates() const { return cooperates_; }
    bool takesEverything() const { return takesEverything_; }
    /// It waits for a message, and has none lent.
    bool isIdle() const { return feed() != nullptr && lentCount() == 0 && feed_->state().isWaiting; }
    void setBackOff(BackOff backOff) { backOff_ = backOff; }

    /// What a search does when it needs a page or a paged-out body, or has used up its slice of the turn.
    enum class Reads {
        Blocking,
        Background, ///< it finds nothing for now, and goes on from there when it is repeated
    };
    /// The next message that this consumer may take. Throws Refusal if the queue cannot be read.
    std::optional<Position> next(Reads reads = Reads::Blocking);
    /// The first wanted message at or after `key`, whoever may take it and whether or not it rests. Throws likewise.
    std::optional<Position> browseFrom(EntryKey key, Reads reads = Reads::Blocking);
    /// The wanted message with just this key, likewise.
    std::optional<Position> browseAt(EntryKey key);
    /// The segments of a message that was found with a wish for wholeness. Empty if one has gone. Throws likewise.
    std::vector<Position> segmentsOf(Position first);
    /// The first wanted message that its unit of work has put on the queue, unless `found` comes before that.
    Staged* nextOwnPut(std::optional<Position> found);
    /// Stands for such a message in a token.
    static EntryKey keyOfOwnPut(const Entry& entry) { return beyondAllKeys + static_cast<EntryKey>(entry.message->id); }
    /// Whether the message's body is in memory. If not, it is read in the background, and the consumer is woken.
    bool pageIn(Position position);
    /// Whether the latest search or pageIn() is unfinished: it waits for such a read, or for its next slice.
    bool isPending() const { return isPending_; }
    Outgoing render(Position position, PropertyForm form);

    /// These three return the batch that must be synced before the message is seen.
    BatchNumber takeForGood(Position position);
    BatchNumber takeIntoWork(Position position, bool isPart = false);
    BatchNumber lend(Position position);

    /// Neither the put nor the get then outlasts the unit of work.
    void takeOwnPut(Staged& put);

    /// Hides a message from other consumers until unlock(), which returns the keys of those that were locked.
    void lock(Position position);
    std::vector<EntryKey> unlock();
    bool wantsLocked() const;

    /// The next messages, if they are still in a frame and need not be unpacked. Otherwise next() has them.
    const FrameRange* nextFramed();
    /// Lends up to `most` of those. The result lasts until the queue changes.
    const FrameRange& lendFramed(std::size_t most);
    /// The queue has unpacked the first message that was lent in a frame.
    void adoptLent(Queue::Held held);

    /// Lent messages are numbered from 1.
    std::uint32_t lastIndex() const { return lastIndex_; }
    std::size_t lentCount() const { return lent_.size() + lentInFrames().messages; }
    std::size_t lentBytes() const { return lentBytes_ + lentInFrames().bytes; }
    /// Moves what is lent, up to this number, into the unit of work. The last `expired` of those are discarded instead,
    /// because they expired in the client.
    void markSeen(std::uint32_t index, std::uint32_t expired = 0);
    /// The same, when the unit of work is committed next. Messages in frames are removed at once.
    void markAcknowledged(std::uint32_t index);
    /// From now on, what is seen joins the unit of work's singles.
    void settleSingly();
    /// Its client asks while the application may still work on an earlier message.
    void noteAsksAhead();
    /// For the blame after a crash: what is lent, and one more if the application may instead be at an earlier message.
    std::size_t mayBeInHand() const {
        return lentCount() + (asksAhead_ && lentCount() > 0 && work_.takenCount() > 0 ? 1 : 0);
    }
    /// One of those has been settled.
    void noteSettled();
    /// Gives back all that is lent.
    BatchNumber recall(Return how);
    /// Gives back, unflagged, what is lent after this number, and goes on counting from there.
    void recallAfter(std::uint32_t index);

    /// Keeps other consumers from the message group of a message that was taken for good, until releaseGroup().
    void keepGroup(std::int64_t groupKey);
    void releaseGroup();

    /// The queue says that a search is worth repeating.
    void resume() { isPending_ = false; }
    /// The queue says that an entry has become ready.
    void notice(EntryKey key);
    /// The queue says that a message group may have become open.
    void noticeGroup(std::int64_t groupKey);

private:
    Tally lentInFrames() const { return queue_->framed() != nullptr ? queue_->framed()->lent() : Tally(); }
    std::size_t lentUpTo(std::uint32_t index) const;
    std::size_t heldCount() const { return lentCount() + limiter_.inWork(); }
    void moveIntoWork(std::size_t count, std::size_t expired);
    void requireReadable() const;
    bool wants(Position position);
    /// For an entry that is not in the backlog.
    bool wants(EntryKey key, const Entry& entry) const;
    /// Absent while the search is pending.
    std::optional<bool> isWhole(Position position, Reads reads, Slice& slice);
    void forgetSearches();
    /// The first wanted entry of the backlog at or after `key`, after discarding the expired ones on the way.
    std::optional<Position> findReady(bool browses, EntryKey key, Reads reads);
    std::optional<Position> findFirst(bool browses, EntryKey key, Reads reads, Slice& slice);
    std::optional<Position> scan(Search& search, Reads reads, Slice& slice);
    /// Says whether the page is in memory now.
    bool reachPage(EntryKey key, Reads reads);
    std::nullopt_t pause();
    /// The first wanted resting entry from `first` and below `beyond`.
    std::optional<Position> findResting(EntryKey first, EntryKey beyond, Reads reads);
    bool mustWaitFor(Position next, Reads reads);
    bool mustShareGroups() const;
    /// Whether a message group would be better placed with the other consumer, for their paces.
    bool hasGroupToSpareFor(const Consumer& other) const;
    bool wouldReadFurther() const;
    bool isBehindResting(EntryKey key, Reads reads);

    Environment& env_;
    std::shared_ptr<Queue> queue_;
    UnitOfWork& work_;
    ConsumerId id_;
    Filter filter_;
    bool takesEverything_ = true;
    bool settlesSingly_ = false;
    bool asksAhead_ = false;
    bool onlyBrowses_ = false;
    bool cooperates_ = false;
    const Peer* owner_ = nullptr;
    Millis openedAt_ = env_.now();
    std::optional<Millis> askedAt_;
    std::uint64_t failures_ = 0;
    HoldTimes holdTimes_;
    Probe probe_;
    /// For gets and for browses. Each is made by the first search with a filter, or that meets a busy group.
    std::array<std::unique_ptr<Search>, 2> searches_;
    std::unique_ptr<GroupSurveys> surveys_;
    /// Entries have become ready on a page, where the surveys cannot see them.
    bool isSurveyOutdated_ = false;
    std::vector<Queue::Held> locked_;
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
    BackOff backOff_{.first = 0};
    /// Those that are lent in frames come after these.
    std::deque<Queue::Held> lent_;
    BatchLimiter limiter_;
    std::int64_t keptGroup_ = 0;
    std::size_t lentBytes_ = 0;
    std::uint32_t lastIndex_ = 0;
    std::unique_ptr<Feed> feed_;
};

} // namespace orchard::core
