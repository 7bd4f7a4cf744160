#include "core/queue_manager.hpp"

#include "core/consumer.hpp"

namespace orchard::core {

QueueManager::QueueManager(Store& store, const CoreOptions& options) : context_(store, options) {
    try {
        recover();
    } catch (const wire::WireError& error) {
        throw StoreError(std::string("a stored definition is damaged: ") + error.what());
    }
}

QueueManager::~QueueManager() {
    context_.journal.close();
    context_.stirred.clear();
}

void QueueManager::applySettings(const Definition& definition) {
    settings_ = {.maxLength = static_cast<std::size_t>(definition.number("MAXMSGL")),
                 .maxPropertyLength = static_cast<std::size_t>(
                     definition.number(definition.is("MAXPROPL", "NOLIMIT") ? "MAXMSGL" : "MAXPROPL")),
                 .maxUncommitted = static_cast<std::size_t>(definition.number("MAXUMSGS")),
                 .maxHandles = static_cast<std::size_t>(definition.number("MAXHANDS")),
                 .publishSubscribe = !definition.is("PSMODE", "DISABLED")};
    context_.events.follow(definition);
    pruning_.set(context_.now);
}

void QueueManager::pruneTopics() {
    const Millis life = objects_.queueManager().number("TREELIFE") * 1000;
    router_.forgetLostRetained(topics_.root());
    topics_.prune(context_.now - life);
    pruning_.set(context_.now + std::clamp<Millis>(life / 4, 250, 60'000));
}

void QueueManager::dispatch() {
    for (; !commands_.empty(); commands_.pop_front()) {
        if (onCommand) {
            onCommand(commands_.front());
        }
    }
    if (context_.events.isWaiting()) {
        context_.events.deliver(*this);
    }
    // By index, because serving one queue can stir another.
    for (std::size_t next = 0; next < context_.stirred.size(); ++next) {
        const std::shared_ptr<Queue> queue = std::move(context_.stirred[next]);
        queue->serve();
    }
    context_.stirred.clear();
}

void QueueManager::markSynced() {
    const std::size_t unsynced = context_.journal.unsyncedBytes();
    context_.journal.markSynced();
    ++context_.counters.syncs;
    context_.counters.syncedBytes += unsynced - context_.journal.unsyncedBytes();
    context_.messages.forgetSynced();
}

std::shared_ptr<Queue> QueueManager::requireLocalQueue(std::string_view name) {
    std::shared_ptr<Queue> queue = objects_.localQueue(name);
    if (!queue) {
        throw Refusal(Reason::UnknownObjectName, "there is no local queue " + std::string(name));
    }
    return queue;
}

void QueueManager::noteInterest(std::string_view topic) const {
    if (onAdminTopicInterest && isWithin(topic, adminTopicRoot)) {
        onAdminTopicInterest(topic);
    }
}

wire::Descriptor QueueManager::ownDescriptor(const char* format) {
    wire::Descriptor descriptor;
    descriptor.format = format;
    descriptor.encoding = wire::littleEndianEncoding;
    descriptor.ccsid = wire::utf8;
    descriptor.persistence = wire::persistence::no;
    descriptor.priority = 0;
    descriptor.messageId = context_.newId();
    descriptor.replyToQueueManager = name();
    descriptor.applicationType = queueManagerApplication;
    descriptor.application = name();
    descriptor.setPutTime(context_.wallNow());
    return descriptor;
}

void QueueManager::putOwn(const Principal& onBehalfOf, std::string_view queue, wire::Descriptor descriptor,
                          std::string_view data) {
    authorize(onBehalfOf, Right::Put, ObjectKind::LocalQueue, queue);
    if (descriptor.messageId.isZero()) {
        descriptor.messageId = context_.newId();
    }
    if (descriptor.persistence != wire::persistence::yes) {
        descriptor.persistence = wire::persistence::no;
    }
    descriptor.priority = std::clamp(descriptor.priority, 0, wire::priority::highest);
    descriptor.applicationType = queueManagerApplication;
    descriptor.application = name();
    descriptor.setPutTime(context_.wallNow());
    UnitOfWork work(*this);
    router_.put(work, *requireLocalQueue(queue), {descriptor, data});
    work.commit();
}

std::size_t QueueManager::clearQueue(const Principal& principal, std::string_view name) {
    authorize(principal, Right::Clear, ObjectKind::LocalQueue, name);
    const std::shared_ptr<Queue> queue = requireLocalQueue(name);
    if (queue->status().held > 0 || queue->status().uncommittedPuts > 0) {
        throw Refusal(Reason::ObjectInUse,
                      "queue " + queue->name() + " has messages that are not yet committed or acknowledged");
    }
    return queue->clear(Removal::Cleared);
}

std::size_t QueueManager::moveMessages(const Principal& principal, std::string_view from, std::string_view to,
                                       const Filter& filter) {
    authorize(principal, Right::Get, ObjectKind::LocalQueue, from);
    authorize(principal, Right::Put, ObjectKind::LocalQueue, to);
    const std::shared_ptr<Queue> source = requireLocalQueue(from);
    const std::shared_ptr<Queue> target = requireLocalQueue(to);
    if (source == target) {
        throw Refusal(Reason::OptionsError, "messages cannot be moved to the queue that they are on");
    }
    UnitOfWork work(*this);
    Consumer reader(*this, source, work);
    reader.setFilter(filter);
    std::vector<EntryKey> moved;
    try {
        for (auto found = reader.browseFrom(0); found; found = reader.browseFrom(moved.back() + 1)) {
            const Entry& entry = (*found)->second;
            if (const Reason reason = target->obstacle(entry.message->size); reason != Reason::None) {
                throw Refusal(reason, target->explain(reason, entry.message->size) + "; nothing was moved");
            }
            if (entry.message->persistent && target->settings().temporary) {
                throw Refusal(Reason::PersistentNotAllowed, "queue " + target->name() + " is temporary");
            }
            Entry copy = entry.copy();
            if (source->settings().aside) {
                copy.editStamp().aside = source->asideOf(entry, source->content(*found));
            }
            copy.deliverAt = 0; // A rest is the affair of the queue on which it failed.
            if (target->status().takesCommands) {
                QueuedInterface::noteSender(copy, principal);
            }
            work.stage({target, std::move(copy)});
            moved.push_back((*found)->first);
        }
    } catch (...) {
        work.unstageTo(0);
        throw;
    }
    for (const EntryKey key : moved) {
        source->discard(*source->visibleFrom(key), Removal::Moved);
    }
    work.commit();
    return moved.size();
}

} // namespace orchard::core
