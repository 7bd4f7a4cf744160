#include "core/message.hpp"

namespace orchard::core {
namespace {

constexpr wire::ByteOrder storedOrder = wire::ByteOrder::Little;

/// What a queued message costs when its body is paged out, and what a resident body costs beyond its bytes.
constexpr std::size_t referenceCost = 200;
constexpr std::size_t residentOverhead = 96;
/// For code, sockets, the journal and the store's cache.
constexpr std::size_t fixedCost = 48 << 20;
constexpr std::size_t smallestCache = 4 << 20;

wire::Reader afterDescriptor(const SharedBytes& bytes) {
    return {std::string_view(*bytes).substr(sizeof(wire::Descriptor)), storedOrder};
}

} // namespace

Content::Content(const wire::Descriptor& descriptor, std::string_view topic, std::string_view data) {
    auto bytes = std::make_shared<std::string>();
    bytes->reserve(sizeof descriptor + 4 + topic.size() + data.size());
    wire::Writer writer(*bytes, storedOrder);
    wire::Descriptor whole = descriptor;
    whole.version = 2;
    writer.write(whole);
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

MessageRef MessagePool::make(BodyId id) {
    auto* message = new Message;
    message->id = id;
    message->pool_ = this;
    lastId_ = std::max(lastId_, id);
    ++count_;
    return MessageRef(message);
}

MessageRef MessagePool::add(const Content& content) {
    while (oldest_ != nullptr && isFull()) {
        evictOldest();
    }
    MessageRef message = make(lastId_ + 1);
    message->size = static_cast<std::uint32_t>(content.data().size());
    message->bytes_ = content.bytes();
    message->older_ = newest_;
    (newest_ != nullptr ? newest_->newer_ : oldest_) = &*message;
    newest_ = &*message;
    residentBytes_ += content.bytes()->size() + residentOverhead;
    return message;
}

MessageRef MessagePool::addRecovered(const StoredEntry& entry) {
    MessageRef message = make(entry.body);
    message->expiresAt = entry.expiresAt;
    message->groupKey = entry.groupKey;
    message->correlationKey = entry.correlationKey;
    message->size = static_cast<std::uint32_t>(entry.size);
    message->persistent = true;
    message->stored_ = true;
    return message;
}

void MessagePool::store(Message& message) {
    if (!message.stored_) {
        journal_.add(change::WriteBody{message.id, message.bytes_});
        message.stored_ = true;
        message.batch = journal_.latest();
    }
}

Content MessagePool::content(const Message& message) {
    if (message.bytes_) {
        return Content(message.bytes_);
    }
    const auto unwritten = writing_.find(message.id);
    return Content(unwritten != writing_.end() ? unwritten->second : store_.readBody(message.id));
}

void MessagePool::forgetSynced() {
    while (!writingOrder_.empty() && journal_.isSynced(writingOrder_.front().first)) {
        writing_.erase(writingOrder_.front().second);
        writingOrder_.pop_front();
    }
}

void MessagePool::release(Message* message) {
    if (message->bytes_) {
        unlink(*message);
    }
    if (message->stored_) {
        journal_.add(change::EraseBody{message->id});
    }
    --count_;
    delete message;
}

void MessagePool::unlink(Message& message) {
    (message.older_ != nullptr ? message.older_->newer_ : oldest_) = message.newer_;
    (message.newer_ != nullptr ? message.newer_->older_ : newest_) = message.older_;
    residentBytes_ -= message.bytes_->size() + residentOverhead;
}

std::size_t MessagePool::residentLimit() const {
    const std::size_t spare = memoryBudget_ - std::min(memoryBudget_, fixedCost + count_ * referenceCost);
    return std::max(smallestCache, std::min(memoryBudget_ / 4, spare));
}

void MessagePool::evictOldest() {
    Message& message = *oldest_;
    store(message);
    unlink(message);
    if (!journal_.isSynced(message.batch)) {
        writing_.emplace(message.id, message.bytes_);
        writingOrder_.emplace_back(message.batch, message.id);
    }
    message.bytes_.reset();
}

} // namespace orchard::core
