#include "core/sessions/opener.hpp"

#include "core/objects/attributes.hpp"

namespace orchard::core {
namespace {

using wire::has;
namespace openOption = wire::openOption;

constexpr std::array<std::pair<std::int32_t, Right>, 5> rightsOfOptions{{{openOption::output, Right::Put},
                                                                         {openOption::input, Right::Get},
                                                                         {openOption::browse, Right::Browse},
                                                                         {openOption::inquire, Right::Inquire},
                                                                         {openOption::set, Right::Set}}};

/// `value` gives an attribute of the object that is being opened.
void setDefaults(Handle& handle, const std::function<std::string_view(Attr)>& value) {
    handle.defaults = {.persistence = value(Attr::DEFPSIST) == "YES" ? wire::persistence::yes : wire::persistence::no,
                       .putResponse =
                           value(Attr::DEFPRESP) == "ASYNC" ? wire::putResponse::async : wire::putResponse::sync,
                       .readAhead = value(Attr::DEFREADA) == "YES"        ? wire::readAhead::yes
                                    : value(Attr::DEFREADA) == "DISABLED" ? wire::readAhead::disabled
                                                                          : wire::readAhead::no,
                       .propertyControl = 0};
    handle.defaultPriority = value(Attr::DEFPRTY).front() - '0';
}

void setDefaults(Handle& handle, const Definition& queue) {
    setDefaults(handle, [&queue](Attr attribute) { return queue.text(attribute); });
    handle.defaults.propertyControl =
        findAttribute(ObjectKind::LocalQueue, Attr::PROPCTL)->mq.numberOf(queue.text(Attr::PROPCTL)).value_or(0);
}

/// Opens the queue as the handle's options say.
void attachQueue(Handle& handle, std::shared_ptr<Queue> queue) {
    const Definition& definition = queue->definition();
    // JMS opens a temporary queue "as defined" from several sessions, and the usual model says EXCL.
    const bool exclusiveByDefault = definition.is(Attr::DEFSOPT, "EXCL") && !queue->settings().temporary;
    const bool exclusive = has(handle.options, openOption::inputExclusive) || definition.is(Attr::SHARE, "NO") ||
                           (has(handle.options, openOption::inputAsDefined) && exclusiveByDefault);
    const bool input = has(handle.options, openOption::input);
    handle.queue = OpenQueue(std::move(queue), {input, input && exclusive, has(handle.options, openOption::output)});
    ++handle.queue->status().opens;
}

void addConsumer(Handle& handle, UnitOfWork& work, const match::Selector& selector) {
    handle.consumer = std::make_unique<Consumer>(*handle.queue, work);
    handle.consumer->seeker().setFilter({selector});
    handle.consumer->setBackOff({});
    if (has(handle.options, openOption::cooperate)) {
        handle.consumer->seeker().cooperate();
    }
}

} // namespace

Handle Opener::open(const Peer& peer, UnitOfWork& work, wire::ObjectName& object, std::int32_t options) {
    wire::ObjectDescriptor& descriptor = object.descriptor;
    if (has(options, openOption::alternateUser)) {
        throw Refusal(Reason::NotAuthorized, "alternate user authority is not supported");
    }
    if (const std::string_view owner = descriptor.queueManager.view();
        descriptor.type != wire::object::queue && !owner.empty() && owner != env_.name) {
        throw Refusal(Reason::UnknownRemoteQMgr, "only a queue can be opened on queue manager {}", owner);
    }
    descriptor.resolvedQueueManager = env_.name;
    descriptor.resolvedType = descriptor.type;
    switch (descriptor.type) {
    case wire::object::queueManager:
        authorizer_.require(peer.principal, Right::Inquire, ObjectKind::QueueManager, env_.name);
        return {.name = env_.name, .options = options & openOption::inquire};
    case wire::object::queue:
        return openQueue(peer.principal, work, object, options);
    case wire::object::namelist:
    case wire::object::process: {
        const ObjectKind kind = descriptor.type == wire::object::namelist ? ObjectKind::Namelist : ObjectKind::Process;
        if (objects_.find(kind, descriptor.name.view()) == nullptr) {
            throw Refusal(Reason::UnknownObjectName, "there is no object {} of that type", descriptor.name.view());
        }
        if (has(options, openOption::input | openOption::browse | openOption::output | openOption::set)) {
            throw Refusal(Reason::OptionNotValidForType, "{} can be opened for inquiry only", descriptor.name.view());
        }
        authorizer_.require(peer.principal, Right::Inquire, kind, descriptor.name.view());
        return {.kind = kind, .name = descriptor.name.str(), .options = options};
    }
    case wire::object::topic: {
        Handle handle = openTopic(peer.principal, descriptor.name.view(), object.topic, options);
        object.resolvedTopic = handle.topic;
        return handle;
    }
    default:
        throw Refusal(Reason::ObjectTypeError, "objects of type {} cannot be opened", descriptor.type);
    }
}

Handle Opener::openTopic(const Principal& principal, std::string_view object, std::string_view given,
                         std::int32_t options) {
    if (has(options, openOption::input | openOption::browse | openOption::set)) {
        throw Refusal(Reason::OptionNotValidForType, "a topic can be opened for output only; subscribe to read it");
    }
    Handle handle{.kind = ObjectKind::Topic, .name = std::string(object), .options = options};
    handle.topic = topicObjects_.wholeTopic(object, given);
    handle.anchor = object;
    handle.given = object.empty() ? "" : given;
    handle.node = topics_.openIfRoom(authorizer_.reachForPublishing(principal, handle.topic));
    setDefaults(handle, [&handle](Attr attribute) { return TopicTree::resolve(*handle.node, attribute).value; });
    return handle;
}

Handle Opener::openRemote(const Principal& principal, Resolution resolution, wire::ObjectDescriptor& descriptor,
                          std::int32_t options) {
    const Definition& named = *resolution.definition;
    if (has(options, openOption::input | openOption::browse) ||
        (has(options, openOption::set) && named.kind != ObjectKind::RemoteQueue)) {
        throw Refusal(Reason::OptionNotValidForType,
                      "queue {} is on queue manager {}, so it can be opened for output only", resolution.queue,
                      resolution.remote->manager);
    }
    authorize(principal, named, options);
    descriptor.resolvedQueue = resolution.remote->queue;
    descriptor.resolvedQueueManager = resolution.remote->manager;
    Handle handle{.kind = named.kind, .name = named.name, .options = options, .remote = std::move(resolution.remote)};
    setDefaults(handle, named);
    attachQueue(handle, std::move(resolution.transmission));
    return handle;
}

Handle Opener::openQueue(const Principal& principal, UnitOfWork& work, wire::ObjectName& object, std::int32_t options) {
    wire::ObjectDescriptor& descriptor = object.descriptor;
    if (descriptor.name.view() == policyQueueName) { // A dump of IBM's defines it.
        throw Refusal(Reason::UnknownObjectName, "{} cannot be opened, as Orchard has no policies", policyQueueName);
    }
    const Resolution resolution = resolver_.resolve(descriptor.name.view(), descriptor.queueManager.view());
    if (resolution.remote) {
        return openRemote(principal, resolution, descriptor, options);
    }
    const Definition* named = objects_.find(ObjectKind::LocalQueue, resolution.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue {} on {}; create it with DEFINE QLOCAL",
                      resolution.queue, env_.name);
    }
    // A queue made from a model belongs to its creator, so GET on the model is enough whatever the options are.
    std::int32_t checked = named->kind == ObjectKind::ModelQueue ? openOption::input : options;
    if (has(checked, openOption::input)) {
        // One who may take messages may see them, and IBM's JMS consumers open for browsing too.
        checked &= ~openOption::browse;
    }
    authorize(principal, *named, checked);
    const match::Selector selector = compileSelector(object.selector);
    Handle handle{.kind = named->kind, .name = named->name, .options = options};
    std::shared_ptr<Queue> queue;
    if (named->kind == ObjectKind::ModelQueue) {
        Definition model = *named;
        model.state.rare.edit().creator = principal.user;
        queue = queues_.createDynamic(model, descriptor.dynamicName.view(), named->is(Attr::DEFTYPE, "TEMPDYN"));
        handle.createdQueue = true;
        handle.kind = ObjectKind::LocalQueue;
        descriptor.name = handle.name = queue->name();
    } else if (named->kind == ObjectKind::AliasQueue && named->is(Attr::TARGTYPE, "TOPIC")) {
        handle = openTopic(principal, named->text(Attr::TARGET), "", options);
        handle.kind = named->kind;
        handle.name = named->name;
        descriptor.resolvedType = wire::object::topic;
        object.resolvedTopic = handle.topic;
    } else {
        const std::string target(named->kind == ObjectKind::AliasQueue ? named->text(Attr::TARGET) : named->name);
        queue = queues_.find(target);
        if (!queue) {
            throw Refusal(objects_.find(ObjectKind::LocalQueue, target) != nullptr ? Reason::AliasBaseQTypeError
                                                                                   : Reason::UnknownAliasBaseQ,
                          fmt::format("{} leads to '{}', which is not a local queue", named->name, target));
        }
    }
    setDefaults(handle, *named);
    if (queue) {
        descriptor.resolvedQueue = queue->name();
        attachQueue(handle, std::move(queue));
        if (has(options, openOption::input | openOption::browse)) {
            addConsumer(handle, work, selector);
        }
    }
    return handle;
}

void Opener::authorize(const Principal& principal, const Definition& named, std::int32_t options) const {
    for (const auto& [bits, right] : rightsOfOptions) {
        if (has(options, bits)) {
            authorizer_.require(principal, right, named.kind, named.name);
        }
    }
}

Handle Opener::subscribe(const Peer& peer, SubscribeRequest request) {
    const std::shared_ptr<Subscription> subscription = attachments_.attach(peer, std::move(request));
    return {.kind = ObjectKind::Subscription,
            .name = subscription->definition().name,
            .topic = subscription->settings().topic,
            .subscription = subscription};
}

Handle Opener::openManagedQueue(UnitOfWork& work, Subscription& subscription) {
    if (subscriptions_.destinationOf(subscription) == nullptr) {
        throw Refusal(Reason::InvalidDestination, "there is no queue {}", subscription.settings().queue);
    }
    Handle handle{.kind = ObjectKind::LocalQueue,
                  .name = std::string(subscription.settings().queue),
                  .options = openOption::inputShared | openOption::browse | openOption::inquire};
    setDefaults(handle, subscription.destination->definition());
    attachQueue(handle, subscription.destination);
    addConsumer(handle, work, {});
    return handle;
}

bool Opener::close(const Peer& peer, Handle& handle, std::int32_t options) {
    const std::shared_ptr<Queue> queue = handle.queue ? handle.queue->shared_from_this() : nullptr;
    const bool isTemporary = queue && queue->settings().temporary;
    const bool deletes = queue && has(options, wire::closeOption::remove | wire::closeOption::purge) && !isTemporary;
    if (deletes) {
        requireDeletable(peer.principal, handle, has(options, wire::closeOption::purge));
    }
    const bool unsubscribes = handle.subscription && has(options, wire::closeOption::removeSubscription);
    if (unsubscribes && handle.subscription->status.users.size() > 1) {
        throw Refusal(Reason::SubscriptionInUse, "subscription {} has other consumers", handle.subscription->label());
    }

    handle.consumer.reset();
    handle.queue = {};
    if (deletes || (isTemporary && handle.createdQueue)) {
        queues_.discard(*queue);
    }
    if (handle.subscription) {
        attachments_.detach(peer, *handle.subscription, unsubscribes);
    }
    return deletes || (unsubscribes && handle.subscription->settings().durable);
}

void Opener::requireDeletable(const Principal& principal, const Handle& handle, bool purge) const {
    const Queue& queue = *handle.queue;
    if (!queue.definition().is(Attr::DEFTYPE, "PERMDYN") || queue.definition().state.isManaged) {
        throw Refusal(Reason::OptionNotValidForType, "queue {} cannot be deleted by closing it", queue.name());
    }
    if (!handle.createdQueue) {
        authorizer_.require(principal, Right::Delete, ObjectKind::LocalQueue, queue.name());
    }
    if (!purge && queue.status().depth > 0) {
        throw Refusal(Reason::QNotEmpty, "queue {} is not empty", queue.name());
    }
}

} // namespace orchard::core
