#pragma once

#include "core/base/slice.hpp"
#include "core/queues/backlog.hpp"
#include "core/queues/depth_events.hpp"
#include "core/queues/postponed.hpp"
#include "core/queues/watermark.hpp"

namespace orchard::core {

class BackoutPolicy;
class Consumer;
class Queue;

/// What the queues of one queue manager share.
struct QueueServices {
    Environment& env;
    Journal& journal;
    MessagePool& messages;
    Events& events;
    BackoutPolicy* backoutPolicy = nullptr;
    /// The committed messages on all queues.
    std::size_t totalDepth = 0;
    /// Emptied nodes for the next entries. Messages come and go in thousands, and malloc keeps only seven at hand.
    std::vector<Entries::node_type> spareNodes;
    /// Queues whose consumers may have something to take.
    std::vector<std::shared_ptr<Queue>> ready;
    /// Queues with a consumer that waits for a body to be read.
    std::set<std::shared_ptr<Queue>> reading;
    /// Queues whose event switches an event has changed, so that their definitions must be saved.
    std::vector<std::shared_ptr<Queue>> unsaved;
    /// Deleted queues whose messages are still being erased.
    std::set<std::shared_ptr<Queue>> erasing;
    TurnSteps turnSteps;
};

/// The attributes of a local queue that are read for every message.
struct QueueSettings {
    std::size_t maxDepth = 0;
    std::size_t maxLength = 0;
    bool canPut = true;
    bool canGet = true;
    bool byPriority = true;
    /// Lives in memory only, and so do its messages.
    bool temporary = false;
    bool persistentByDefault = false;
    std::int32_t defaultPriority = 0;
    std::int64_t backoutThreshold = 0;
    /// Set on the queue that a replaced subscription has left. It holds for every message there.
    std::shared_ptr<const wire::SetAside> aside;
};

/// A local queue.
class Queue : public std::enable_shared_from_this<Queue> {
public:
    using Position = Backlog::Position;
    /// An entry that a consumer holds. It must come back through settle(), discard() or giveBack().
    using Held = Entries::node_type;

    Queue(QueueServices& services, Definition definition);

    const Definition& definition() const { return definition_; }
    const std::string& name() const { return definition_.name; }
    QueueServices& services() const { return services_; }
    const QueueSettings& settings() const { return settings_; }
    QueueStatus& status() { return status_; }
    const QueueStatus& status() const { return status_; }
    void redefine(Definition definition);
    bool isDeleted() const { return deleted_; }
    /// Its messages are erased in slices, and those that consumers hold as they come back. Its stored definition must
    /// go in the same batch, so that a start after a crash erases the rest.
    void markDeleted();
    /// Hands all its messages to a deleted queue with its id, and returns their number. None may be held or
    /// uncommitted, and it must be given a new id in the same batch.
    std::size_t clear();

    /// Whether the memory budget lets it have more than `depth` messages.
    bool hasMemoryBehind(std::size_t depth) const {
        return env_.memory.hasRoomBehind(depth, definition_.state.isManaged && status_.inputHandles == 0);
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
    EntryKey place(Entry entry);
    /// Whether changes to the entry go to the store.
    bool isStored(const Entry& entry) const { return entry.message->persistent && !settings_.temporary; }
    /// The batch with the latest stored change to its messages.
    BatchNumber lastWrite() const { return lastWrite_; }
    void restore(const StoredEntry& stored, MessageRef message, bool mayHaveBeenSeen);

    Backlog& backlog() { return backlog_; }
    /// The entries that wait for redelivery.
    Entries& resting() { return postponed_.resting(); }
    std::size_t restingCount() const { return postponed_.resting().size(); }
    /// The first entry at or after `key` that is ready or resting.
    std::optional<Position> visibleFrom(EntryKey key);
    /// The same, with the delayed ones: all that no consumer holds.
    std::optional<Position> unheldFrom(EntryKey key);
    std::optional<Position> oldestUnheld();

    /// Holds a damaged message back, where it still counts in the depth, and throws Refusal.
    Content content(Position position);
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

    void attach(Consumer& consumer);
    void detach(Consumer& consumer);
    /// Whether another consumer waits for a message, and has none to work on.
    bool hasIdleConsumerBesides(const Consumer& busy, bool thatTakesEverything) const;
    /// Asks for serve() in the next dispatch.
    void wakeConsumers();
    /// Lets the consumers that wait for a read or for their next slice go on.
    void resumeConsumers();
    /// The same, in the next millisecond.
    void resumeConsumersSoon() { resuming_.setNoLaterThan(env_.now() + 1); }
    /// Offers messages to the consumers in turn, until none takes any.
    void serve();

private:
    friend class OpenQueue;

    EntryKey keyFor(const Entry& entry, std::int64_t sequence) const;
    BatchNumber write(EntryKey key, const Entry& entry);
    BatchNumber erase(EntryKey key, const Entry& entry);
    Held extract(Position position);
    BatchNumber release(Held held);
    void admit(EntryKey key, Entry entry);
    void becameReady(Position position);
    void beginErasing();
    void keepTime();
    /// These two return false if the slice has run out.
    bool handleDue(Slice& slice);
    bool eraseUnheld(Slice& slice);
    void lowerWatermarkIfIdle();
    void raiseDepthEvent(std::int32_t reason);

    QueueServices& services_;
    Environment& env_;
    QueueId id_;
    Definition definition_;
    QueueSettings settings_;
    QueueStatus status_;
    DepthEvents depthEvents_;
    BatchNumber lastWrite_ = nothingToSync;
    std::int64_t lastSequence_ = 0;
    Backlog backlog_;
    Postponed postponed_;
    Entries damaged_;
    Watermark watermark_;
    Alarm alarm_;
    /// The batch of the latest slice that left work undone.
    BatchNumber lastSlice_ = nothingToSync;
    Alarm resuming_;
    std::vector<Consumer*> consumers_;
    std::size_t nextTurn_ = 0;
    bool isReady_ = false;
    bool deleted_ = false;
    bool isErasingRecorded_ = false;
};

} // namespace orchard::core
