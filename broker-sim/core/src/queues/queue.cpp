#include "core/queues/queue.hpp"

#include "core/messages/put.hpp"
#include "core/objects/system_objects.hpp"
#include "core/queues/consumer.hpp"
#include "queues/queue_upkeep.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::core {
namespace {

using Position = Queue::Position;

/// What an entry takes on a queue, with its places in the backlog's indexes.
std::size_t costOf(const Entry& entry) {
    constexpr std::size_t indexCost = treeNodeCost<std::pair<std::int64_t, EntryKey>>;
    const Message& message = *entry.message;
    std::size_t cost = treeNodeCost<Entries::value_type> + (message.expiresAt != 0 ? indexCost : 0) +
                       (message.groupKey != 0 ? treeNodeCost<EntryKey> : 0);
    if (const Envelope* envelope = entry.envelope.get()) {
        cost += heapCost(sizeof(Envelope));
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

/// An uncommitted entry lies in its unit of work, and has no node yet.
std::size_t stagedCostOf(const Entry& entry) {
    return costOf(entry) - treeNodeCost<Entries::value_type> + sizeof(Staged);
}

} // namespace

Queue::Queue(QueueServices& services, const Definition& definition)
    : services_(services), env_(services.env), depthEvents_(env_.now()), backlog_(env_.memory) {
    redefine(definition);
}

Queue::~Queue() {
    env_.memory.giveBack(status_.rare ? heapCost(sizeof(RareTotals)) : 0);
}

RareTotals& Queue::rareTotals() {
    env_.memory.take(status_.rare ? 0 : heapCost(sizeof(RareTotals)));
    return status_.rare.edit();
}

Alarm& Queue::alarm() {
    if (!alarm_) {
        alarm_ = std::make_unique<Alarm>(env_.clock.alarms, [this] { keepTime(); });
    }
    return *alarm_;
}

void Queue::referTo(const Definition& definition) {
    definition_ = &definition;
    if (std::exchange(status_.memory.listing, nullptr)) { // The budget points to the name.
        env_.memory.take(0, status_.memory, name());
    }
}

Definition& Queue::ownDefinition() {
    if (!ownDefinition_) {
        ownDefinition_ = std::make_unique<Definition>(*definition_);
        referTo(*ownDefinition_);
    }
    return *ownDefinition_;
}

void Queue::redefine(const Definition& definition) {
    unpackFrames();
    referTo(definition);
    ownDefinition_.reset();
    id_ = definition_->state.queueId;
    isPageable_ = definition_->name != retainedQueueName;
    settings_ = QueueSettings::of(definition);
    depthEvents_.follow(definition);
    wakeConsumers();
}

void Queue::markDeleted() {
    unpackFrames();
    count(Removal::Deleted, status_.depth - status_.held - status_.uncommittedPuts);
    clearWatermark();
    beginErasing();
    wakeConsumers();
}

std::size_t Queue::clear() {
    unpackFrames();
    std::ranges::for_each(consumers_, &Consumer::releaseGroup);
    const std::size_t messages = std::exchange(status_.depth, 0);
    count(Removal::Cleared, messages);
    if (marks_) {
        marks_->clear();
    }
    clearWatermark();
    const auto former = std::make_shared<Queue>(services_, *definition_);
    former->backlog_.swap(backlog_);
    former->postponed_.swap(postponed_);
    former->damaged_ = std::move(damaged_);
    if (paged_) {
        former->paged_ = std::move(paged_);
        former->paged_->handTo(*former);
    }
    former->status_.bytes = std::exchange(status_.bytes, 0);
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
    ownDefinition();
    keepTime();
    if (isBehind_ && !settings_.temporary) {
        services_.journal.write(record::erasing, std::to_string(id_));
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
    if (status_.depth + status_.arriving >= settings_.maxDepth) {
        return Reason::QFull;
    }
    if (outgrowsDisk() || (settings_.storesAll && services_.store.isNearlyFull())) {
        return Reason::QSpaceNotAvailable;
    }
    // Only what is in memory makes a queue the cause of a shortage.
    const bool isAbandoned = definition().state.isManaged && status_.inputHandles == 0;
    return env_.memory.hasRoomBehind(status_.depth - pagedCount(), isAbandoned) ? Reason::None
                                                                                : Reason::StorageNotAvailable;
}

std::string Queue::explain(Reason reason, std::size_t size) const {
    switch (reason) {
    case Reason::PutInhibited:
        return fmt::format("queue {} has PUT(DISABLED)", name());
    case Reason::MsgTooBigForQ:
        return fmt::format("queue {} has MAXMSGL({}), and the message has {} bytes", name(), settings_.maxLength, size);
    case Reason::QFull:
        return fmt::format("queue {} is full, with CURDEPTH({}) and MAXDEPTH({})", name(),
                           status_.depth + status_.arriving, settings_.maxDepth);
    case Reason::StorageNotAvailable:
        return fmt::format("the queue manager's {} MiB of memory cannot keep track of more messages: {}; consume some, "
                           "commit sooner, or raise serve --memory. Queue {} has CURDEPTH({})",
                           env_.memory.total() >> 20, env_.memory.explainShortage(), name(), status_.depth);
    case Reason::QSpaceNotAvailable:
        return fmt::format("the disk of the data folder is nearly full, and queue {} takes about {} MiB of it; consume "
                           "messages or free space",
                           name(), diskBytes() >> 20);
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
    if (reason == Reason::QFull && definition_->is(Attr::QDPMAXEV, "ENABLED")) {
        raiseDepthEvent(wire::pcf::event::queueFull);
    }
}

void Queue::raiseDepthEvent(std::int32_t reason) {
    if (!deleted_ && services_.events.enabled().performance) {
        services_.events.raise(depthEvents_.raise(reason, ownDefinition(), status_, env_.now()));
        services_.unsaved.push_back(shared_from_this());
    }
}

void Queue::reserve(const Entry& entry) {
    env_.memory.take(stagedCostOf(entry), status_.memory, name());
    ++status_.depth;
    ++status_.uncommittedPuts;
}

void Queue::unreserve(const Entry& entry) {
    env_.memory.giveBack(stagedCostOf(entry), status_.memory);
    --status_.depth;
    --status_.uncommittedPuts;
}

EntryKey Queue::keyFor(std::int64_t priority, std::int64_t sequence) const {
    return keyAt(static_cast<std::size_t>(wire::priority::highest -
                                          (settings_.byPriority ? priority : settings_.defaultPriority)),
                 sequence);
}

EntryKey Queue::keyOf(const StoredEntry& stored) const {
    return stored.rank != 0 ? keyAt(static_cast<std::size_t>(stored.rank - 1), stored.sequence)
                            : keyFor(stored.priority, stored.sequence);
}

void Queue::beginFilling(std::int64_t first, std::int64_t count) {
    lastSequence_ = std::max(lastSequence_, first + count - 1);
    if (firstFilling_) {
        laterFillings_.edit().insert(std::max(first, *firstFilling_));
    }
    firstFilling_ = std::min(first, firstFilling_.value_or(first));
}

void Queue::endFilling(std::int64_t first) {
    if (!laterFillings_) {
        firstFilling_.reset();
    } else {
        std::multiset<std::int64_t>& later = laterFillings_.edit();
        later.insert(*firstFilling_);
        later.erase(later.find(first));
        firstFilling_ = later.extract(later.begin()).value();
        laterFillings_.resetIfDefault();
    }
    resumeConsumers();
}

EntryKey Queue::place(Entry entry, std::int64_t sequence) {
    unreserve(entry);
    const EntryKey key = keyFor(entry.priority, sequence);
    if (deleted_) {
        count(Removal::Deleted);
        return key;
    }
    status_.puts.add(entry.message->persistent, entry.message->size);
    status_.lastPut = env_.wallNow();
    if (isStored(entry)) {
        services_.messages.store(*entry.message);
        entry.message->batch = write(key, entry);
    } else if (isPageable() && SpillPace::isDueAtPut(env_.memory, residentCount(), paged_ != nullptr)) {
        pagedPart().spill(key, entry);
    }
    const bool triggers = settings_.triggers && entry.deliverAt <= env_.now();
    add(key, std::move(entry));
    if (triggers) {
        services_.triggering(*this, key);
    }
    if (depthEvents_.reaches(status_.depth)) {
        raiseDepthEvent(wire::pcf::event::depthHigh);
    }
    return key;
}

void Queue::keepSpilled(EntryKey key) {
    if (Entry& entry = backlog_.find(key)->second; isPageable() && !isStored(entry) && !entry.isSpilled) {
        pagedPart().writeSpilled(key, entry);
    }
}

void Queue::add(EntryKey key, Entry entry) {
    env_.memory.take(costOf(entry), status_.memory, name());
    ++status_.depth;
    ++services_.totalDepth;
    status_.bytes += entry.message->size;
    if (const std::optional<Position> ready = admit(key, std::move(entry))) {
        becameReady(*ready);
    }
}

void Queue::adopt(EntryKey key, Entry entry) {
    env_.memory.take(costOf(entry), status_.memory, name());
    admit(key, std::move(entry));
    announce(key);
}

Queue::Held Queue::adoptHeld(EntryKey key, Entry entry) {
    env_.memory.take(costOf(entry), status_.memory, name());
    return makeNode(key, std::move(entry));
}

void Queue::restore(Block block, Page page) {
    // The page may say that its block has nothing else, so no later entry may go there.
    lastSequence_ = std::max(lastSequence_, (block + 1) * blockSize - 1);
    status_.depth += page.paged.count();
    services_.totalDepth += page.paged.count();
    status_.bytes += page.bytes;
    pagedPart().restore(block, std::move(page));
    alarm().set(env_.now());
}

void Queue::restore(const StoredEntry& stored, bool mayHaveBeenSeen) {
    if (paged_ && paged_->index().contains(stored.sequence)) {
        return;
    }
    Entry entry = Entry::of(stored, services_.messages.recall(stored, true));
    lastSequence_ = std::max(lastSequence_, stored.sequence);
    const EntryKey key = keyOf(stored);
    const bool needsFlag = mayHaveBeenSeen && entry.backouts == 0 && entry.deliverAt <= env_.now();
    entry.backouts += needsFlag ? 1 : 0;
    // Without its rank, an entry would come back from a page with another key once MSGDLVSQ or DEFPRTY has changed.
    if (needsFlag || stored.rank == 0) {
        write(key, entry);
    }
    add(key, std::move(entry));
}

BatchNumber Queue::write(EntryKey key, const Entry& entry) {
    return lastWrite_ = services_.journal.add(entry.stored(id_, key));
}

BatchNumber Queue::erase(EntryKey key, const Entry& entry) {
    env_.memory.giveBack(costOf(entry), status_.memory);
    if (marks_) {
        marks_->forget(key);
    }
    --services_.totalDepth;
    status_.bytes -= entry.message->size;
    if (depthEvents_.isLow(--status_.depth)) {
        raiseDepthEvent(wire::pcf::event::depthLow);
    }
    if (entry.isSpilled) {
        paged_->eraseSpilled(key);
    }
    if (paged_ && status_.depth == status_.uncommittedPuts) {
        std::exchange(paged_, nullptr)->end();
    }
    return isStored(entry) ? lastWrite_ = services_.journal.add(change::EraseEntry{id_, sequenceOf(key)})
                           : nothingToSync;
}

std::optional<Position> Queue::admit(EntryKey key, Entry entry) {
    if (const std::size_t most = env_.memory.mostResident();
        residentCount() > most + std::min<std::size_t>(most, blockSize) && !isShedding_ && isPageable()) {
        isShedding_ = true;
        services_.deep.push_back(shared_from_this());
    }
    if (entry.deliverAt > env_.now()) {
        if (!postponed_) {
            postponed_ = std::make_unique<Postponed>(env_.memory);
        }
        const Entry& postponed = postponed_->insert(key, std::move(entry))->second;
        if (postponed.isResting() && postponed.message->groupKey != 0) {
            backlog_.pauseGroup(postponed.message->groupKey);
        }
        alarm().setNoLaterThan(postponed_->nextTime());
        return std::nullopt;
    }
    return backlog_.insert(makeNode(key, std::move(entry)));
}

Queue::Held Queue::makeNode(EntryKey key, Entry entry) {
    if (services_.spareNodes.empty()) {
        Entries maker; // Only a map can make a node.
        return maker.extract(maker.emplace(key, std::move(entry)).first);
    }
    Entries::node_type node = std::move(services_.spareNodes.back());
    services_.spareNodes.pop_back();
    node.key() = key;
    node.mapped() = std::move(entry);
    return node;
}

Queue::Held Queue::extract(Position position) {
    const Entry& entry = position->second;
    if (!entry.isPostponed) {
        return backlog_.extract(position);
    }
    if (entry.isResting()) {
        if (entry.message->groupKey != 0 && backlog_.resumeGroup(entry.message->groupKey)) {
            announceGroup(entry.message->groupKey);
        }
        wakeConsumers(); // Others may have waited behind it.
    }
    return postponed_->extract(position);
}

void Queue::becameReady(Position position) {
    if (const Millis expiresAt = position->second.message->expiresAt; expiresAt != 0) {
        alarm().setNoLaterThan(expiresAt);
    }
    announce(position->first);
}

void Queue::announce(EntryKey key) {
    for (Consumer* consumer : consumers_) {
        consumer->seeker().notice(key);
    }
    wakeConsumers();
}

void Queue::announceGroup(std::int64_t groupKey) {
    for (Consumer* consumer : consumers_) {
        consumer->seeker().noticeGroup(groupKey);
    }
}

void Queue::releaseGroup(std::int64_t groupKey) {
    if (groupKey != 0 && backlog_.releaseGroup(groupKey)) {
        announceGroup(groupKey);
    }
}

PagedPart& Queue::pagedPart() {
    if (!paged_) {
        unpackFrames();
        paged_ = std::make_shared<PagedPart>(*this);
    }
    return *paged_;
}

bool Queue::shed(Shedding& pass, Slice& slice, SpillPace& pace) {
    if (!isPageable() || (!paged_ && residentCount() <= pass.keep)) {
        return true;
    }
    const bool isDone = pagedPart().shed(pass, slice, pace);
    if (const std::optional<Millis> time = paged_->nextTime()) {
        alarm().setNoLaterThan(*time);
    }
    return isDone;
}

bool Queue::mayHaveEntriesElsewhere() const {
    return status_.held > 0 || restingCount() > 0 || !damaged_->empty() || firstFilling_.has_value();
}

void Queue::pageOut(Position position) {
    Held gone = extract(position);
    env_.memory.giveBack(costOf(gone.mapped()), status_.memory);
    services_.messages.park(std::move(gone.mapped().message));
}

void Queue::pageIn(EntryKey key, Entry entry, bool wasReady) {
    env_.memory.take(costOf(entry), status_.memory, name());
    status_.bytes += entry.message->size;
    if (const std::optional<Position> ready = admit(key, std::move(entry)); ready && !wasReady) {
        announce(key);
    }
}

void Queue::endPageIn(std::int64_t bytes, std::size_t missing) {
    status_.bytes -= bytes;
    status_.depth -= missing;
    services_.totalDepth -= missing;
    if (const Position first = backlog_.firstToExpire(); first != backlog_.end()) {
        alarm().setNoLaterThan(first->second.message->expiresAt);
    }
    wakeConsumers();
}

void Queue::keepTime() {
    if (!isBehind_) {
        services_.upkeep->start(std::make_unique<QueueUpkeep>(shared_from_this()));
    }
}

Content Queue::content(Position position) try {
    return services_.messages.content(*position->second.message);
} catch (const DamagedBody& damage) {
    damaged_.edit().push_back(extract(position));
    const std::string text =
        fmt::format("a message on queue {} is damaged and is held back: {}", name(), damage.what());
    env_.log(Severity::Error, text);
    throw Refusal(Reason::ObjectDamaged, text);
}

bool Queue::matches(Position position, const Filter& filter) {
    const Entry& entry = position->second;
    const Content body = content(position);
    return filter.matches(descriptorOf(entry, body, env_.now()), body, asideOf(entry, body).get(), entry, name());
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
    reportIfExpired(position->second, cause);
    remove(position);
}

void Queue::reportIfExpired(const Entry& entry, Removal cause) {
    if (cause == Removal::Expired && entry.asksFor(wire::report::expiry)) {
        UnitOfWork work(env_);
        services_.reporter->stage(work, wire::report::expiry, entry);
        work.commit();
    }
}

BrowseMarks& Queue::marks() {
    if (!marks_) {
        marks_ = std::make_unique<BrowseMarks>(*this);
    }
    return *marks_;
}

void Queue::count(Removal cause, std::size_t messages) {
    if (messages > 0) {
        rareTotals().removed[cause] += messages;
        env_.counters.removed[cause] += messages;
    }
}

BatchNumber Queue::prepareDelivery(Position position) {
    const Entry& entry = position->second;
    if (!isStored(entry)) {
        return entry.message->batch;
    }
    if (!watermark_) {
        watermark_ = std::make_unique<Watermark>(services_.journal, id_);
    }
    return std::max(entry.message->batch, watermark_->cover(sequenceOf(position->first)));
}

Queue::Held Queue::hold(Position position, ConsumerId consumer) {
    if (const std::int64_t groupKey = position->second.message->groupKey; groupKey != 0) {
        backlog_.claimGroup(groupKey, consumer);
    }
    position->second.isLeaving = false;
    if (marks_) {
        marks_->forget(position->first);
    }
    services_.holding(*this, position->first, *position->second.message);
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
    reportIfExpired(held.mapped(), cause);
    release(std::move(held));
}

BatchNumber Queue::release(Held held) {
    --status_.held;
    const BatchNumber batch = erase(held.key(), held.mapped());
    releaseGroup(held.mapped().message->groupKey);
    if (hasReady()) {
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
    releaseGroup(held.mapped().message->groupKey);
    const BatchNumber batch = changed && isStored(held.mapped()) ? write(held.key(), held.mapped()) : nothingToSync;
    if (held.mapped().deliverAt <= env_.now()) {
        becameReady(backlog_.insert(std::move(held)));
    } else {
        admit(held.key(), std::move(held.mapped()));
        wakeConsumers();
    }
    lowerWatermarkIfIdle();
    if (settings_.triggers && status_.inputHandles == 0) {
        services_.attendanceChanged(*this);
    }
    return batch;
}

BatchNumber Queue::clearWatermark() {
    return watermark_ ? std::exchange(watermark_, nullptr)->clear() : nothingToSync;
}

void Queue::lowerWatermarkIfIdle() {
    if (status_.inputHandles == 0 && status_.held == 0) {
        lastWrite_ = std::max(lastWrite_, clearWatermark());
    }
}

void Queue::attach(Consumer& consumer) {
    unpackFrames();
    consumers_.push_back(&consumer);
    wakeConsumers(); // A consumer that was alone need no longer wait behind a resting message.
}

void Queue::detach(Consumer& consumer) {
    unpackFrames();
    std::erase(consumers_, &consumer);
    if (consumers_.empty()) {
        consumers_.shrink_to_fit();
        resuming_.reset();
        marks_.reset();
    }
    lowerWatermarkIfIdle();
}

bool Queue::hasIdleConsumerBesides(const Consumer& busy) const {
    return status_.inputHandles > 1 &&
           std::ranges::any_of(consumers_, [&](const Consumer* other) { return other != &busy && other->isIdle(); });
}

void Queue::wakeConsumers() {
    if (!isReady_ && !consumers_.empty()) {
        isReady_ = true;
        services_.ready.push_back(shared_from_this());
    }
}

void Queue::resumeConsumers() {
    for (Consumer* consumer : consumers_) {
        consumer->seeker().resume();
    }
    wakeConsumers();
}

void Queue::resumeConsumersSoon() {
    if (!resuming_) {
        resuming_ = std::make_unique<Alarm>(env_.clock.alarms, [this] { resumeConsumers(); });
    }
    resuming_->setNoLaterThan(env_.now() + 1);
}

void Queue::serve() {
    isReady_ = false;
    // With no message ready, consumers are asked only so that they learn of a fault, or find their own puts.
    const bool asksAnyway = deleted_ || !settings_.canGet || status_.uncommittedPuts > 0;
    std::size_t turn = nextTurn_;
    for (std::size_t idle = 0;
         idle < consumers_.size() && (asksAnyway || hasReady() || (framed_ && framed_->waiting() != nullptr));) {
        turn %= consumers_.size();
        Consumer::Feed* feed = consumers_[turn++]->feed();
        if (feed != nullptr && feed->serveOne()) {
            nextTurn_ = static_cast<std::uint32_t>(turn);
            idle = 0;
        } else {
            ++idle;
        }
    }
}

} // namespace orchard::core
