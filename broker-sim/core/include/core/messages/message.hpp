#pragma once

#include "core/base/alarm.hpp"
#include "core/base/memory_budget.hpp"
#include "core/messages/page_ins.hpp"
#include "core/storage/journal.hpp"
#include "wire/structures.hpp"

#include <unordered_map>
#include <utility>

namespace orchard::core {

/// A message as it was put, in one buffer that is also its stored form.
class Content {
public:
    explicit Content(SharedBytes bytes) : bytes_(std::move(bytes)) {}
    /// The topic is empty unless the message is a publication. An empty `buffer` is filled, if one is given.
    Content(const wire::Descriptor& descriptor, std::string_view topic, std::string_view data,
            std::shared_ptr<std::string> buffer = {});

    wire::Descriptor descriptor() const;
    std::string_view topic() const;
    std::string_view data() const;
    /// The MQDLH that the data starts with, if any.
    std::optional<wire::DeadLetterHeader> deadLetterHeader() const;
    const SharedBytes& bytes() const { return bytes_; }

private:
    SharedBytes bytes_;
};

/// A hash for indexes that is the same in every version. 0 stands for none.
std::int64_t keyOf(std::string_view bytes);
std::int64_t keyOf(const wire::Id& id);
/// The same for a MsgId, and quicker, since every put needs it.
std::int64_t messageKeyOf(const wire::Id& id);
/// For a message that format 1 has stored, which may have any MsgId.
constexpr std::int64_t unknownMessageKey = 0;

class MessagePool;

/// What stays in memory of a message, however many queues refer to it. It is packed to fit a heap block of 80 bytes.
struct Message {
    BodyId id = 0;
    /// 0 for never.
    Millis expiresAt = 0;
    std::int64_t groupKey = 0;
    std::int64_t correlationKey = 0;
    std::int64_t messageKey = unknownMessageKey;
    /// Nobody may see the message before this is synced.
    BatchNumber batch = 0;
    std::uint32_t size = 0;
    /// It outlasts a restart. With NPMCLASS(HIGH), its descriptor may say otherwise.
    bool persistent : 1 = false;

    bool hasExpired(Millis now) const { return expiresAt != 0 && expiresAt <= now; }
    /// Whether it would outlive a limit on its life, where 0 is none.
    bool outlives(Millis life, Millis now) const { return life != 0 && (expiresAt == 0 || expiresAt > now + life); }
    void limitLife(Millis life, Millis now) { expiresAt = outlives(life, now) ? now + life : expiresAt; }

private:
    friend class MessagePool;
    friend class MessageRef;
    bool stored_ : 1 = false;
    /// Entries that are only on disk may name its body too.
    bool isNamedOnDisk_ : 1 = false;
    std::uint32_t references_ : 29 = 0;
    /// The batch that has its body.
    BatchNumber storedIn_ = 0;
    MessagePool* pool_ = nullptr;
};

/// A counted reference, half the size of a shared_ptr and free of atomics. The last one lets go of the stored body.
class MessageRef {
public:
    MessageRef() = default;
    explicit MessageRef(Message* message) : message_(message) { ++message_->references_; }
    MessageRef(const MessageRef& other) : message_(other.message_) {
        if (message_ != nullptr) {
            ++message_->references_;
        }
    }
    MessageRef(MessageRef&& other) noexcept : message_(std::exchange(other.message_, nullptr)) {}
    MessageRef& operator=(MessageRef other) noexcept {
        std::swap(message_, other.message_);
        return *this;
    }
    ~MessageRef();

    Message& operator*() const { return *message_; }
    Message* operator->() const { return message_; }
    explicit operator bool() const { return message_ != nullptr; }

private:
    Message* message_ = nullptr;
};

/// Keeps the newest bodies in memory, within a budget, and pages the others from the store.
class MessagePool {
public:
    MessagePool(Store& store, Journal& journal, MemoryBudget& memory)
        : store_(store), journal_(journal), memory_(memory) {}

    /// Reuses the buffer of a message that has gone, if one fits, because allocating is the largest cost of a put.
    Content compose(const wire::Descriptor& descriptor, std::string_view topic, std::string_view data);
    MessageRef add(const Content& content);
    /// Only before the first add().
    void continueAfter(BodyId lastBody) { lastId_ = lastBody; }
    /// Gives up the reference of an entry that is now only on disk. The body stays there.
    void park(MessageRef message);
    /// The message of such an entry.
    MessageRef recall(const StoredEntry& entry, bool isPersistent);
    /// Erases a body of an earlier run, unless an entry names it or it is in use.
    void releaseUnlessInUse(BodyId id);

    /// Journals the body, unless that was done before.
    void store(Message& message);
    /// The same, but readers need not wait for it.
    void spill(Message& message);
    /// Whether content() needs no read from the store.
    bool isInMemory(const Message& message) {
        return !message.stored_ || slotOf(message) != nullptr || writing_.contains(message.id) ||
               pageIns_.find(message.id) != nullptr;
    }
    /// Blocks on the store unless the body is in memory. Throws DamagedBody.
    Content content(const Message& message);
    PageIns& pageIns() { return pageIns_; }

    /// Keeps the message from readers until every change so far is synced.
    void hideUntilSynced(Message& message) const { message.batch = journal_.latest(); }

    std::size_t residentBytes() const { return residentBytes_; }
    /// False if the disk is nearly full, and this message would be stored or would push another out of memory.
    bool hasRoomFor(std::size_t size, bool isPersistent) const;
    /// Sends every body to the store.
    void evictAll();
    /// Lets go of evicted bodies that have reached the store.
    void forgetSynced();

private:
    friend class MessageRef;
    /// Empty once its message is gone.
    struct Slot {
        Message* message = nullptr;
        SharedBytes bytes;
        std::shared_ptr<Footprint> sender = {};
    };

    MessageRef make(BodyId id);
    void release(Message* message);
    void noteNamedOnDisk(Message& message);
    /// Null while the message is paged out.
    Slot* slotOf(const Message& message);
    void vacate(Slot& slot);
    void keepAsSpare(const SharedBytes& bytes);
    void evictOldest();

    Store& store_;
    Journal& journal_;
    MemoryBudget& memory_;
    PageIns pageIns_{memory_.total() / 128};
    BodyId lastId_ = 0;
    std::size_t residentBytes_ = 0;
    /// One for each id up to `lastId_`, starting at the oldest resident message.
    std::deque<Slot> slots_;
    /// Evicted, but not yet readable from the store.
    std::unordered_map<BodyId, SharedBytes> writing_;
    std::deque<std::pair<BatchNumber, BodyId>> writingOrder_;
    /// One body must have one Message, or the first to go would erase it under the others.
    std::map<BodyId, Message*> namedOnDisk_;
    std::vector<std::shared_ptr<std::string>> spares_;
    std::size_t spareBytes_ = 0;
    std::vector<std::unique_ptr<Message>> spareMessages_;
};

inline MessageRef::~MessageRef() {
    if (message_ != nullptr && --message_->references_ == 0) {
        message_->pool_->release(message_);
    }
}

} // namespace orchard::core
