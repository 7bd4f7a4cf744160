#include "core/queues/queue.hpp"

#include "core/queues/consumer.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::core {
namespace {

using Position = Queue::Position;

/// Of two entries that may be absent, the one that `order` puts first.
std::optional<Position> earlier(std::optional<Position> one, Position other, Position othersEnd, auto order) {
    return other != othersEnd && (!one || order(other->first) < order((*one)->first)) ? other : one;
}

std::shared_ptr<const wire::SetAside> asideIn(const Definition& queue) {
    wire::Reader reader(queue.state.setAside, wire::ByteOrder::Little);
    return reader.rest().empty() ? nullptr : std::make_shared<wire::SetAside>(wire::SetAside::read(reader));
}

/// What an entry takes on a queue, with its places in the backlog's indexes.
std::size_t costOf(const Entry& entry) {
    constexpr std::size_t indexCost = treeNodeCost<std::pair<std::int64_t, EntryKey>>;
    const Message& message = *entry.message;
    std::size_t cost = treeNodeCost<Entries::value_type> + (message.expiresAt != 0 ? indexCost : 0) +
                       (message.correlationKey != 0 ? indexCost : 0) +
                       (message.groupKey != 0 ? treeNodeCost<EntryKey> : 0);
    if (const Envelope* envelope = entry.envelope.get()) {
        cost += heapCost(sizeof(Envelope)) + (envelope->correlationId.isZero() ? 0 : indexCost);
        cost += envelope->aside ? heapCost(sizeof(wire::SetAside)) + heapCost(envelope->aside->queue.size()) +
                                      heapCost(envelope->aside->subscription.size())
                                : 0;
        cost += envelope->remote ? heapCost(envelope->remote->queue.size()) : 0;
        for (const std::string* text : {&envelope->userData, &envelope->applicationIdentity, &envelope->accountingToken,
                                        &envelope->provenance, &envelope->sender}) {
            cost += text->empty() ? 0 : heapCost(text->size());
        }
    }
    return cost;
}

/// What an uncommitted entry takes besides: its place in the unit of work, and at the commit two in the journal.
constexpr std::size_t commitCost = sizeof(Staged) + 2 * sizeof(Change);

} // namespace

Queue::Queue(QueueServices& services, Definition definition)
    : services_(services), env_(services.env), id_(definition.state.queueId), depthEvents_(services.events, env_.clock),
      backlog_(env_.memory), postponed_(env_.memory), watermark_(services.journal, id_),
      alarm_(env_.clock.alarms, [this] { keepTime(); }), resuming_(env_.clock.alarms, [this] { resumeConsumers(); }) {
    redefine(std::move(definition));
}

void Queue::redefine(Definition definition) {
    definition_ = std::move(definition);
    id_ = definition_.state.queueId;
    settings_ = {.maxDepth = static_cast<std::size_t>(definition_.number(Attr::MAXDEPTH)),
                 .maxLength = static_cast<std::size_t>(definition_.number(Attr::MAXMSGL)),
                 .canPut = definition_.is(Attr::PUT, "ENABLED"),
                 .canGet = definition_.is(Attr::GET, "ENABLED"),
                 .byPriority = definition_.is(Attr::MSGDLVSQ, "PRIORITY"),
                 .temporary = definition_.is(Attr::DEFTYPE, "TEMPDYN"),
                 .persistentByDefault = definition_.is(Attr::DEFPSIST, "YES"),
                 .defaultPriority = static_cast<std::int32_t>(definition_.number(Attr::DEFPRTY)),
                 .backoutThreshold = definition_.number(Attr::BOTHRESH),
                 .aside = asideIn(definition_)};
    depthEvents_.follow(definition_);
    wakeConsumers();
}

void Queue::markDeleted() {
    count(Removal::Deleted, status_.depth - status_.held - status_.uncommittedPuts);
    watermark_.clear();
    beginErasing();
    wakeConsumers();
}

std::size_t Queue::clear() {
    std::ranges::for_each(consumers_, &Consumer::releaseGroup);
    const std::size_t messages = std::exchange(status_.depth, 0);
    count(Removal::Cleared, messages);
    watermark_.clear();
    const auto former = std::make_shared<Queue>(services_, definition_);
    former->backlog_.swap(backlog_);
    former->postponed_.swap(postponed_);
    former->damaged_.swap(damaged_);
    former->status_.depth = messages;
    former->status_.memory.bytes = std::exchange(status_.memory, {}).bytes;
    former->beginErasing();
    if (messages > 0 && depthEvents_.isLow(0)) {
        raiseDepthEvent(wire::pcf::event::depthLow);
    }
    return messages;
}

void Queue::beginErasing() {
    deleted_ = true;
    services_.erasing.insert(shared_from_this());
    keepTime();
    if (services_.erasing.contains(shared_from_this()) && !settings_.temporary) {
        lastSlice_ = services_.journal.write(record::erasing, std::to_string(id_));
        isErasingRecorded_ = true;
    }
}

Reason Queue::obstacle(std::size_t size) const {
    if (deleted_) {
        return Reason::QDeleted;
    }
    if (!settings_.canPut) {
        return Reason::PutInhibited;
    }
    if (size > settings_.maxLength) {
        return Reason::MsgTooBigForQ;
    }
    if (status_.depth >= settings_.maxDepth) {
        return Reason::QFull;
    }
    return hasMemoryBehind(status_.depth) ? Reason::None : Reason::StorageNotAvailable;
}

std::string Queue::explain(Reason reason, std::size_t size) const {
    switch (reason) {
    case Reason::PutInhibited:
        return fmt::format("queue {} has PUT(DISABLED)", name());
    case Reason::MsgTooBigForQ:
        return fmt::format("queue {} has MAXMSGL({}), and the message has {} bytes", name(), settings_.maxLength, size);
    case Reason::QFull:
        return fmt::format("queue {} is full, with CURDEPTH({}) and MAXDEPTH({})", name(), status_.depth,
                           settings_.maxDepth);
    case Reason::StorageNotAvailable:
        return fmt::format("the queue manager's {} MiB of memory cannot keep track of more messages: {}; consume some, "
                           "commit sooner, or raise serve --memory. Queue {} has CURDEPTH({})",
                           env_.memory.total() >> 20, env_.memory.explainShortage(), name(), status_.depth);
    default:
        return fmt::format("queue {} has been deleted", name());
    }
}

void Queue::requireRoomFor(std::size_t size) const {
    if (const Reason reason = obstacle(size); reason != Reason::None) {
        throw Refusal(reason, explain(reason, size));
    }
}

void Queue::noteRefused(Reason reason) {
    if (reason == Reason::QFull && definition_.is(Attr::QDPMAXEV, "ENABLED")) {
        raiseDepthEvent(wire::pcf::event::queueFull);
    }
}

void Queue::raiseDepthEvent(std::int32_t reason) {
    if (!deleted_ && depthEvents_.raise(reason, definition_, status_)) {
        services_.unsaved.push_back(shared_from_this());
    }
}

void Queue::reserve(const Entry& entry) {
    env_.memory.take(costOf(entry) + commitCost, status_.memory, name());
    ++status_.depth;
    ++status_.uncommittedPuts;
}

void Queue::unreserve(const Entry& entry) {
    env_.memory.giveBack(costOf(entry) + commitCost, status_.memory);
    --status_.depth;
    --status_.uncommittedPuts;
}

EntryKey Queue::keyFor(const Entry& entry, std::int64_t sequence) const {
    const int priority = settings_.byPriority ? entry.priority : settings_.defaultPriority;
    return static_cast<EntryKey>(wire::priority::highest - priority) << rankShift | static_cast<EntryKey>(sequence);
}

EntryKey Queue::place(Entry entry) {
    unreserve(entry);
    const EntryKey key = keyFor(entry, ++lastSequence_);
    if (deleted_) {
        count(Removal::Deleted);
        return key;
    }
    env_.memory.take(costOf(entry), status_.memory, name());
    ++status_.depth;
    ++services_.totalDepth;
    status_.puts.add(entry.message->persistent, entry.message->size);
    status_.lastPut = env_.wallNow();
    if (depthEvents_.reaches(status_.depth)) {
        raiseDepthEvent(wire::pcf::event::depthHigh);
    }
    if (isStored(entry)) {
        services_.messages.store(*entry.message);
        entry.message->batch = write(key, entry);
    }
    admit(key, std::move(entry));
    return key;
}

void Queue::restore(const StoredEntry& stored, MessageRef message, bool mayHaveBeenSeen) {
    Entry entry{std::move(message),
                stored.envelope.empty() ? nullptr : std::make_unique<Envelope>(Envelope::decode(stored.envelope)),
                stored.deliverAt,
                static_cast<std::uint16_t>(stored.backouts),
                static_cast<std::uint16_t>(stored.failures),
                static_cast<std::uint8_t>(stored.priority)};
    lastSequence_ = stored.sequence;
    const EntryKey key = keyFor(entry, stored.sequence);
    if (mayHaveBeenSeen && entry.backouts == 0 && entry.deliverAt <= env_.now()) {
        entry.backouts = 1;
        write(key, entry);
    }
    env_.memory.take(costOf(entry), status_.memory, name());
    ++status_.depth;
    ++services_.totalDepth;
    admit(key, std::move(entry));
}

BatchNumber Queue::write(EntryKey key, const Entry& entry) {
    const Message& message = *entry.message;
    return lastWrite_ = services_.journal.add(
               StoredEntry{id_, sequenceOf(key), message.id, message.size, entry.priority, message.expiresAt,
                           entry.deliverAt, message.groupKey, message.correlationKey, entry.backouts, entry.failures,
                           entry.envelope ? entry.envelope->encode() : std::string()});
}

BatchNumber Queue::erase(EntryKey key, const Entry& entry) {
    env_.memory.giveBack(costOf(entry), status_.memory);
    --services_.totalDepth;
    if (depthEvents_.isLow(--status_.depth)) {
        raiseDepthEvent(wire::pcf::event::depthLow);
    }
    return isStored(entry) ? lastWrite_ = services_.journal.add(change::EraseEntry{id_, sequenceOf(key)})
                           : nothingToSync;
}

void Queue::admit(EntryKey key, Entry entry) {
    if (entry.deliverAt > env_.now()) {
        if (const Entry& postponed = postponed_.insert(key, std::move(entry))->second; postponed.isResting()) {
            backlog_.pauseGroup(postponed);
        }
        alarm_.setNoLaterThan(postponed_.nextTime());
    } else if (services_.spareNodes.empty()) {
        becameReady(backlog_.insert(key, std::move(entry)));
    } else {
        Entries::node_type node = std::move(services_.spareNodes.back());
        services_.spareNodes.pop_back();
        node.key() = key;
        node.mapped() = std::move(entry);
        becameReady(backlog_.insert(std::move(node)));
    }
}

Queue::Held Queue::extract(Position position) {
    if (!position->second.isPostponed) {
        return backlog_.extract(position);
    }
    if (position->second.isResting()) {
        backlog_.resumeGroup(position->second);
        wakeConsumers(); // Others may have waited behind it.
    }
    return postponed_.extract(position);
}

void Queue::becameReady(Position position) {
    if (const Millis expiresAt = position->second.message->expiresAt; expiresAt != 0) {
        alarm_.setNoLaterThan(expiresAt);
    }
    for (Consumer* consumer : consumers_) {
        consumer->notice(position->first);
    }
    wakeConsumers();
}

void Queue::keepTime() {
    // Each slice waits for the one before to be on disk, so that no commit grows long.
    if (services_.journal.isSynced(lastSlice_)) {
        if (Slice slice(services_.turnSteps, env_.now()); deleted_ ? eraseUnheld(slice) : handleDue(slice)) {
            services_.erasing.erase(shared_from_this());
            return;
        }
        lastSlice_ = services_.journal.latest();
    }
    alarm_.set(env_.now() + 1);
}

bool Queue::handleDue(Slice& slice) {
    while (!postponed_.empty() && postponed_.nextTime() <= env_.now()) {
        const Position due = postponed_.next();
        if (!slice.take(due->second.message->size)) {
            return false;
        }
        if (due->second.deliverAt <= env_.now()) {
            becameReady(backlog_.insert(extract(due)));
        } else {
            discard(due, Removal::Expired);
        }
    }
    if (!postponed_.empty()) {
        alarm_.setNoLaterThan(postponed_.nextTime());
    }
    for (Position first = backlog_.firstToExpire(); first != backlog_.end(); first = backlog_.firstToExpire()) {
        if (first->second.message->expiresAt > env_.now()) {
            alarm_.setNoLaterThan(first->second.message->expiresAt);
            break;
        }
        if (!slice.take(first->second.message->size)) {
            return false;
        }
        discard(first, Removal::Expired);
    }
    return true;
}

bool Queue::eraseUnheld(Slice& slice) {
    while (const std::optional<Position> first = unheldFrom(0)) {
        if (!slice.take((*first)->second.message->size)) {
            return false;
        }
        remove(*first);
    }
    for (const auto& [key, entry] : std::exchange(damaged_, {})) {
        erase(key, entry);
    }
    if (std::exchange(isErasingRecorded_, false)) {
        services_.journal.erase(record::erasing, std::to_string(id_));
    }
    alarm_.cancel();
    return true;
}

std::optional<Position> Queue::visibleFrom(EntryKey key) {
    const auto ready = earlier(std::nullopt, backlog_.from(key), backlog_.end(), std::identity());
    return earlier(ready, resting().lower_bound(key), resting().end(), std::identity());
}

std::optional<Position> Queue::unheldFrom(EntryKey key) {
    Entries& delayed = postponed_.delayed();
    return earlier(visibleFrom(key), delayed.lower_bound(key), delayed.end(), std::identity());
}

std::optional<Position> Queue::oldestUnheld() {
    std::optional<Position> oldest = earlier(std::nullopt, backlog_.oldest(), backlog_.end(), sequenceOf);
    for (Entries* entries : {&postponed_.resting(), &postponed_.delayed()}) {
        oldest = earlier(oldest, oldestOf(*entries), entries->end(), sequenceOf);
    }
    return oldest;
}

Content Queue::content(Position position) try {
    return services_.messages.content(*position->second.message);
} catch (const DamagedBody& damage) {
    damaged_.insert(extract(position));
    const std::string text =
        fmt::format("a message on queue {} is damaged and is held back: {}", name(), damage.what());
    env_.log(Severity::Error, text);
    throw Refusal(Reason::ObjectDamaged, text);
}

std::shared_ptr<const wire::SetAside> Queue::asideOf(const Entry& entry, const Content& content) const {
    if (settings_.aside) {
        auto aside = std::make_shared<wire::SetAside>(*settings_.aside);
        aside->failures = entry.failures;
        return aside;
    }
    if (entry.envelope && entry.envelope->aside) {
        return entry.envelope->aside;
    }
    const std::optional<wire::DeadLetterHeader> header = content.deadLetterHeader();
    return header ? std::make_shared<wire::SetAside>(wire::SetAside::of(*header)) : nullptr;
}

void Queue::remove(Position position) {
    const Held gone = extract(position);
    erase(gone.key(), gone.mapped());
    if (gone.mapped().message->groupKey != 0) {
        wakeConsumers();
    }
}

void Queue::discard(Position position, Removal cause) {
    count(cause);
    remove(position);
}

void Queue::count(Removal cause, std::size_t messages) {
    status_.removed[cause] += messages;
    env_.counters.removed[cause] += messages;
}

BatchNumber Queue::prepareDelivery(Position position) {
    const Entry& entry = position->second;
    return std::max(entry.message->batch,
                    isStored(entry) ? watermark_.cover(sequenceOf(position->first)) : nothingToSync);
}

Queue::Held Queue::hold(Position position, ConsumerId consumer) {
    backlog_.claimGroup(position->second.message->groupKey, consumer);
    ++status_.held;
    status_.lastGet = env_.now();
    return backlog_.extract(position);
}

BatchNumber Queue::settle(Held held) {
    const Message& message = *held.mapped().message;
    status_.gets.add(message.persistent, message.size);
    env_.counters.gets.add(message.persistent, message.size);
    return release(std::move(held));
}

void Queue::discard(Held held, Removal cause) {
    count(cause);
    release(std::move(held));
}

BatchNumber Queue::release(Held held) {
    --status_.held;
    const BatchNumber batch = erase(held.key(), held.mapped());
    backlog_.releaseGroup(held.mapped().message->groupKey);
    if (!backlog_.empty()) {
        wakeConsumers(); // The next may have waited for this one's group, or for the end of its unit of work.
    }
    lowerWatermarkIfIdle();
    if (services_.spareNodes.size() < env_.memory.mostSpares()) {
        held.mapped() = {};
        services_.spareNodes.push_back(std::move(held));
    }
    return batch;
}

BatchNumber Queue::giveBack(Held held, bool changed) {
    if (deleted_) {
        count(Removal::Deleted);
        return release(std::move(held));
    }
    --status_.held;
    backlog_.releaseGroup(held.mapped().message->groupKey);
    const BatchNumber batch = changed && isStored(held.mapped()) ? write(held.key(), held.mapped()) : nothingToSync;
    if (held.mapped().deliverAt <= env_.now()) {
        becameReady(backlog_.insert(std::move(held)));
    } else {
        admit(held.key(), std::move(held.mapped()));
        wakeConsumers();
    }
    lowerWatermarkIfIdle();
    return batch;
}

void Queue::lowerWatermarkIfIdle() {
    if (status_.inputHandles == 0 && status_.held == 0) {
        lastWrite_ = std::max(lastWrite_, watermark_.clear());
    }
}

void Queue::attach(Consumer& consumer) {
    consumers_.push_back(&consumer);
    wakeConsumers(); // A consumer that was alone need no longer wait behind a resting message.
}

void Queue::detach(Consumer& consumer) {
    std::erase(consumers_, &consumer);
    lowerWatermarkIfIdle();
}

bool Queue::hasIdleConsumerBesides(const Consumer& busy, bool thatTakesEverything) const {
    return status_.inputHandles > 1 && std::ranges::any_of(consumers_, [&](const Consumer* other) {
               return other != &busy && other->isIdle() && (!thatTakesEverything || other->takesEverything());
           });
}

void Queue::wakeConsumers() {
    if (!isReady_ && !consumers_.empty()) {
        isReady_ = true;
        services_.ready.push_back(shared_from_this());
    }
}

void Queue::resumeConsumers() {
    std::ranges::for_each(consumers_, &Consumer::resume);
    wakeConsumers();
}

void Queue::serve() {
    isReady_ = false;
    // With no message ready, consumers are asked only so that they learn of a fault.
    const bool faulty = deleted_ || !settings_.canGet;
    std::size_t turn = nextTurn_;
    for (std::size_t idle = 0; idle < consumers_.size() && (faulty || !backlog_.empty());) {
        turn %= consumers_.size();
        Consumer::Feed* feed = consumers_[turn++]->feed();
        if (feed != nullptr && feed->serveOne()) {
            nextTurn_ = turn;
            idle = 0;
        } else {
            ++idle;
        }
    }
}

} // namespace orchard::core
