#include "core/subscriptions/subscription_checks.hpp"

#include "core/base/limits.hpp"
#include "core/topics/multicast.hpp"

namespace orchard::core {

void SubscriptionChecks::locate(Definition& definition) const {
    if (definition.text(Attr::USERDATA).size() > limits::userDataLength) {
        throw Refusal(Reason::OptionsError, "user data has at most {} bytes", limits::userDataLength);
    }
    place(definition, topicObjects_.wholeTopic(definition.text(Attr::TOPICOBJ), definition.text(Attr::TOPICSTR)));
}

void SubscriptionChecks::place(Definition& definition, const std::string& topic) const {
    definition.state.topic = topic;
    if (definition.state.rare) {
        definition.state.rare.edit().blockedTopics.clear();
    }
    const SubscriptionSettings settings = SubscriptionSettings::of(definition);
    if (!settings.pattern.hasWildcards()) {
        return;
    }
    const std::string stem = settings.stem();
    if (isWithin(stem, adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError, "wildcards are not allowed below {}", adminTopicRoot);
    }

    for (const Definition* object : topicObjects_.inForce()) {
        const std::string_view top = object->text(Attr::TOPICSTR);
        if (object->is(Attr::WILDCARD, "BLOCK") && top != stem && isWithin(top, stem)) {
            definition.state.rare.edit().blockedTopics.emplace_back(top);
        }
    }
}

void SubscriptionChecks::requireBackoutQueue(const Principal& principal, const Definition& definition,
                                             const Definition* before) const {
    const std::string_view queue = definition.text(Attr::BOQNAME);
    const std::string_view owner = definition.text(Attr::DESTQMGR);
    if ((!queue.empty() || !definition.is(Attr::BOTHRESH, "ASQDEF")) && !definition.is(Attr::DESTCLAS, "MANAGED") &&
        (!queues_.find(definition.text(Attr::DEST)) || !(owner.empty() || owner == env_.name))) {
        throw Refusal(Reason::OptionsError, "BOTHRESH and BOQNAME need a DEST that is a local queue; set them on the "
                                            "queue that it leads to");
    }
    // Authority over a subscription must not become authority over a queue.
    if (!queue.empty() && (before == nullptr || !before->is(Attr::BOQNAME, queue))) {
        authorizer_.require(principal, Right::Put, ObjectKind::LocalQueue, queue);
    }
}

void SubscriptionChecks::requireDestination(const Principal& principal, const Definition& definition) const {
    const std::string_view owner = definition.text(Attr::DESTQMGR);
    if (definition.is(Attr::DESTCLAS, "MANAGED")) {
        if (!owner.empty() && owner != env_.name) {
            throw Refusal(Reason::UnknownRemoteQMgr, "a managed queue cannot be on DESTQMGR({})", owner);
        }
        return;
    }
    if (definition.text(Attr::DEST).empty()) {
        throw Refusal(Reason::InvalidDestination, "a subscription needs DEST or DESTCLAS(MANAGED)");
    }
    const Resolution resolution = resolver_.resolve(definition.text(Attr::DEST), owner);
    if (resolution.remote && definition.is(Attr::FULLACT, "DROPOLD")) {
        throw Refusal(Reason::OptionsError, "FULLACT(DROPOLD) needs a local DEST: a transmission queue is shared");
    }
    if (resolution.remote) {
        authorizer_.require(principal, Right::Put, resolution.definition->kind, resolution.definition->name);
        return;
    }
    const std::string& name = resolution.queue;
    const Definition* queue = objects_.find(ObjectKind::LocalQueue, name);
    if (queue == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + name);
    }
    if (queue->kind == ObjectKind::AliasQueue && queue->is(Attr::TARGTYPE, "TOPIC")) {
        throw Refusal(Reason::AliasTargtypeChanged, name + " is an alias of a topic, and cannot be a destination");
    }
    if (queue->kind == ObjectKind::ModelQueue ||
        (queue->is(Attr::DEFTYPE, "TEMPDYN") && definition.is(Attr::DURABLE, "YES"))) {
        throw Refusal(Reason::InvalidDestination,
                      name + " is a model or temporary queue, which this subscription would outlive");
    }
    authorizer_.require(principal, Right::Put, queue->kind, name);
}

/// Refuses the queue manager's own topics on which a subscriber would wait in vain.
void SubscriptionChecks::requireServed(const SubscriptionSettings& settings) const {
    const std::string own = fmt::format("{}/INFO/QMGR/{}", adminTopicRoot, env_.name);
    const auto traces = [&](const char* subject) {
        return settings.topic.view().starts_with(fmt::format("{}/ActivityTrace/{}/", own, subject));
    };
    if (isWithin(settings.topic, own + "/ActivityTrace") &&
        (settings.pattern.hasWildcards() || !(traces("ApplName") || traces("ChannelName") || traces("ConnectionId")))) {
        throw Refusal(Reason::AdminTopicStringError,
                      "an activity trace is of one ApplName, ChannelName or ConnectionId, without wildcards");
    }
    // A durable one may outlast its queue, or come before it.
    const std::string ofQueues = own + "/Monitor/STATQ/";
    const std::string_view topic = settings.topic;
    if (const std::size_t end = topic.rfind('/');
        !settings.durable && topic.starts_with(ofQueues) && end > ofQueues.size()) {
        std::string queue(topic.substr(ofQueues.size(), end - ofQueues.size()));
        std::ranges::replace(queue, '&', '/');
        if (!queues_.find(queue)) {
            throw Refusal(Reason::UnknownObjectName, "there is no local queue {} to monitor", queue);
        }
    }
}

void SubscriptionChecks::prepare(const Principal& principal, Definition& definition) const {
    if (!objects_.settings().publishSubscribe) {
        throw Refusal(Reason::PubsubInhibited, "the queue manager has PSMODE(DISABLED)");
    }
    const bool durable = definition.is(Attr::DURABLE, "YES");
    if (definition.name.size() > limits::subscriptionNameLength || (durable && definition.name.empty())) {
        throw Refusal(Reason::SubNameError, "a durable subscription needs a name, of at most {} bytes",
                      limits::subscriptionNameLength);
    }
    locate(definition);
    const SubscriptionSettings settings = SubscriptionSettings::of(definition);
    if (definition.is(Attr::SUBTYPE, "ADMIN")) {
        authorizer_.requireSubscription(principal, Right::Control, settings);
    }
    authorizer_.requireSubscription(principal, Right::Subscribe, settings);
    const TopicNode& node = topics_.nearest(settings.stem());
    if (const auto setting = TopicTree::resolve(node, Attr::SUB); setting.value != "ENABLED") {
        throw Refusal(Reason::SubInhibited, "topic object {} has SUB(DISABLED)", setting.source);
    }
    if (TopicTree::resolve(node, Attr::MCAST).value == "ONLY" && definition.state.rare->multicastListener == 0) {
        refuseAsMulticastOnly(node, "plain subscriptions that are neither durable nor shared,");
    }
    if (const auto setting = TopicTree::resolve(node, Attr::DURSUB); durable && setting.value != "YES") {
        throw Refusal(Reason::DurabilityNotAllowed, "topic object {} has DURSUB(NO)", setting.source);
    }
    if (isWithin(settings.topic, adminTopicRoot)) {
        requireServed(settings);
    }
    requireDestination(principal, definition);
    if (definition.text(Attr::SUBUSER).empty()) {
        definition.set(Attr::SUBUSER, principal.user);
    }
}

void requireNoProxy(std::string_view name) {
    if (name.starts_with(proxyPrefix)) {
        throw Refusal(Reason::SubNameError,
                      "subscriptions whose names start with {} are made and removed by the network alone", proxyPrefix);
    }
}

} // namespace orchard::core
