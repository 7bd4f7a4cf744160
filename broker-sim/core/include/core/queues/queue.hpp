#pragma once

#include "core/queues/backlog.hpp"
#include "core/queues/browse_marks.hpp"
#include "core/queues/depth_events.hpp"
#include "core/queues/entry_finder.hpp"
#include "core/queues/framed_part.hpp"
#include "core/queues/paged_part.hpp"
#include "core/queues/postponed.hpp"
#include "core/queues/queue_settings.hpp"
#include "core/queues/watermark.hpp"

namespace orchard::core {

class Consumer;
struct Filter;

/// A local queue. Its entries may be paged out at the start of any turn, so a Position lasts for one turn only.
class Queue : public std::enable_shared_from_this<Queue> {
public:
    using Position = Backlog::Position;
    /// An entry that a consumer holds. It must come back through settle(), discard() or giveBack().
    using Held = Entries::node_type;

    /// It refers to the definition, here and in redefine(), and makes no copy until ownDefinition().
    Queue(QueueServices& services, const Definition& definition);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    const Definition& definition() const { return *definition_; }
    const std::string& name() const { return definition_->name; }
    QueueId id() const { return id_; }
    QueueServices& services() const { return services_; }
    const QueueSettings& settings() const { return settings_; }
    QueueStatus& status() { return status_; }
    const QueueStatus& status() const { return status_; }
    RareTotals& rareTotals();
    DepthEvents::Statistics resetStatistics() { return depthEvents_.reset(status_, env_.now()); }
    void redefine(const Definition& definition);
    /// A copy that is its definition until redefine().
    Definition& ownDefinition();
    bool isDeleted() const { return deleted_; }
    /// Its messages are erased in slices, and those that consumers hold as they come back. Its stored definition must
    /// go in the same batch, so that a start after a crash erases the rest.
    void markDeleted();
    /// Hands all its messages to a deleted queue with its id, and returns their number. None may be held or
    /// uncommitted, and it must be given a new id in the same batch.
    std::size_t clear();

    /// Roughly what its messages take on disk, or would.
    std::int64_t diskBytes() const { return status_.bytes + static_cast<std::int64_t>(status_.depth) * diskBytesEach; }
    /// Whether it must leave the rest of the disk to smaller backlogs.
    bool outgrowsDisk() const {
        constexpr std::int64_t harmless = 16 << 20, timesTheRoom = 16;
        return diskBytes() > harmless && diskBytes() / timesTheRoom > services_.store.room();
    }
    /// Why a message of this size cannot be put, or Reason::None.
    Reason obstacle(std::size_t size) const;
    std::string explain(Reason reason, std::size_t size) const;
    /// Throws Refusal for an obstacle.
    void requireRoomFor(std::size_t size) const;
    /// A put has failed for that obstacle, which may raise an event.
    void noteRefused(Reason reason);
    /// Takes up room for a put until place() or unreserve().
    void reserve(const Entry& entry);
    void unreserve(const Entry& entry);
    EntryKey place(Entry entry) { return place(std::move(entry), ++lastSequence_); }
    /// With a number that a Filling has reserved.
    EntryKey place(Entry entry, std::int64_t sequence);
    /// For a ready entry that has just given up a spilled row on another queue. It gets one here, even from the disk's
    /// reserve, or a move would bring a whole backlog into memory.
    void keepSpilled(EntryKey key);
    std::int64_t lastSequence() const { return lastSequence_; }
    /// Has the processor load what a Filling needs.
    void prefetch() const {
        __builtin_prefetch(&id_);
        __builtin_prefetch(&firstFilling_);
    }
    EntryKey keyFor(std::int64_t priority, std::int64_t sequence) const;
    EntryKey keyOf(const StoredEntry& stored) const;
    /// Whether a Filling keeps consumers from this sequence number.
    bool isBarred(std::int64_t sequence) const { return firstFilling_ && sequence >= *firstFilling_; }
    /// Whether changes to the entry go to the store.
    bool isStored(const Entry& entry) const { return entry.message->persistent && !settings_.temporary; }
    /// The batch with the latest stored change to its messages.
    BatchNumber lastWrite() const { return lastWrite_; }
    /// These two take up what the store has. The pages come first.
    void restore(Block block, Page page);
    void restore(const StoredEntry& stored, bool mayHaveBeenSeen);

    /// These three are the parts that are in memory. The resting entries wait for redelivery, and are never paged.
    Backlog& backlog() { return backlog_; }
    Entries& delayed() { return postponed_ ? postponed_->delayed() : services_.noEntries; }
    Entries& resting() { return postponed_ ? postponed_->resting() : services_.noEntries; }
    std::size_t restingCount() const { return postponed_ ? postponed_->resting().size() : 0; }
    std::size_t pagedCount() const { return paged_ ? paged_->index().count() : 0; }
    /// Messages in frames do not count.
    bool hasReady() const { return !backlog_.empty() || (paged_ && paged_->index().hasReady()); }
    EntryFinder finder() { return EntryFinder(*this); }

    /// For the pager. Topics point to the entries of retained publications, so those stay in memory.
    bool isPageable() const { return isPageable_ && !deleted_; }
    std::size_t residentCount() const { return backlog_.size() + (postponed_ ? postponed_->delayed().size() : 0); }
    /// As PagedPart::shed().
    bool shed(Shedding& pass, Slice& slice, SpillPace& pace);
    /// The pager is to be told again when the queue is deep.
    void endShedding() { isShedding_ = false; }

    /// Null unless messages have lately come in frames.
    FramedPart* framed() const { return framed_.get(); }
    void unpackFrames() {
        if (framed_) {
            std::exchange(framed_, nullptr)->unpack();
        }
    }

    /// Holds a damaged message back, where it still counts in the depth, and throws Refusal.
    Content content(Position position);
    /// Reads its content, likewise.
    bool matches(Position position, const Filter& filter);
    /// Null unless it was set aside.
    std::shared_ptr<const wire::SetAside> asideOf(const Entry& entry, const Content& content) const;
    /// Removes a message that is not lost by that, such as a retained publication that a newer one replaces.
    void remove(Position position);
    /// Removes a message that nobody has consumed, and counts it.
    void discard(Position position, Removal cause);
    void count(Removal cause, std::size_t messages = 1);

    /// The batch that must be synced before a consumer may see the message. Call it before hold().
    BatchNumber prepareDelivery(Position position);
    Held hold(Position position, ConsumerId consumer);
    /// Removes a message that was acknowledged.
    BatchNumber settle(Held held);
    void discard(Held held, Removal cause);
    /// `changed` says that the entry's counts or delivery time must be stored again.
    BatchNumber giveBack(Held held, bool changed);

    /// Made when it is first needed.
    BrowseMarks& marks();
    bool hasMarks() const { return marks_ != nullptr; }

    /// Ends a claim that a consumer has made on the backlog.
    void releaseGroup(std::int64_t groupKey);

    void attach(Consumer& consumer);
    void detach(Consumer& consumer);
    const std::vector<Consumer*>& consumers() const { return consumers_; }
    /// Whether another consumer waits for a message, and has none to work on.
    bool hasIdleConsumerBesides(const Consumer& busy) const;
    /// Asks for serve() in the next dispatch.
    void wakeConsumers();
    /// Lets the consumers that wait for a read or for their next slice go on.
    void resumeConsumers();
    /// The same, in the next millisecond.
    void resumeConsumersSoon();
    /// Offers messages to the consumers in turn, until none takes any.
    void serve();

private:
    /// A message's descriptor and rows.
    static constexpr std::int64_t diskBytesEach = 480;

    friend class BrowseMarks;
    friend class EntryFinder;
    friend class Filling;
    friend class FramedPart;
    friend class OpenQueue;
    friend class PagedPart;
    friend class QueueUpkeep;

    void beginFilling(std::int64_t first, std::int64_t count);
    void endFilling(std::int64_t first);

    /// These two give an entry to a message of a frame, which is counted already.
    void adopt(EntryKey key, Entry entry);
    Held adoptHeld(EntryKey key, Entry entry);

    PagedPart& pagedPart();
    /// Whether it may have entries that are neither ready, delayed nor paged.
    bool mayHaveEntriesElsewhere() const;
    void pageOut(Position position);
    /// `wasReady` says that searches have had their chance to see it.
    void pageIn(EntryKey key, Entry entry, bool wasReady);
    /// Takes a page's bytes off the total, and the entries that could not be read off the depth.
    void endPageIn(std::int64_t bytes, std::size_t missing);

    BatchNumber write(EntryKey key, const Entry& entry);
    BatchNumber erase(EntryKey key, const Entry& entry);
    Held extract(Position position);
    BatchNumber release(Held held);
    Held makeNode(EntryKey key, Entry entry);
    /// Returns its position if it is ready.
    std::optional<Position> admit(EntryKey key, Entry entry);
    void add(EntryKey key, Entry entry);
    void becameReady(Position position);
    void announce(EntryKey key);
    void announceGroup(std::int64_t groupKey);
    void beginErasing();
    void keepTime();
    void reportIfExpired(const Entry& entry, Removal cause);
    void referTo(const Definition& definition);
    Alarm& alarm();
    BatchNumber clearWatermark();
    void lowerWatermarkIfIdle();
    void raiseDepthEvent(std::int32_t reason);

    QueueServices& services_;
    Environment& env_;
    /// These three lie together, because a commit may read them on 100,000 queues in one turn.
    QueueId id_;
    std::int64_t lastSequence_ = 0;
    /// Where the earliest Filling begins.
    std::optional<std::int64_t> firstFilling_;
    const Definition* definition_ = nullptr;
    std::unique_ptr<Definition> ownDefinition_;
    QueueSettings settings_;
    QueueStatus status_;
    DepthEvents depthEvents_;
    BatchNumber lastWrite_ = nothingToSync;
    Backlog backlog_;
    /// These two are made when they are first needed.
    std::unique_ptr<Postponed> postponed_;
    std::shared_ptr<PagedPart> paged_;
    /// A queue never has this and a paged part.
    std::unique_ptr<FramedPart> framed_;
    std::unique_ptr<BrowseMarks> marks_;
    Sparse<std::vector<Held>> damaged_;
    Sparse<std::multiset<std::int64_t>> laterFillings_;
    /// These two and `resuming_` are null on an idle queue, of which there may be very many.
    std::unique_ptr<Watermark> watermark_;
    std::unique_ptr<Alarm> alarm_;
    std::unique_ptr<Alarm> resuming_;
    std::vector<Consumer*> consumers_;
    std::uint32_t nextTurn_ = 0;
    bool isReady_ = false;
    bool isPageable_ = true;
    bool isShedding_ = false;
    /// It has a QueueUpkeep.
    bool isBehind_ = false;
    bool deleted_ = false;
    bool isErasingRecorded_ = false;
};

} // namespace orchard::core
