#include "core/messages/message.hpp"

#include "wire/rfh2.hpp"

namespace orchard::core {
namespace {

constexpr wire::ByteOrder storedOrder = wire::ByteOrder::Little;

/// What a resident body costs beyond its bytes and its slot.
constexpr std::size_t residentOverhead = 80;

constexpr std::size_t namedOnDiskCost = treeNodeCost<std::pair<BodyId, Message*>>;

wire::Reader afterDescriptor(const SharedBytes& bytes) {
    return {std::string_view(*bytes).substr(sizeof(wire::Descriptor)), storedOrder};
}

std::size_t storedSize(std::string_view topic, std::string_view data) {
    return sizeof(wire::Descriptor) + 4 + topic.size() + data.size();
}

} // namespace

Content::Content(const wire::Descriptor& descriptor, std::string_view topic, std::string_view data,
                 std::shared_ptr<std::string> buffer) {
    auto bytes = buffer ? std::move(buffer) : std::make_shared<std::string>();
    bytes->reserve(storedSize(topic, data));
    wire::Writer writer(*bytes, storedOrder);
    if constexpr (storedOrder == wire::nativeOrder) {
        writer.bytes({reinterpret_cast<const char*>(&descriptor), sizeof descriptor});
        writer.patch(offsetof(wire::Descriptor, version), 2, storedOrder);
    } else {
        wire::Descriptor whole = descriptor;
        whole.version = 2;
        writer.write(whole);
    }
    writer.counted(topic);
    writer.bytes(data);
    bytes_ = std::move(bytes);
}

wire::Descriptor Content::descriptor() const {
    return wire::Reader(*bytes_, storedOrder).prefixOf<wire::Descriptor>(sizeof(wire::Descriptor));
}

std::string_view Content::topic() const {
    return afterDescriptor(bytes_).counted();
}

std::string_view Content::data() const {
    wire::Reader reader = afterDescriptor(bytes_);
    reader.counted();
    return reader.rest();
}

std::optional<wire::DeadLetterHeader> Content::deadLetterHeader() const {
    // Every delivery asks, so the rest of the descriptor is not read.
    constexpr std::string_view format = wire::format::deadLetter;
    if (bytes_->compare(offsetof(wire::Descriptor, format), format.size(), format) != 0) {
        return std::nullopt;
    }
    return wire::findDeadLetterHeader(descriptor(), data());
}

std::int64_t keyOf(std::string_view bytes) {
    std::uint64_t hash = 0xCBF29CE484222325; // FNV-1a
    for (const unsigned char byte : bytes) {
        hash = (hash ^ byte) * 0x100000001B3;
    }
    return bytes.empty() ? 0 : static_cast<std::int64_t>(hash >> 1 | 1);
}

std::int64_t keyOf(const wire::Id& id) {
    return id.isZero() ? 0 : keyOf(id.view());
}

std::int64_t messageKeyOf(const wire::Id& id) {
    std::uint64_t hash = 0;
    for (wire::Reader reader(id.view(), storedOrder); !reader.rest().empty();) {
        hash = (hash ^ static_cast<std::uint64_t>(reader.int64())) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    return static_cast<std::int64_t>(hash >> 1 | 1);
}

MessageRef MessagePool::make(BodyId id) {
    Message* message = nullptr;
    if (spareMessages_.empty()) {
        message = new Message;
    } else {
        message = spareMessages_.back().release();
        spareMessages_.pop_back();
        *message = {};
    }
    message->id = id;
    message->pool_ = this;
    lastId_ = std::max(lastId_, id);
    memory_.take(heapCost(sizeof(Message)));
    return MessageRef(message);
}

bool MessagePool::hasRoomFor(std::size_t size, bool isPersistent) const {
    constexpr std::size_t roomForHeaders = 16 << 10;
    const bool needsDisk = isPersistent || residentBytes_ + size + roomForHeaders > memory_.cacheLimit();
    return !needsDisk || !store_.isNearlyFull();
}

Content MessagePool::compose(const wire::Descriptor& descriptor, std::string_view topic, std::string_view data) {
    constexpr std::size_t mostWaste = 32;
    std::shared_ptr<std::string> spare;
    if (!spares_.empty()) {
        spare = std::move(spares_.back());
        spares_.pop_back();
        spareBytes_ -= spare->capacity();
        spare->clear();
        if (const std::size_t size = storedSize(topic, data);
            spare->capacity() < size || spare->capacity() > size + mostWaste) {
            spare.reset();
        }
    }
    return {descriptor, topic, data, std::move(spare)};
}

void MessagePool::keepAsSpare(const SharedBytes& bytes) {
    if (bytes.use_count() == 1 && spareBytes_ + bytes->capacity() <= memory_.total() / 128) {
        spareBytes_ += bytes->capacity();
        spares_.push_back(std::const_pointer_cast<std::string>(bytes));
    }
}

MessageRef MessagePool::add(const Content& content) {
    const std::size_t cost = content.bytes()->size() + residentOverhead + sizeof(Slot);
    // An old message that nobody takes must not keep the empty slots of all that have passed it.
    // That can wait for the disk, or a whole cache would go in one batch.
    const auto isMostlyHoles = [this] {
        return slots_.size() * sizeof(Slot) > residentBytes_ / 2 + (256 << 10) && journal_.unsyncedBytes() < 1 << 20;
    };
    while (!slots_.empty() && (residentBytes_ + cost > memory_.cacheLimit() || isMostlyHoles())) {
        evictOldest();
    }
    MessageRef message = make(lastId_ + 1);
    message->size = static_cast<std::uint32_t>(content.data().size());
    slots_.push_back({&*message, content.bytes()});
    if (Footprint* sender = journal_.author()) {
        sender->cachedBytes += content.bytes()->size();
        slots_.back().sender = sender->shared_from_this();
    }
    residentBytes_ += cost;
    return message;
}

void MessagePool::noteNamedOnDisk(Message& message) {
    if (!message.isNamedOnDisk_) {
        message.isNamedOnDisk_ = true;
        namedOnDisk_.emplace_hint(namedOnDisk_.end(), message.id, &message);
        memory_.take(namedOnDiskCost);
    }
}

void MessagePool::park(MessageRef message) {
    if (message->references_ == 1) {
        message->stored_ = false;
    } else {
        noteNamedOnDisk(*message);
    }
}

MessageRef MessagePool::recall(const StoredEntry& entry, bool isPersistent) {
    if (Message* known = api::valueIn(namedOnDisk_, entry.body)) {
        return MessageRef(known);
    }
    MessageRef message = make(entry.body);
    message->expiresAt = entry.expiresAt;
    message->groupKey = entry.groupKey;
    message->correlationKey = entry.correlationKey;
    message->messageKey = entry.messageKey;
    message->size = static_cast<std::uint32_t>(entry.size);
    message->persistent = isPersistent;
    message->stored_ = true;
    noteNamedOnDisk(*message);
    return message;
}

void MessagePool::releaseUnlessInUse(BodyId id) {
    if (!namedOnDisk_.contains(id)) {
        journal_.add(change::ReleaseBody{id});
    }
}

void MessagePool::store(Message& message) {
    spill(message);
    message.batch = std::max(message.batch, message.storedIn_);
}

void MessagePool::spill(Message& message) {
    if (!message.stored_) {
        const Slot& slot = *slotOf(message);
        const Journal::OnBehalfOf sender(journal_, slot.sender.get());
        message.storedIn_ = journal_.add(change::WriteBody{message.id, slot.bytes});
        message.stored_ = true;
    }
}

Content MessagePool::content(const Message& message) {
    if (const Slot* slot = slotOf(message)) {
        return Content(slot->bytes);
    }
    // A read that has failed is made again here, which gives its error.
    if (const SharedBytes* read = pageIns_.find(message.id); read != nullptr && *read) {
        return Content(*read);
    }
    const auto unwritten = writing_.find(message.id);
    return Content(unwritten != writing_.end() ? unwritten->second : store_.readBody(message.id));
}

void MessagePool::evictAll() {
    while (!slots_.empty()) {
        evictOldest();
    }
}

void MessagePool::forgetSynced() {
    while (!writingOrder_.empty() && journal_.isSynced(writingOrder_.front().first)) {
        writing_.erase(writingOrder_.front().second);
        writingOrder_.pop_front();
    }
}

void MessagePool::release(Message* message) {
    if (Slot* slot = slotOf(*message)) {
        if (!message->stored_) { // The disk's thread may still use a stored one's buffer.
            keepAsSpare(slot->bytes);
        }
        vacate(*slot);
    }
    if (message->isNamedOnDisk_) {
        namedOnDisk_.erase(message->id);
        memory_.giveBack(namedOnDiskCost);
    }
    if (message->stored_) {
        journal_.add(message->isNamedOnDisk_ ? Change(change::ReleaseBody{message->id})
                                             : change::EraseBody{message->id});
    }
    memory_.giveBack(heapCost(sizeof(Message)));
    std::unique_ptr<Message> gone(message);
    if (spareMessages_.size() < memory_.mostSpares()) {
        spareMessages_.push_back(std::move(gone));
    }
}

MessagePool::Slot* MessagePool::slotOf(const Message& message) {
    const auto newer = static_cast<std::size_t>(lastId_ - message.id);
    Slot* slot = newer < slots_.size() ? &slots_[slots_.size() - 1 - newer] : nullptr;
    return slot != nullptr && slot->message != nullptr ? slot : nullptr;
}

void MessagePool::vacate(Slot& slot) {
    residentBytes_ -= slot.bytes->size() + residentOverhead;
    if (slot.sender) {
        slot.sender->cachedBytes -= slot.bytes->size();
    }
    slot = {};
    for (; !slots_.empty() && slots_.front().message == nullptr; slots_.pop_front()) {
        residentBytes_ -= sizeof(Slot);
    }
}

void MessagePool::evictOldest() {
    Slot& slot = slots_.front();
    Message& message = *slot.message;
    spill(message);
    if (!journal_.isSynced(message.storedIn_)) {
        writing_.emplace(message.id, slot.bytes);
        writingOrder_.emplace_back(message.storedIn_, message.id);
    }
    vacate(slot);
}

} // namespace orchard::core
