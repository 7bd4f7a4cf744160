// The half of Subscriptions that checks, creates, stores and ends one subscription.

#include "core/limits.hpp"
#include "core/multicast.hpp"
#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "statements.hpp"

namespace orchard::core {
namespace {

/// The wall-clock times at which a subscription expires and at which it has been idle too long, where it has them.
std::optional<Millis> expiryOf(const Definition& definition) {
    const std::int64_t tenths = definition.number("EXPIRY", wire::unlimited);
    return tenths >= 0 ? std::optional(definition.number("_CREATED") + tenths * 100) : std::nullopt;
}

std::optional<Millis> idleLimitOf(const Definition& definition) {
    const std::int64_t seconds = definition.number("IDLETIME");
    const Millis since = definition.number("_IDLESINCE");
    return seconds > 0 && since > 0 ? std::optional(since + seconds * 1000) : std::nullopt;
}

/// Refuses the queue manager's own topics on which a subscriber would wait in vain.
void requireServed(QueueManager& manager, const SubscriptionSettings& settings) {
    const std::string own = std::string(adminTopicRoot) + "/INFO/QMGR/" + manager.name();
    if (isWithin(settings.topic, own + "/ActivityTrace")) {
        throw Refusal(Reason::FunctionNotSupported, "application activity trace is not supported");
    }
    // A durable one may outlast its queue, or come before it.
    const std::string ofQueues = own + "/Monitor/STATQ/";
    if (const std::size_t end = settings.topic.rfind('/');
        !settings.durable && settings.topic.starts_with(ofQueues) && end > ofQueues.size()) {
        std::string queue = settings.topic.substr(ofQueues.size(), end - ofQueues.size());
        std::ranges::replace(queue, '&', '/');
        if (!manager.objects().localQueue(queue)) {
            throw Refusal(Reason::UnknownObjectName, "there is no local queue " + queue + " to monitor");
        }
    }
}

Counters::Lifetimes& lifetimesOf(Counters& counters, const Definition& subscription) {
    return subscription.is("DURABLE", "YES") ? counters.durableSubscriptions : counters.nonDurableSubscriptions;
}

} // namespace

void Subscriptions::locate(Definition& definition) {
    if (definition.text("USERDATA").size() > limits::userDataLength) {
        throw Refusal(Reason::OptionsError,
                      "user data has at most " + std::to_string(limits::userDataLength) + " bytes");
    }
    place(definition, manager_.objects().wholeTopic(definition.text("TOPICOBJ"), definition.text("TOPICSTR")));
}

void Subscriptions::place(Definition& definition, const std::string& topic) {
    definition.set("_TOPIC", topic);
    const SubscriptionSettings settings = SubscriptionSettings::of(definition);
    if (!settings.pattern.hasWildcards()) {
        return;
    }
    const std::string stem = settings.stem();
    if (isWithin(stem, adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError, "wildcards are not allowed below " + std::string(adminTopicRoot));
    }
    std::string blocked;
    wire::Writer writer(blocked, wire::ByteOrder::Little);
    for (const Definition* object : manager_.objects().topicsInForce()) {
        const std::string_view top = object->text("TOPICSTR");
        if (object->is("WILDCARD", "BLOCK") && top != stem && isWithin(top, stem)) {
            writer.counted(top);
        }
    }
    definition.set("_BLOCKED", blocked);
}

void Subscriptions::moveTo(Subscription& subscription, const std::string& topic) {
    Definition moved = subscription.definition();
    // A queued subscriber does not see the stream's part of its topics.
    if (const std::int64_t hidden = moved.number("_STREAM"); hidden > 0) {
        moved.set("_STREAM", hidden + std::ssize(topic) - std::ssize(subscription.settings().topic));
    }
    moved.attributes.erase("_BLOCKED");
    place(moved, topic);
    redefine(subscription, std::move(moved));
}

void Subscriptions::rename(Subscription& subscription, const std::string& name) {
    Definition renamed = subscription.definition();
    renamed.name = name;
    noteFormerName(renamed, subscription.definition());
    manager_.context().log(Severity::Info, "subscription " + subscription.label() + " is now called '" + name + "'");
    byName_.erase(subscription.definition().name);
    byName_.emplace(name, &subscription);
    redefine(subscription, std::move(renamed));
}

void Subscriptions::requireBackoutQueue(const Principal& principal, const Definition& definition,
                                        const Definition* before) {
    const std::string_view queue = definition.text("BOQNAME");
    const std::string_view owner = definition.text("DESTQMGR");
    if ((!queue.empty() || !definition.is("BOTHRESH", "ASQDEF")) && !definition.is("DESTCLAS", "MANAGED") &&
        (!manager_.objects().localQueue(definition.text("DEST")) || !(owner.empty() || owner == manager_.name()))) {
        throw Refusal(Reason::OptionsError, "BOTHRESH and BOQNAME need a DEST that is a local queue; set them on the "
                                            "queue that it leads to");
    }
    // Authority over a subscription must not become authority over a queue.
    if (!queue.empty() && (before == nullptr || !before->is("BOQNAME", queue))) {
        manager_.authorize(principal, Right::Put, ObjectKind::LocalQueue, queue);
    }
}

void Subscriptions::requireDestination(const Principal& principal, const Definition& definition) {
    const std::string_view owner = definition.text("DESTQMGR");
    if (definition.is("DESTCLAS", "MANAGED")) {
        if (!owner.empty() && owner != manager_.name()) {
            throw Refusal(Reason::UnknownRemoteQMgr,
                          "a managed queue cannot be on DESTQMGR(" + std::string(owner) + ")");
        }
        return;
    }
    if (definition.text("DEST").empty()) {
        throw Refusal(Reason::InvalidDestination, "a subscription needs DEST or DESTCLAS(MANAGED)");
    }
    const Way way = findWay(manager_, definition.text("DEST"), owner);
    if (way.remote && definition.is("FULLACT", "DROPOLD")) {
        throw Refusal(Reason::OptionsError, "FULLACT(DROPOLD) needs a local DEST: a transmission queue is shared");
    }
    if (way.remote) {
        manager_.authorize(principal, Right::Put, way.definition->kind, way.definition->name);
        return;
    }
    const std::string& name = way.queue;
    const Definition* queue = manager_.objects().find(ObjectKind::LocalQueue, name);
    if (queue == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + name);
    }
    if (queue->kind == ObjectKind::AliasQueue && queue->is("TARGTYPE", "TOPIC")) {
        throw Refusal(Reason::AliasTargtypeChanged, name + " is an alias of a topic, and cannot be a destination");
    }
    if (queue->kind == ObjectKind::ModelQueue || (queue->is("DEFTYPE", "TEMPDYN") && definition.is("DURABLE", "YES"))) {
        throw Refusal(Reason::InvalidDestination,
                      name + " is a model or temporary queue, which this subscription would outlive");
    }
    manager_.authorize(principal, Right::Put, queue->kind, name);
}

void Subscriptions::prepare(const Principal& principal, Definition& definition) {
    if (!manager_.settings().publishSubscribe) {
        throw Refusal(Reason::PubsubInhibited, "the queue manager has PSMODE(DISABLED)");
    }
    const bool durable = definition.is("DURABLE", "YES");
    if (definition.name.size() > limits::subscriptionNameLength || (durable && definition.name.empty())) {
        throw Refusal(Reason::SubNameError, "a durable subscription needs a name, of at most " +
                                                std::to_string(limits::subscriptionNameLength) + " bytes");
    }
    locate(definition);
    const SubscriptionSettings settings = SubscriptionSettings::of(definition);
    if (definition.is("SUBTYPE", "ADMIN")) {
        manager_.authorizeSubscription(principal, Right::Control, settings);
    }
    manager_.authorizeSubscription(principal, Right::Subscribe, settings);
    const TopicNode& node = manager_.topics().nearest(settings.stem());
    if (const auto setting = TopicTree::resolve(node, "SUB"); setting.value != "ENABLED") {
        throw Refusal(Reason::SubInhibited, "topic object " + std::string(setting.source) + " has SUB(DISABLED)");
    }
    if (TopicTree::resolve(node, "MCAST").value == "ONLY" && definition.text("_LISTENER").empty()) {
        refuseAsMulticastOnly(node, "plain subscriptions that are neither durable nor shared,");
    }
    if (const auto setting = TopicTree::resolve(node, "DURSUB"); durable && setting.value != "YES") {
        throw Refusal(Reason::DurabilityNotAllowed, "topic object " + std::string(setting.source) + " has DURSUB(NO)");
    }
    if (isWithin(settings.topic, adminTopicRoot)) {
        requireServed(manager_, settings);
    }
    requireDestination(principal, definition);
    if (definition.text("SUBUSER").empty()) {
        definition.set("SUBUSER", principal.user);
    }
}

std::shared_ptr<Queue> Subscriptions::createManagedQueue(const SubscriptionSettings& settings) {
    const std::string attribute = settings.durable ? "MDURMDL" : "MNDURMDL";
    const std::string name(TopicTree::resolve(manager_.topics().nearest(settings.stem()), attribute).value);
    const Definition* model = manager_.objects().find(ObjectKind::ModelQueue, name);
    if (model == nullptr || model->kind != ObjectKind::ModelQueue) {
        throw Refusal(Reason::InvalidDestination, attribute + "(" + name + ") is not a model queue");
    }
    if (settings.durable && model->is("DEFTYPE", "TEMPDYN")) {
        throw Refusal(Reason::InvalidDestination, attribute + "(" + name + ") needs DEFTYPE(PERMDYN)");
    }
    Definition marked = *model;
    marked.set("_MANAGED", "YES");
    return manager_.objects().createDynamic(
        marked, settings.durable ? "SYSTEM.MANAGED.DURABLE.*" : "SYSTEM.MANAGED.NDURABLE.*", !settings.durable);
}

std::shared_ptr<Subscription> Subscriptions::create(Definition definition, bool sendRetained) {
    Context& context = manager_.context();
    const std::string id = wire::toHex(context.newId().view());
    definition.set("SUBID", id);
    definition.set("_CREATED", context.now);
    const bool marksCopies = definition.attributes.erase("_MARKS") > 0 || definition.is("SUBTYPE", "ADMIN");
    if (marksCopies && definition.text("DESTCORL").empty()) {
        definition.set("DESTCORL", id);
    }
    stampChange(definition, nullptr, context.wallNow());
    if (definition.is("DESTCLAS", "MANAGED")) {
        definition.set("DEST", createManagedQueue(SubscriptionSettings::of(definition))->name());
    }
    ++lifetimesOf(context.counters, definition).created;
    Subscription* namesake = find(definition.name);
    std::shared_ptr<Subscription> subscription = install(std::move(definition));
    save(*subscription);
    if (sendRetained && !subscription->settings().onRequestOnly) {
        try {
            manager_.router().sendRetained(*subscription);
        } catch (const Refusal&) {
            erase(*subscription);
            if (namesake != nullptr) {
                byName_.emplace(namesake->definition().name, namesake);
            }
            throw;
        }
    }
    return subscription;
}

std::shared_ptr<Subscription> Subscriptions::install(Definition definition) {
    auto subscription = std::make_shared<Subscription>(manager_.context(), std::move(definition),
                                                       [this](Subscription& due) { onTimeout(due); });
    byId_.emplace(subscription->definition().text("SUBID"), subscription);
    if (!subscription->definition().name.empty()) {
        byName_.insert_or_assign(subscription->definition().name, subscription.get());
    }
    setListed(*subscription, true);
    return subscription;
}

void Subscriptions::restore(Definition definition) {
    Subscription& subscription = *install(std::move(definition));
    if (subscription.definition().number("IDLETIME") > 0) {
        // While the queue manager was down no consumer could come, so the idle time starts again.
        subscription.definition_.attributes.erase("_IDLESINCE");
        save(subscription);
    }
    setTimeout(subscription);
}

void Subscriptions::redefine(Subscription& subscription, Definition definition) {
    SubscriptionSettings settings = SubscriptionSettings::of(definition);
    setListed(subscription, false);
    subscription.definition_ = std::move(definition);
    subscription.settings_ = std::move(settings);
    subscription.isDirect = false;
    setListed(subscription, true);
    save(subscription);
}

void Subscriptions::setListed(Subscription& subscription, bool listed) {
    if (listed) {
        manager_.noteInterest(subscription.settings().topic);
    }
    for (const auto& [index, attribute] : {std::pair(&byAnchor_, "TOPICOBJ"), std::pair(&byQueue_, "DEST")}) {
        if (const std::string_view key = subscription.definition().text(attribute); !key.empty()) {
            listed ? void(index->emplace(key, &subscription)) : void(index->erase({key, &subscription}));
        }
    }
    listed ? manager_.topics().add(subscription) : manager_.topics().remove(subscription);
    if (Outside* outside = manager_.outside()) {
        outside->noteSubscription(subscription, listed);
    }
}

void Subscriptions::save(Subscription& subscription) {
    Definition& definition = subscription.definition_;
    if (!subscription.status.users.empty() || definition.number("IDLETIME") <= 0) {
        definition.attributes.erase("_IDLESINCE");
    } else if (!definition.attributes.contains("_IDLESINCE")) {
        definition.set("_IDLESINCE", manager_.context().now);
    }
    if (subscription.settings().durable) {
        manager_.context().journal.add(Record{recordKind, std::string(definition.text("SUBID")), definition.encode()});
    }
    setTimeout(subscription);
}

void Subscriptions::setTimeout(Subscription& subscription) {
    subscription.timeout_.cancel();
    for (const std::optional<Millis> time :
         {expiryOf(subscription.definition()), idleLimitOf(subscription.definition())}) {
        if (time) {
            subscription.timeout_.setNoLaterThan(*time);
        }
    }
}

void Subscriptions::onTimeout(Subscription& subscription) {
    const std::optional<Millis> expiry = expiryOf(subscription.definition());
    const bool expired = expiry && *expiry <= manager_.context().now;
    const Queue* queue = destinationOf(subscription);
    if (!expired && queue != nullptr) {
        // An application can read the queue without opening the subscription, and then it is not idle.
        const QueueStatus& status = queue->status();
        const Millis lastRead = status.inputHandles > 0 ? manager_.context().now : status.lastGet;
        if (lastRead > subscription.definition().number("_IDLESINCE")) {
            subscription.definition_.set("_IDLESINCE", lastRead);
            setTimeout(subscription);
            return;
        }
    }
    removedAsIdle_ += expired ? 0 : 1;
    const std::shared_ptr<Subscription> alive = subscription.shared_from_this();
    const std::size_t dropped = erase(subscription);
    manager_.context().log(Severity::Warning, "subscription " + subscription.label() + " is removed after its " +
                                                  (expired ? "EXPIRY" : "IDLETIME") +
                                                  "; messages dropped: " + std::to_string(dropped));
}

std::size_t Subscriptions::erase(Subscription& subscription) {
    const std::shared_ptr<Subscription> alive = subscription.shared_from_this();
    const Definition& definition = subscription.definition();
    const std::string id(definition.text("SUBID"));
    subscription.removed_ = true;
    ++lifetimesOf(manager_.context().counters, definition).removed;
    subscription.timeout_.cancel();
    subscription.reverting_.reset();
    setListed(subscription, false);
    if (subscription.settings().durable) {
        manager_.context().journal.add(change::EraseRecord{recordKind, id});
    }
    std::size_t dropped = 0;
    if (Queue* queue = managedQueueOf(subscription)) {
        dropped = queue->status().depth;
        manager_.objects().discard(*queue);
    }
    if (find(definition.name) == &subscription) {
        byName_.erase(definition.name);
    }
    byId_.erase(id);
    return dropped;
}

} // namespace orchard::core
