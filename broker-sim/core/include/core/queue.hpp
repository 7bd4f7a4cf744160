#pragma once

#include "core/backlog.hpp"
#include "core/context.hpp"
#include "core/definition.hpp"
#include "core/postponed.hpp"
#include "core/refusal.hpp"
#include "core/watermark.hpp"

namespace orchard::core {

class Consumer;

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

struct QueueStatus {
    /// All that is not yet acknowledged: ready, delayed, held by consumers, or put and not committed.
    std::size_t depth = 0;
    std::size_t held = 0;
    std::size_t uncommittedPuts = 0;
    std::size_t inputHandles = 0;
    std::size_t outputHandles = 0;
    std::size_t handles = 0;
    bool isOpenExclusively = false;
    /// It is a stream, or the control queue of queued publish/subscribe.
    bool takesCommands = false;
    Millis lastPut = 0;
    Millis lastGet = 0;
    /// When the log last told of a message that keeps failing.
    Millis lastFailureLogged = 0;
    /// The rest are totals since the queue manager started.
    Traffic puts;
    Traffic gets;
    Traffic browses;
    Removals removed;
    std::uint64_t backouts = 0;
    std::uint64_t failedDeliveries = 0;
    std::uint64_t opens = 0;
    std::uint64_t inquiries = 0;
    std::uint64_t sets = 0;
};

/// A local queue.
class Queue : public std::enable_shared_from_this<Queue> {
public:
    using Position = Backlog::Position;
    /// An entry that a consumer holds. It must come back through settle(), discard() or giveBack().
    using Held = Entries::node_type;

    Queue(Context& context, QueueId id, Definition definition);

    const Definition& definition() const { return definition_; }
    const std::string& name() const { return definition_.name; }
    const QueueSettings& settings() const { return settings_; }
    QueueStatus& status() { return status_; }
    const QueueStatus& status() const { return status_; }
    void redefine(Definition definition);
    bool isDeleted() const { return deleted_; }
    /// Drops its messages, now or as they come back.
    void markDeleted();

    /// Why a message of this size cannot be put, or Reason::None.
    Reason obstacle(std::size_t size) const;
    std::string explain(Reason reason, std::size_t size) const;
    /// A put has failed for that obstacle, which may be an event.
    void noteRefused(Reason reason);
    /// Takes up room for a put until place() or unreserve().
    void reserve(const Entry& entry);
    void unreserve(const Entry& entry);
    EntryKey place(Entry entry);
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
    /// For a message that has served its purpose.
    void remove(Position position);
    /// For one that has not.
    void discard(Position position, Removal cause);
    void count(Removal cause, std::size_t messages = 1);
    /// Removes all that no consumer holds, and returns their number.
    std::size_t clear(Removal cause);

    /// `batch` is raised to what must be synced before the message is seen.
    Held hold(Position position, ConsumerId consumer, BatchNumber& batch);
    void settle(Held held);
    void discard(Held held, Removal cause);
    /// `changed` says that the entry's counts or delivery time must be stored again.
    void giveBack(Held held, bool changed);

    void attach(Consumer& consumer);
    void detach(Consumer& consumer);
    /// Whether another consumer waits for a message, and has none to work on.
    bool hasIdleConsumerBesides(const Consumer& busy, bool thatTakesEverything) const;
    /// Asks for serve() in the next dispatch.
    void stir();
    /// Offers messages to the consumers in turn, until none takes any.
    void serve();

private:
    /// The depths that raise events, and the figures since the last one.
    struct DepthWatch {
        std::size_t highFrom = 0;
        std::size_t lowBelow = 0;
        Millis since = 0;
        std::size_t highest = 0;
        std::uint64_t putsBefore = 0;
        std::uint64_t getsBefore = 0;
    };

    EntryKey keyFor(const Entry& entry, std::int64_t sequence) const;
    bool isStored(const Entry& entry) const { return entry.message->persistent && !settings_.temporary; }
    void write(EntryKey key, const Entry& entry);
    void erase(EntryKey key, const Entry& entry);
    Held extract(Position position);
    void release(Held held);
    void admit(EntryKey key, Entry entry);
    void becameReady(Position position);
    void keepTime();
    void lowerWatermarkIfIdle();
    void setDepthMarks();
    void raiseDepthEvent(std::int32_t reason);

    Context& context_;
    QueueId id_;
    Definition definition_;
    QueueSettings settings_;
    QueueStatus status_;
    DepthWatch depthWatch_{.since = context_.now};
    std::int64_t lastSequence_ = 0;
    Backlog backlog_;
    Postponed postponed_;
    Entries damaged_;
    Watermark watermark_;
    Alarm alarm_;
    std::vector<Consumer*> consumers_;
    std::size_t nextTurn_ = 0;
    bool stirred_ = false;
    bool deleted_ = false;
};

} // namespace orchard::core
