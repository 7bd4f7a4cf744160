#include "core/subscriptions/subscription_lifecycle.hpp"

#include "core/objects/attributes.hpp"
#include "subscriptions/history.hpp"

namespace orchard::core {
namespace {

/// The times at which a subscription expires and at which it has been idle too long, where it has them.
std::optional<Millis> expiryOf(const Definition& definition) {
    const std::int64_t tenths = definition.number(Attr::EXPIRY, wire::unlimited);
    return tenths >= 0 ? std::optional(definition.state.createdAt + tenths * 100) : std::nullopt;
}

std::optional<Millis> idleLimitOf(const Definition& definition) {
    const std::int64_t seconds = definition.number(Attr::IDLETIME);
    const Millis since = definition.state.idleSince;
    return seconds > 0 && since > 0 ? std::optional(since + seconds * 1000) : std::nullopt;
}

Counters::Lifetimes& lifetimesOf(Counters& counters, const Definition& subscription) {
    return subscription.is(Attr::DURABLE, "YES") ? counters.durableSubscriptions : counters.nonDurableSubscriptions;
}

/// An estimate, with its places in the indexes and its managed queue, whose attributes Objects counts. It stays the
/// same while the subscription is listed.
std::size_t memoryOf(const Subscription& subscription) {
    constexpr std::size_t sharedCounts = 16, placeInAudience = 2 * sizeof(void*);
    // A compiled selector has a node for every few characters.
    constexpr std::size_t forEachCharacter = 40;
    // Its audience counts the topic. A long one counts here too, so that such subscriptions are refused in time.
    constexpr std::size_t longTopic = 1024;
    const Definition& definition = subscription.definition();
    const SubscriptionSettings& settings = subscription.settings();
    std::size_t bytes = heapCost(sharedCounts + sizeof(Subscription)) + definition.heapBytes() + placeInAudience +
                        Subscriptions::indexBytesOf(definition) +
                        definition.text(Attr::SELECTOR).size() * forEachCharacter;
    if (const std::size_t topicBytes = settings.topicBytes(definition); topicBytes > longTopic) {
        bytes += topicBytes;
    }
    for (const std::string& blocked : *settings.blocked) {
        bytes += heapCost(sizeof blocked + blocked.size());
    }
    if (settings.envelope) {
        const Sparse<Envelope>& others = settings.envelope->others;
        bytes += heapCost(sizeof(CopyMarks)) + (others ? heapCost(sizeof(Envelope) + others->userData.size()) : 0);
    }
    if (expiryOf(definition) || definition.number(Attr::IDLETIME) > 0) {
        bytes += treeNodeCost<std::pair<Millis, Subscription*>>;
    }
    if (settings.managed) {
        bytes += heapCost(sharedCounts + sizeof(Queue)) + treeNodeCost<std::shared_ptr<Queue>> +
                 treeNodeCost<Definition> + heapCost(settings.queue.size() + 1);
    }
    return bytes;
}

Definition compacted(Definition definition) {
    definition.attributes.eraseIf(
        [](const auto& item) { return item.second == builtInDefault(ObjectKind::Subscription, item.first); });
    definition.state.rare.resetIfDefault();
    return definition;
}

} // namespace

std::shared_ptr<Queue> SubscriptionLifecycle::createManagedQueue(const SubscriptionSettings& settings) {
    const Attr attribute = settings.durable ? Attr::MDURMDL : Attr::MNDURMDL;
    const std::string name(TopicTree::resolve(topics_.nearest(settings.stem()), attribute).value);
    const Definition* model = objects_.find(ObjectKind::ModelQueue, name);
    if (model == nullptr || model->kind != ObjectKind::ModelQueue) {
        throw Refusal(Reason::InvalidDestination, "{}({}) is not a model queue", nameOf(attribute), name);
    }
    if (settings.durable && model->is(Attr::DEFTYPE, "TEMPDYN")) {
        throw Refusal(Reason::InvalidDestination, "{}({}) needs DEFTYPE(PERMDYN)", nameOf(attribute), name);
    }
    Definition marked = *model;
    marked.state.isManaged = true;
    return queues_.createDynamic(marked, settings.durable ? "SYSTEM.MANAGED.DURABLE.*" : "SYSTEM.MANAGED.NDURABLE.*",
                                 !settings.durable);
}

Allowance& SubscriptionLifecycle::allowanceFor(const Definition& definition) {
    return definition.is(Attr::DURABLE, "YES") ? durable_ : nonDurable_;
}

void SubscriptionLifecycle::requireRoomFor(const Definition& definition) {
    // Without its proxy, another queue manager would miss publications unawares. A replacement takes no more room.
    if (definition.is(Attr::SUBTYPE, "PROXY") || subscriptions_.find(definition.name) != nullptr) {
        return;
    }
    topics_.prune();
    allowanceFor(definition).requireRoom();
    if (const TopicNode* home = topics_.find(SubscriptionSettings::of(definition).stem());
        home == nullptr || !home->isHeld()) {
        topics_.requireRoom();
    }
}

std::shared_ptr<Subscription> SubscriptionLifecycle::create(Definition definition, Creation how) {
    requireRoomFor(definition);
    const std::string id = wire::toHex(env_.newId().view());
    definition.set(Attr::SUBID, id);
    definition.state.createdAt = env_.now();
    if (how.marksCopies && definition.text(Attr::DESTCORL).empty()) {
        definition.set(Attr::DESTCORL, id);
    }
    definition.markDefined(nullptr, env_.wallNow());
    if (definition.is(Attr::DESTCLAS, "MANAGED")) {
        definition.set(Attr::DEST, createManagedQueue(SubscriptionSettings::of(definition))->name());
    }
    ++lifetimesOf(env_.counters, definition).created;
    Subscription* namesake = subscriptions_.find(definition.name);
    std::shared_ptr<Subscription> subscription = install(std::move(definition));
    save(*subscription);
    if (how.sendsRetained && !subscription->settings().onRequestOnly) {
        try {
            retained_.send(*subscription);
        } catch (const Refusal&) {
            erase(*subscription);
            if (namesake != nullptr) { // It gets its name back.
                redefine(*namesake, namesake->definition());
            }
            throw;
        }
    }
    return subscription;
}

std::shared_ptr<Subscription> SubscriptionLifecycle::install(Definition definition) {
    auto subscription = std::make_shared<Subscription>(env_, compacted(std::move(definition)));
    list(*subscription);
    return subscription;
}

void SubscriptionLifecycle::restore() {
    for (Record& stored : journal_.takeRecovered(record::subscription)) {
        // Each record is freed at once, so that its subscription can use the room.
        Subscription& subscription = *install(Definition::decode(std::exchange(stored, {}).value));
        // While the queue manager was down no consumer could come, so the idle time starts again.
        subscription.definition_.state.idleSince = 0;
        noteUse(subscription);
        setTimeout(subscription);
    }
}

void SubscriptionLifecycle::noteUse(Subscription& subscription) {
    if (subscription.definition().number(Attr::IDLETIME) > 0) {
        save(subscription);
    }
}

void SubscriptionLifecycle::moveTo(Subscription& subscription, const std::string& topic) {
    Definition moved = subscription.definition();
    // A queued subscriber does not see the stream's part of its topics.
    if (moved.state.rare->registration.streamLength > 0) {
        moved.state.rare.edit().registration.streamLength += std::ssize(topic) - std::ssize(moved.state.topic.view());
    }
    checks_.place(moved, topic);
    redefine(subscription, std::move(moved));
}

void SubscriptionLifecycle::rename(Subscription& subscription, const std::string& name) {
    Definition renamed = subscription.definition();
    renamed.name = name;
    noteFormerName(renamed, subscription.definition());
    env_.info("subscription {} is now called '{}'", subscription.label(), name);
    redefine(subscription, std::move(renamed));
}

void SubscriptionLifecycle::redefine(Subscription& subscription, Definition definition) {
    definition = compacted(std::move(definition));
    SubscriptionSettings settings = SubscriptionSettings::of(definition);
    const std::shared_ptr<Subscription> alive = subscription.shared_from_this();
    unlist(subscription);
    subscription.definition_ = std::move(definition);
    subscription.settings_ = std::move(settings);
    subscription.isDirect = false;
    list(subscription);
    save(subscription);
}

void SubscriptionLifecycle::list(Subscription& subscription) {
    // In this order, because a listener may publish what the subscription is about to get as retained.
    subscriptions_.add(subscription);
    topics_.add(subscription);
    subscription.isInTree_ = true;
    allowanceFor(subscription.definition()).add(memoryOf(subscription));
}

void SubscriptionLifecycle::unlist(Subscription& subscription) {
    // The next publication starts it again, if FULLACT and DEST still call for it.
    subscription.trimming_.reset();
    if (subscription.isInTree_) {
        subscription.isInTree_ = false;
        allowanceFor(subscription.definition()).remove(memoryOf(subscription));
        topics_.remove(subscription);
    }
    subscriptions_.remove(subscription);
}

void SubscriptionLifecycle::save(Subscription& subscription) {
    Definition& definition = subscription.definition_;
    if (!subscription.status.users.empty() || definition.number(Attr::IDLETIME) <= 0) {
        definition.state.idleSince = 0;
    } else if (definition.state.idleSince == 0) {
        definition.state.idleSince = env_.now();
    }
    if (subscription.settings().durable) {
        journal_.write(record::subscription, std::string(definition.text(Attr::SUBID)), definition.encode());
    }
    setTimeout(subscription);
}

void SubscriptionLifecycle::cancelTimeout(Subscription& subscription) {
    timeouts_.erase({std::exchange(subscription.endsAt_, 0), &subscription});
}

void SubscriptionLifecycle::setTimeout(Subscription& subscription) {
    constexpr Millis never = std::numeric_limits<Millis>::max();
    cancelTimeout(subscription);
    const Definition& definition = subscription.definition();
    if (const Millis time = std::min(expiryOf(definition).value_or(never), idleLimitOf(definition).value_or(never));
        time != never && !subscription.isRemoved()) {
        timeouts_.emplace(subscription.endsAt_ = time, &subscription);
        timingOut_.setNoLaterThan(time);
    }
}

/// After a start, all that have the same IDLETIME are due at once.
void SubscriptionLifecycle::handleTimeouts() {
    constexpr std::size_t mostInOneTurn = 100;
    // Each slice waits for the one before to be on disk, so that no commit grows long.
    if (journal_.isSynced(lastSlice_)) {
        std::size_t left = mostInOneTurn;
        for (; left > 0 && !timeouts_.empty() && timeouts_.begin()->first <= env_.now(); --left) {
            onTimeout(*timeouts_.begin()->second);
        }
        lastSlice_ = left == 0 ? journal_.latest() : nothingToSync;
    }
    if (!timeouts_.empty()) {
        timingOut_.set(std::max(timeouts_.begin()->first, env_.now() + 1));
    }
}

void SubscriptionLifecycle::onTimeout(Subscription& subscription) {
    const std::optional<Millis> expiry = expiryOf(subscription.definition());
    const bool expired = expiry && *expiry <= env_.now();
    const Queue* queue = subscriptions_.destinationOf(subscription);
    if (!expired && queue != nullptr) {
        // An application can read the queue without opening the subscription, and then it is not idle.
        const QueueStatus& status = queue->status();
        const Millis lastRead = status.inputHandles > 0 ? env_.now() : status.lastGet;
        if (lastRead > subscription.definition().state.idleSince) {
            subscription.definition_.state.idleSince = lastRead;
            setTimeout(subscription);
            return;
        }
    }
    removedAsIdle_ += expired ? 0 : 1;
    const std::shared_ptr<Subscription> alive = subscription.shared_from_this();
    const std::size_t dropped = erase(subscription);
    env_.warn("subscription {} is removed after its {}; messages dropped: {}", subscription.label(),
              expired ? "EXPIRY" : "IDLETIME", dropped);
}

std::size_t SubscriptionLifecycle::erase(Subscription& subscription) {
    const std::shared_ptr<Subscription> alive = subscription.shared_from_this();
    const Definition& definition = subscription.definition();
    subscription.removed_ = true;
    ++lifetimesOf(env_.counters, definition).removed;
    cancelTimeout(subscription);
    subscription.reverting.reset();
    unlist(subscription);
    if (subscription.settings().durable) {
        journal_.erase(record::subscription, std::string(definition.text(Attr::SUBID)));
    }
    std::size_t dropped = 0;
    if (Queue* queue = subscriptions_.managedQueueOf(subscription)) {
        dropped = queue->status().depth;
        queues_.discard(*queue);
    }

    return dropped;
}

} // namespace orchard::core
