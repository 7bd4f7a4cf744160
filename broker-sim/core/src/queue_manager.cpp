#include "core/queue_manager.hpp"

#include "recovery.hpp"

namespace orchard::core {

QueueManager::QueueManager(Store& store, const CoreOptions& options) : store_(store), env_(options) {
    queues_.services().backoutPolicy = &deadLetters_;
    queues_.services().reporter = &reports_;
    try {
        recover();
    } catch (const wire::WireError& error) {
        throw StoreError(fmt::format("a stored definition is damaged: {}", error.what()));
    }
}

QueueManager::~QueueManager() {
    journal_.close();
    closingSessions_.clear();
    unattendedSessions_.clear();
    branches_.drop();
    queues_.services().finishing.clear(); // They refer to subscriptions, which go before the queues.
}

void QueueManager::recover() {
    const LargeWork::Commits commits = recoverQueues(store_, objects_, queues_);
    branches_.restore();
    security_.restore();
    if (const Definition* stored = objects_.find(ObjectKind::QueueManager, ""); stored == nullptr) {
        Definition definition{ObjectKind::QueueManager, name(), {}};
        definition.set(Attr::QMID, name().substr(0, 31) + "_" + wire::toHex(env_.newId().view().substr(16)));
        objectCommands_.define({.isSystem = true}, std::move(definition), false);
    } else if (stored->name != name()) {
        throw StoreError(fmt::format("the data folder belongs to queue manager {}, not {}", stored->name, name()));
    }
    objects_.addSystemObjects(env_.wallNow());
    subscriptionLifecycle_.restore();
    endCommits(commits, queues_.services(), subscriptions_);
    retained_.restore();
    objectCommands_.restore();
    messageCommands_.restore();
}

void QueueManager::follow(const Definition& object, bool removed) {
    if (object.kind == ObjectKind::QueueManager) {
        events_.follow(object);
        topics_.setLife(object.number(Attr::TREELIFE) * 1000);
        watchingRetained_.set(env_.now());
    } else if (removed && object.name == retainedQueueName) {
        retained_.forgetAll();
    }
}

void QueueManager::watchRetained() {
    const Millis life = objects_.queueManager().number(Attr::TREELIFE) * 1000;
    retained_.forgetLost();
    watchingRetained_.set(env_.now() + std::clamp<Millis>(life / 4, 250, 60'000));
}

void QueueManager::dispatch() {
    for (std::deque<Command>& commands = sessionServices_.commands; !commands.empty(); commands.pop_front()) {
        if (onCommand) {
            onCommand(commands.front());
        }
    }
    if (events_.isWaiting()) {
        deliverEvents();
    }
    if (triggers_.isWaiting()) {
        triggers_.dispatch();
    }
    queues_.dispatch();
    if (topics_.relieve()) {
        retained_.forgetLostIfAny();
    }
}

void QueueManager::markSynced() {
    const std::size_t unsynced = journal_.unsyncedBytes();
    journal_.markSynced();
    ++env_.counters.syncs;
    env_.counters.syncedBytes += unsynced - journal_.unsyncedBytes();
    messages_.forgetSynced();
}

void QueueManager::noteInterest(std::string_view topic) const {
    if (onAdminTopicInterest && isWithin(topic, adminTopicRoot)) {
        onAdminTopicInterest(topic);
    }
}

} // namespace orchard::core
