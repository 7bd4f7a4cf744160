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

/// An estimate, with its managed queue and its places in the indexes.
std::size_t memoryOf(const Subscription& subscription) {
    constexpr std::size_t indexes = 480, managedQueueTexts = 640;
    // A compiled selector or pattern has a node or step for every few characters.
    constexpr std::size_t forEachCharacter = 40, forEachLevel = 112;
    const Definition& definition = subscription.definition();
    const SubscriptionSettings& settings = subscription.settings();
    const bool hasCharacterSteps = settings.pattern.hasWildcards() && definition.is(Attr::WSCHEMA, "CHAR");
    return heapCost(sizeof(Subscription)) + indexes + definition.heapBytes() +
           (settings.envelope ? heapCost(sizeof(Envelope)) : 0) +
           definition.text(Attr::SELECTOR).size() * forEachCharacter +
           settings.topic.size() * (hasCharacterSteps ? 2 * forEachCharacter : 2) +
           static_cast<std::size_t>(std::ranges::count(settings.topic, '/')) * forEachLevel +
           (settings.managed ? heapCost(sizeof(Queue)) + treeNodeCost<Definition> + managedQueueTexts : 0);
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
    auto subscription =
        std::make_shared<Subscription>(env_, std::move(definition), [this](Subscription& due) { onTimeout(due); });
    list(*subscription);
    return subscription;
}

void SubscriptionLifecycle::restore() {
    for (const Record& stored : journal_.takeRecovered(record::subscription)) {
        Subscription& subscription = *install(Definition::decode(stored.value));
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
    if (std::int64_t& hidden = moved.state.registration.streamLength; hidden > 0) {
        hidden += std::ssize(topic) - std::ssize(subscription.settings().topic);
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
    AttributeValues& values = subscription.definition_.attributes;
    std::erase_if(values,
                  [](const auto& item) { return item.second == builtInDefault(ObjectKind::Subscription, item.first); });
    values.shareWith(latestValues_);
    latestValues_ = values;
    // In this order, because a listener may publish what the subscription is about to get as retained.
    subscriptions_.add(subscription);
    topics_.add(subscription);
    subscription.cost_ = static_cast<std::uint32_t>(memoryOf(subscription));
    allowanceFor(subscription.definition()).add(subscription.cost_);
}

void SubscriptionLifecycle::unlist(Subscription& subscription) {
    if (subscription.cost_ > 0) {
        allowanceFor(subscription.definition()).remove(std::exchange(subscription.cost_, 0));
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

void SubscriptionLifecycle::setTimeout(Subscription& subscription) {
    subscription.timeout_.cancel();
    for (const std::optional<Millis> time :
         {expiryOf(subscription.definition()), idleLimitOf(subscription.definition())}) {
        if (time) {
            subscription.timeout_.setNoLaterThan(*time);
        }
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
    subscription.timeout_.cancel();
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
