#include "core/queue.hpp"

#include "core/consumer.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::core {
namespace {

using Position = Queue::Position;

/// Of two entries that may be absent, the one that `order` puts first.
std::optional<Position> earlier(std::optional<Position> one, Position other, Position othersEnd, auto order) {
    return other != othersEnd && (!one || order(other->first) < order((*one)->first)) ? other : one;
}

std::shared_ptr<const wire::SetAside> asideIn(const Definition& queue) {
    wire::Reader reader(queue.text("_ASIDE"), wire::ByteOrder::Little);
    return reader.rest().empty() ? nullptr : std::make_shared<wire::SetAside>(wire::SetAside::read(reader));
}

/// What an entry takes on a queue, with its places in the backlog's indexes.
std::size_t costOf(const Entry& entry) {
    constexpr std::size_t indexCost = treeNodeCost<std::pair<std::int64_t, EntryKey>>;
    const Message& message = *entry.message;
    std::size_t cost = treeNodeCost<Entries::value_type> + (message.expiresAt != 0 ? indexCost : 0) +
                       (message.correlationKey != 0 ? indexCost : 0) +
                       (message.groupKey != 0 ? treeNodeCost<EntryKey> : 0);
    if (const Stamp* stamp = entry.stamp.get()) {
        cost += heapCost(sizeof(Stamp)) + (stamp->correlationId.isZero() ? 0 : indexCost);
        cost += stamp->aside ? heapCost(sizeof(wire::SetAside)) + heapCost(stamp->aside->queue.size()) +
                                   heapCost(stamp->aside->subscription.size())
                             : 0;
        cost += stamp->remote ? heapCost(stamp->remote->queue.size()) : 0;
        for (const std::string* text : {&stamp->userData, &stamp->applicationIdentity, &stamp->accountingToken,
                                        &stamp->journey, &stamp->sender}) {
            cost += text->empty() ? 0 : heapCost(text->size());
        }
    }
    return cost;
}

Backlog::Position insert(Backlog& backlog, EntryKey key, Entry&& entry, std::vector<Entries::node_type>& spares) {
    if (spares.empty()) {
        return backlog.insert(key, std::move(entry));
    }
    Entries::node_type node = std::move(spares.back());
    spares.pop_back();
    node.key() = key;
    node.mapped() = std::move(entry);
    return backlog.insert(std::move(node));
}

/// What an uncommitted entry takes besides: its place in the unit of work, and at the commit two in the journal.
constexpr std::size_t commitCost = sizeof(Staged) + 2 * sizeof(Change);

} // namespace

Queue::Queue(Context& context, QueueId id, Definition definition)
    : context_(context), id_(id), backlog_(context.memory), postponed_(context.memory), watermark_(context.journal, id),
      alarm_(context.alarms, [this] { keepTime(); }) {
    redefine(std::move(definition));
}

void Queue::redefine(Definition definition) {
    definition_ = std::move(definition);
    settings_ = {.maxDepth = static_cast<std::size_t>(definition_.number("MAXDEPTH")),
                 .maxLength = static_cast<std::size_t>(definition_.number("MAXMSGL")),
                 .canPut = definition_.is("PUT", "ENABLED"),
                 .canGet = definition_.is("GET", "ENABLED"),
                 .byPriority = definition_.is("MSGDLVSQ", "PRIORITY"),
                 .temporary = definition_.is("DEFTYPE", "TEMPDYN"),
                 .persistentByDefault = definition_.is("DEFPSIST", "YES"),
                 .defaultPriority = static_cast<std::int32_t>(definition_.number("DEFPRTY")),
                 .backoutThreshold = definition_.number("BOTHRESH"),
                 .aside = asideIn(definition_)};
    setDepthMarks();
    stir();
}

void Queue::markDeleted() {
    deleted_ = true;
    clear(Removal::Deleted);
    watermark_.clear();
    alarm_.cancel();
    stir();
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
    return context_.memory.hasRoomBehind(status_.depth) ? Reason::None : Reason::StorageNotAvailable;
}

std::string Queue::explain(Reason reason, std::size_t size) const {
    const std::string subject = "queue " + name();
    switch (reason) {
    case Reason::PutInhibited:
        return subject + " has PUT(DISABLED)";
    case Reason::MsgTooBigForQ:
        return subject + " has MAXMSGL(" + std::to_string(settings_.maxLength) + "), and the message has " +
               std::to_string(size) + " bytes";
    case Reason::QFull:
        return subject + " is full, with CURDEPTH(" + std::to_string(status_.depth) + ") and MAXDEPTH(" +
               std::to_string(settings_.maxDepth) + ")";
    case Reason::StorageNotAvailable:
        return subject + " has CURDEPTH(" + std::to_string(status_.depth) + "), and the queue manager's " +
               std::to_string(context_.memory.total() >> 20) +
               " MiB of memory cannot keep track of more messages; consume some, commit sooner, or raise serve "
               "--memory";
    default:
        return subject + " has been deleted";
    }
}

void Queue::reserve(const Entry& entry) {
    context_.memory.take(costOf(entry) + commitCost);
    ++status_.depth;
    ++status_.uncommittedPuts;
}

void Queue::unreserve(const Entry& entry) {
    context_.memory.giveBack(costOf(entry) + commitCost);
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
    context_.memory.take(costOf(entry));
    ++status_.depth;
    ++context_.totalDepth;
    status_.puts.add(entry.message->persistent, entry.message->size);
    status_.lastPut = context_.wallNow();
    depthWatch_.highest = std::max(depthWatch_.highest, status_.depth);
    if (status_.depth >= depthWatch_.highFrom) {
        raiseDepthEvent(wire::pcf::event::depthHigh);
    }
    if (isStored(entry)) {
        context_.messages.store(*entry.message);
        write(key, entry);
        entry.message->batch = context_.journal.latest();
    }
    admit(key, std::move(entry));
    return key;
}

void Queue::restore(const StoredEntry& stored, MessageRef message, bool mayHaveBeenSeen) {
    Entry entry{std::move(message),
                stored.stamp.empty() ? nullptr : std::make_unique<Stamp>(Stamp::decode(stored.stamp)),
                stored.deliverAt,
                static_cast<std::uint16_t>(stored.backouts),
                static_cast<std::uint16_t>(stored.failures),
                static_cast<std::uint8_t>(stored.priority)};
    lastSequence_ = stored.sequence;
    const EntryKey key = keyFor(entry, stored.sequence);
    if (mayHaveBeenSeen && entry.backouts == 0 && entry.deliverAt <= context_.now) {
        entry.backouts = 1;
        write(key, entry);
    }
    context_.memory.take(costOf(entry));
    ++status_.depth;
    ++context_.totalDepth;
    admit(key, std::move(entry));
}

void Queue::write(EntryKey key, const Entry& entry) {
    const Message& message = *entry.message;
    context_.journal.add(StoredEntry{id_, sequenceOf(key), message.id, message.size, entry.priority, message.expiresAt,
                                     entry.deliverAt, message.groupKey, message.correlationKey, entry.backouts,
                                     entry.failures, entry.stamp ? entry.stamp->encode() : std::string()});
}

void Queue::erase(EntryKey key, const Entry& entry) {
    context_.memory.giveBack(costOf(entry));
    --context_.totalDepth;
    if (--status_.depth < depthWatch_.lowBelow) {
        raiseDepthEvent(wire::pcf::event::depthLow);
    }
    if (isStored(entry)) {
        context_.journal.add(change::EraseEntry{id_, sequenceOf(key)});
    }
}

void Queue::admit(EntryKey key, Entry entry) {
    if (entry.deliverAt <= context_.now) {
        becameReady(insert(backlog_, key, std::move(entry), context_.spareNodes));
        return;
    }
    if (const Entry& postponed = postponed_.insert(key, std::move(entry))->second; postponed.isResting()) {
        backlog_.pauseGroup(postponed);
    }
    alarm_.setNoLaterThan(postponed_.nextTime());
}

Queue::Held Queue::extract(Position position) {
    if (!position->second.isPostponed) {
        return backlog_.extract(position);
    }
    if (position->second.isResting()) {
        backlog_.resumeGroup(position->second);
        stir(); // Others may have waited behind it.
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
    stir();
}

void Queue::keepTime() {
    while (!postponed_.empty() && postponed_.nextTime() <= context_.now) {
        if (const Position due = postponed_.next(); due->second.deliverAt <= context_.now) {
            becameReady(backlog_.insert(extract(due)));
        } else {
            discard(due, Removal::Expired);
        }
    }
    if (!postponed_.empty()) {
        alarm_.setNoLaterThan(postponed_.nextTime());
    }
    for (Position first = backlog_.firstToExpire(); first != backlog_.end(); first = backlog_.firstToExpire()) {
        if (first->second.message->expiresAt > context_.now) {
            alarm_.setNoLaterThan(first->second.message->expiresAt);
            break;
        }
        discard(first, Removal::Expired);
    }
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

Content Queue::content(Position position) {
    try {
        return context_.messages.content(*position->second.message);
    } catch (const DamagedBody& damage) {
        damaged_.insert(extract(position));
        const std::string text = "a message on queue " + name() + " is damaged and is held back: " + damage.what();
        context_.log(Severity::Error, text);
        throw Refusal(Reason::ObjectDamaged, text);
    }
}

std::shared_ptr<const wire::SetAside> Queue::asideOf(const Entry& entry, const Content& content) const {
    if (settings_.aside) {
        auto aside = std::make_shared<wire::SetAside>(*settings_.aside);
        aside->failures = entry.failures;
        return aside;
    }
    if (entry.stamp && entry.stamp->aside) {
        return entry.stamp->aside;
    }
    const std::optional<wire::DeadLetterHeader> header = content.deadLetterHeader();
    return header ? std::make_shared<wire::SetAside>(wire::SetAside::of(*header)) : nullptr;
}

void Queue::remove(Position position) {
    const Held gone = extract(position);
    erase(gone.key(), gone.mapped());
    if (gone.mapped().message->groupKey != 0) {
        stir();
    }
}

void Queue::discard(Position position, Removal cause) {
    count(cause);
    remove(position);
}

void Queue::count(Removal cause, std::size_t messages) {
    status_.removed[cause] += messages;
    context_.counters.removed[cause] += messages;
}

std::size_t Queue::clear(Removal cause) {
    const std::size_t messages = status_.depth - status_.held - status_.uncommittedPuts;
    count(cause, messages);
    while (const std::optional<Position> first = unheldFrom(0)) {
        remove(*first);
    }
    for (const auto& [key, entry] : damaged_) {
        erase(key, entry);
    }
    damaged_.clear();
    return messages;
}

Queue::Held Queue::hold(Position position, ConsumerId consumer, BatchNumber& batch) {
    const Entry& entry = position->second;
    batch = std::max(batch, entry.message->batch);
    if (isStored(entry)) {
        batch = std::max(batch, watermark_.cover(sequenceOf(position->first)));
    }
    backlog_.claimGroup(entry.message->groupKey, consumer);
    ++status_.held;
    status_.lastGet = context_.now;
    return backlog_.extract(position);
}

void Queue::settle(Held held) {
    const Message& message = *held.mapped().message;
    status_.gets.add(message.persistent, message.size);
    context_.counters.gets.add(message.persistent, message.size);
    release(std::move(held));
}

void Queue::discard(Held held, Removal cause) {
    count(cause);
    release(std::move(held));
}

void Queue::release(Held held) {
    --status_.held;
    erase(held.key(), held.mapped());
    backlog_.releaseGroup(held.mapped().message->groupKey);
    if (!backlog_.empty()) {
        stir(); // The next may have waited for this one's group, or for the end of its unit of work.
    }
    lowerWatermarkIfIdle();
    if (context_.spareNodes.size() < context_.memory.mostSpares()) {
        held.mapped() = {};
        context_.spareNodes.push_back(std::move(held));
    }
}

void Queue::giveBack(Held held, bool changed) {
    if (deleted_) {
        discard(std::move(held), Removal::Deleted);
        return;
    }
    --status_.held;
    backlog_.releaseGroup(held.mapped().message->groupKey);
    if (changed && isStored(held.mapped())) {
        write(held.key(), held.mapped());
    }
    if (held.mapped().deliverAt <= context_.now) {
        becameReady(backlog_.insert(std::move(held)));
    } else {
        admit(held.key(), std::move(held.mapped()));
        stir();
    }
    lowerWatermarkIfIdle();
}

void Queue::lowerWatermarkIfIdle() {
    if (status_.inputHandles == 0 && status_.held == 0) {
        watermark_.clear();
    }
}

void Queue::attach(Consumer& consumer) {
    consumers_.push_back(&consumer);
    stir(); // A consumer that was alone need no longer wait behind a resting message.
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

void Queue::stir() {
    if (!stirred_ && !consumers_.empty()) {
        stirred_ = true;
        context_.stirred.push_back(shared_from_this());
    }
}

void Queue::serve() {
    stirred_ = false;
    // With nothing ready, only a fault is worth telling.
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
