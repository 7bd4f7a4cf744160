#pragma once

#include "core/messages/outgoing.hpp"
#include "core/queues/batch_limiter.hpp"
#include "core/queues/hold_times.hpp"
#include "core/queues/readers.hpp"
#include "core/queues/seeker.hpp"

namespace orchard::core {

/// Reads or browses one queue for one handle. A message that is sent ahead of the application is lent: it can go back
/// to the queue unflagged until the client says that the application has seen it.
class Consumer {
public:
    using Position = Queue::Position;
    using Reads = Seeker::Reads;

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
    Seeker& seeker() { return seeker_; }
    const Seeker& seeker() const { return seeker_; }
    /// It waits for a message, and has none lent.
    bool isIdle() const { return feed() != nullptr && lentCount() == 0 && feed_->state().isWaiting; }
    void setBackOff(BackOff backOff) { backOff_ = backOff; }

    /// The next message that this consumer may take. Throws Refusal if the queue cannot be read.
    std::optional<Position> next(Reads reads = Reads::Blocking);
    /// The first wanted message that its unit of work has put on the queue, unless `found` comes before that.
    Staged* nextOwnPut(std::optional<Position> found) { return seeker_.nextOwnPut(work_, found); }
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

private:
    Tally lentInFrames() const { return queue_->framed() != nullptr ? queue_->framed()->lent() : Tally(); }
    std::size_t lentUpTo(std::uint32_t index) const;
    std::size_t heldCount() const { return lentCount() + limiter_.inWork(); }
    void moveIntoWork(std::size_t count, std::size_t expired);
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
    Seeker seeker_;
    bool settlesSingly_ = false;
    bool asksAhead_ = false;
    bool onlyBrowses_ = false;
    const Peer* owner_ = nullptr;
    Millis openedAt_ = env_.now();
    std::optional<Millis> askedAt_;
    std::uint64_t failures_ = 0;
    HoldTimes holdTimes_;
    std::vector<Queue::Held> locked_;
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
