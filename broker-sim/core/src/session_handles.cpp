// The half of Session that opens and closes handles.

#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "core/session.hpp"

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
void setDefaults(Handle& handle, const std::function<std::string_view(std::string_view)>& value) {
    handle.defaults = {.persistence = value("DEFPSIST") == "YES" ? wire::persistence::yes : wire::persistence::no,
                       .putResponse = value("DEFPRESP") == "ASYNC" ? wire::putResponse::async : wire::putResponse::sync,
                       .readAhead = value("DEFREADA") == "YES"        ? wire::readAhead::yes
                                    : value("DEFREADA") == "DISABLED" ? wire::readAhead::disabled
                                                                      : wire::readAhead::no,
                       .propertyControl = 0};
    handle.defaultPriority = value("DEFPRTY").front() - '0';
}

void setDefaults(Handle& handle, const Definition& queue) {
    setDefaults(handle, [&queue](std::string_view attribute) { return queue.text(attribute); });
    // Its place here is its number in the MQ interface.
    constexpr std::array<std::string_view, 5> controls{"COMPAT", "NONE", "ALL", "FORCE", "V6COMPAT"};
    if (const auto* found = std::ranges::find(controls, queue.text("PROPCTL")); found != controls.end()) {
        handle.defaults.propertyControl = static_cast<std::int32_t>(found - controls.begin());
    }
}

} // namespace

void Session::requireRoomForHandles(std::size_t count) const {
    if (handles_.size() + count > manager_.settings().maxHandles) {
        throw Refusal(Reason::HandleNotAvailable,
                      "the session has reached MAXHANDS(" + std::to_string(manager_.settings().maxHandles) + ")");
    }
}

Handle& Session::add(Handle handle) {
    do {
        lastHandle_ = lastHandle_ < (1 << 30) ? lastHandle_ + 2 : 2;
    } while (handles_.contains(lastHandle_));
    const std::int32_t number = handle.number = lastHandle_;
    ++manager_.context().counters.opens;
    return handles_.emplace(number, std::move(handle)).first->second;
}

Handle& Session::open(wire::ObjectName& object, std::int32_t options) try {
    requireRoomForHandles(1);
    wire::ObjectDescriptor& descriptor = object.descriptor;
    if (has(options, openOption::alternateUser)) {
        throw Refusal(Reason::NotAuthorized, "alternate user authority is not supported");
    }
    if (const std::string_view owner = descriptor.queueManager.view();
        descriptor.type != wire::object::queue && !owner.empty() && owner != manager_.name()) {
        throw Refusal(Reason::UnknownRemoteQMgr, "only a queue can be opened on queue manager " + std::string(owner));
    }
    descriptor.resolvedQueueManager = manager_.name();
    descriptor.resolvedType = descriptor.type;
    switch (descriptor.type) {
    case wire::object::queueManager:
        manager_.authorize(peer_.principal, Right::Inquire, ObjectKind::QueueManager, manager_.name());
        return add({.name = manager_.name(), .options = options & openOption::inquire});
    case wire::object::queue:
        return add(openQueue(object, options));
    case wire::object::topic: {
        Handle& handle = add(openTopic(descriptor.name.view(), object.topic, options));
        object.resolvedTopic = handle.topic;
        return handle;
    }
    default:
        throw Refusal(Reason::ObjectTypeError,
                      "objects of type " + std::to_string(descriptor.type) + " cannot be opened");
    }
} catch (const Refusal& refusal) {
    const wire::ObjectDescriptor& named = object.descriptor;
    const ObjectKind kind = named.type == wire::object::queue   ? ObjectKind::LocalQueue
                            : named.type == wire::object::topic ? ObjectKind::Topic
                                                                : ObjectKind::QueueManager;
    noteRefused({Verb::Open, kind, named.name.view(), object.topic, options, named.queueManager.view()}, refusal);
    throw;
}

Handle Session::openTopic(std::string_view object, std::string_view given, std::int32_t options) {
    if (has(options, openOption::input | openOption::browse | openOption::set)) {
        throw Refusal(Reason::OptionNotValidForType, "a topic can be opened for output only; subscribe to read it");
    }
    Handle handle{.kind = ObjectKind::Topic, .name = std::string(object), .options = options};
    handle.topic = manager_.objects().wholeTopic(object, given);
    handle.anchor = object;
    handle.given = object.empty() ? "" : given;
    handle.node = &reachForPublishing(manager_, peer_.principal, handle.topic);
    ++handle.node->publishers;
    setDefaults(handle,
                [&handle](std::string_view attribute) { return TopicTree::resolve(*handle.node, attribute).value; });
    return handle;
}

Handle Session::openRemote(Way way, wire::ObjectDescriptor& descriptor, std::int32_t options) {
    const Definition& named = *way.definition;
    if (has(options, openOption::input | openOption::browse | openOption::set)) {
        throw Refusal(Reason::OptionNotValidForType, "queue " + way.queue + " is on queue manager " +
                                                         way.remote->manager + ", so it can be opened for output only");
    }
    for (const auto& [bits, right] : rightsOfOptions) {
        if (has(options, bits)) {
            manager_.authorize(peer_.principal, right, named.kind, named.name);
        }
    }
    descriptor.resolvedQueue = way.remote->queue;
    descriptor.resolvedQueueManager = way.remote->manager;
    Handle handle{.kind = named.kind,
                  .name = named.name,
                  .options = options,
                  .queue = std::move(way.transmission),
                  .remote = std::move(way.remote)};
    setDefaults(handle, named);
    attachQueue(handle, {});
    return handle;
}

Handle Session::openQueue(wire::ObjectName& object, std::int32_t options) {
    wire::ObjectDescriptor& descriptor = object.descriptor;
    Objects& objects = manager_.objects();
    const Way way = findWay(manager_, descriptor.name.view(), descriptor.queueManager.view());
    if (way.remote) {
        return openRemote(way, descriptor, options);
    }
    const Definition* named = objects.find(ObjectKind::LocalQueue, way.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName,
                      "there is no queue " + way.queue + " on " + manager_.name() + "; create it with DEFINE QLOCAL");
    }
    // A queue made from a model is all its maker's, so that takes one authority whatever the options are.
    std::int32_t checked = named->kind == ObjectKind::ModelQueue ? openOption::input : options;
    if (has(checked, openOption::input)) {
        // One who may take messages may see them, and IBM's JMS consumers open for browsing too.
        checked &= ~openOption::browse;
    }
    for (const auto& [bits, right] : rightsOfOptions) {
        if (has(checked, bits)) {
            manager_.authorize(peer_.principal, right, named->kind, named->name);
        }
    }
    const match::Selector selector = compileSelector(object.selector);
    Handle handle{.kind = named->kind, .name = named->name, .options = options};
    if (named->kind == ObjectKind::ModelQueue) {
        Definition model = *named;
        model.set("_CREATOR", peer_.principal.user);
        handle.queue = objects.createDynamic(model, descriptor.dynamicName.view(), named->is("DEFTYPE", "TEMPDYN"));
        handle.madeQueue = true;
        handle.kind = ObjectKind::LocalQueue;
        descriptor.name = handle.name = handle.queue->name();
    } else if (named->kind == ObjectKind::AliasQueue && named->is("TARGTYPE", "TOPIC")) {
        handle = openTopic(named->text("TARGET"), "", options);
        handle.kind = named->kind;
        handle.name = named->name;
        descriptor.resolvedType = wire::object::topic;
        object.resolvedTopic = handle.topic;
    } else {
        const std::string target(named->kind == ObjectKind::AliasQueue ? named->text("TARGET") : named->name);
        handle.queue = objects.localQueue(target);
        if (!handle.queue) {
            throw Refusal(objects.find(ObjectKind::LocalQueue, target) != nullptr ? Reason::AliasBaseQTypeError
                                                                                  : Reason::UnknownAliasBaseQ,
                          named->name + " leads to '" + target + "', which is not a local queue");
        }
    }
    setDefaults(handle, *named);
    if (handle.queue) {
        attachQueue(handle, selector);
        descriptor.resolvedQueue = handle.queue->name();
    }
    return handle;
}

void Session::attachQueue(Handle& handle, const match::Selector& selector) {
    QueueStatus& status = handle.queue->status();
    if (has(handle.options, openOption::input)) {
        const Definition& queue = handle.queue->definition();
        // JMS opens a temporary queue "as defined" from several sessions, and the usual model says EXCL.
        const bool exclusiveByDefault = queue.is("DEFSOPT", "EXCL") && !handle.queue->settings().temporary;
        const bool exclusive = has(handle.options, openOption::inputExclusive) || queue.is("SHARE", "NO") ||
                               (has(handle.options, openOption::inputAsDefined) && exclusiveByDefault);
        if (status.isOpenExclusively || (exclusive && status.inputHandles > 0)) {
            throw Refusal(Reason::ObjectInUse,
                          "queue " + queue.name + " is already open for input, and not shared; see SHARE and DEFSOPT");
        }
        status.isOpenExclusively = exclusive;
        ++status.inputHandles;
    }
    status.outputHandles += has(handle.options, openOption::output) ? 1 : 0;
    ++status.handles;
    ++status.opens;
    if (has(handle.options, openOption::input | openOption::browse)) {
        handle.consumer = std::make_unique<Consumer>(manager_, handle.queue, work_);
        handle.consumer->setFilter({selector});
        handle.consumer->setBackOff({});
    }
}

Session::Subscribed Session::subscribe(SubscribeRequest request) {
    const std::string object(request.wanted.text("TOPICOBJ"));
    const std::string topic(request.wanted.text("TOPICSTR"));
    try {
        const Subscribed made = attachSubscription(std::move(request));
        ++manager_.context().counters.subscribes;
        return made;
    } catch (const Refusal& refusal) {
        noteRefused({Verb::Subscribe, ObjectKind::Topic, object, topic}, refusal);
        throw;
    }
}

Session::Subscribed Session::attachSubscription(SubscribeRequest request) {
    requireRoomForHandles(2);
    const std::shared_ptr<Subscription> subscription = manager_.subscriptions().open(*this, std::move(request));
    const SubscriptionSettings& settings = subscription->settings();
    Handle& own = add({.kind = ObjectKind::Subscription,
                       .name = subscription->definition().name,
                       .topic = settings.topic,
                       .subscription = subscription});
    if (!settings.managed) {
        return {own, nullptr};
    }
    try {
        if (manager_.subscriptions().destinationOf(*subscription) == nullptr) {
            throw Refusal(Reason::InvalidDestination, "there is no queue " + settings.queue);
        }
        Handle reader{.kind = ObjectKind::LocalQueue,
                      .name = settings.queue,
                      .options = openOption::inputShared | openOption::browse | openOption::inquire,
                      .queue = subscription->destination};
        setDefaults(reader, reader.queue->definition());
        attachQueue(reader, {});
        return {own, &add(std::move(reader))};
    } catch (const Refusal&) {
        close(own, 0);
        throw;
    }
}

void Session::close(Handle& handle, std::int32_t options) try {
    const std::shared_ptr<Queue> queue = handle.queue;
    const bool isTemporary = queue && queue->settings().temporary;
    const bool deletes = queue && has(options, wire::closeOption::remove | wire::closeOption::purge) && !isTemporary;
    if (deletes) {
        requireDeletable(handle, has(options, wire::closeOption::purge));
    }
    const bool unsubscribes = handle.subscription && has(options, wire::closeOption::removeSubscription);
    if (unsubscribes && handle.subscription->status.users.size() > 1) {
        throw Refusal(Reason::SubscriptionInUse,
                      "subscription " + handle.subscription->label() + " has other consumers");
    }

    if (queue) {
        QueueStatus& status = queue->status();
        if (has(handle.options, openOption::input)) {
            --status.inputHandles;
            status.isOpenExclusively = false;
        }
        status.outputHandles -= has(handle.options, openOption::output) ? 1 : 0;
        --status.handles;
        handle.consumer.reset();
        if (deletes || (isTemporary && handle.madeQueue)) {
            manager_.objects().discard(*queue);
        }
    }
    if (handle.node != nullptr) {
        --handle.node->publishers;
        manager_.topics().touch(*handle.node);
    }
    if (handle.subscription) {
        manager_.subscriptions().close(*this, *handle.subscription, unsubscribes);
    }
    handles_.erase(std::int32_t{handle.number});
    ++manager_.context().counters.closes;
} catch (const Refusal& refusal) {
    noteRefused(Verb::Close, handle, refusal);
    throw;
}

void Session::requireDeletable(const Handle& handle, bool purge) const {
    const Queue& queue = *handle.queue;
    if (!queue.definition().is("DEFTYPE", "PERMDYN") || queue.definition().is("_MANAGED", "YES")) {
        throw Refusal(Reason::OptionNotValidForType, "queue " + queue.name() + " cannot be deleted by closing it");
    }
    if (!handle.madeQueue) {
        manager_.authorize(peer_.principal, Right::Delete, ObjectKind::LocalQueue, queue.name());
    }
    if (!purge && queue.status().depth > 0) {
        throw Refusal(Reason::QNotEmpty, "queue " + queue.name() + " is not empty");
    }
}

} // namespace orchard::core
