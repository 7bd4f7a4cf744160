#include "core/routing/direct_puts.hpp"

#include "wire/pcf_ids.hpp"

namespace orchard::core {

void DirectPuts::stage(UnitOfWork& work, const Principal& principal, const Remote& destination, Put put,
                       Publisher* publisher) {
    objects_.settings().requireFits(put.data.size());
    const Resolution resolution = resolver_.resolve(destination.queue, destination.manager);
    const Definition* named =
        resolution.remote ? resolution.definition : objects_.find(ObjectKind::LocalQueue, resolution.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue {} on {}", resolution.queue, env_.name);
    }
    authorizer_.require(principal, Right::Put, named->kind, named->name);
    requireMayPut(*named);
    put.longestLife = longestLifeOf(*named);
    put.channelUser = &principal;
    const bool isAlias = named->kind == ObjectKind::AliasQueue;
    if (isAlias && named->is(Attr::TARGTYPE, "TOPIC")) {
        const std::string topic = topicObjects_.wholeTopic(named->text(Attr::TARGET), "");
        TopicNode& node = authorizer_.reachForPublishing(principal, topic);
        if (publisher != nullptr) {
            publisher->publish(work, false, node, topic, put);
        } else {
            router_.publish(work, node, topic, put);
        }
        return;
    }
    const std::shared_ptr<Queue> queue = resolution.remote ? resolution.transmission : resolver_.baseQueueOf(*named);
    if (!queue) {
        throw Refusal(isAlias ? Reason::UnknownAliasBaseQ : Reason::QTypeError,
                      named->name + " leads to no local queue");
    }
    if (queue->name() == commandQueueName) {
        throw Refusal(Reason::NotAuthorized, "commands are taken from clients, and not from other queue managers");
    }
    put.remote = resolution.remote ? &*resolution.remote : nullptr;
    router_.put(work, *queue, put);
}

void DirectPuts::putOwn(const Principal& onBehalfOf, Queue& queue, wire::Descriptor descriptor, std::string_view data,
                        Router::Purpose purpose) {
    authorizer_.require(onBehalfOf, Right::Put, ObjectKind::LocalQueue, queue.name());
    if (descriptor.messageId.isZero()) {
        descriptor.messageId = env_.newId();
    }
    if (descriptor.persistence != wire::persistence::yes) {
        descriptor.persistence = wire::persistence::no;
    }
    descriptor.priority = std::clamp(descriptor.priority, 0, wire::priority::highest);
    descriptor.applicationType = queueManagerApplication;
    descriptor.application = env_.name;
    descriptor.setPutTime(env_.wallNow());
    UnitOfWork work(env_);
    router_.put(work, queue, {descriptor, data}, purpose);
    work.commit();
}

void DirectPuts::putEvent(Event& event) {
    namespace pcf = wire::pcf;
    const Definition* queue = objects_.find(ObjectKind::LocalQueue, event.queue);
    if (queue == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + event.queue);
    }
    wire::Descriptor descriptor = ownDescriptor(env_, wire::format::event);
    descriptor.persistence = queue->is(Attr::DEFPSIST, "YES") ? wire::persistence::yes : wire::persistence::no;
    descriptor.priority = static_cast<std::int32_t>(queue->number(Attr::DEFPRTY));
    descriptor.correlationId = event.correlationId;
    completeFields(event, objects_);
    const bool isOfCommand =
        event.command == pcf::command::commandEvent || event.command == pcf::command::configurationEvent;
    if (event.command != pcf::command::configurationEvent) {
        event.parameters.insert(event.parameters.begin(), {pcf::id::queueManagerName, env_.name});
    }
    const std::string data = pcf::encode({.type = pcf::type::event,
                                          .command = event.command,
                                          .sequence = event.sequence,
                                          .last = event.isLast,
                                          .completion = isOfCommand ? 0 : 1,
                                          .reason = event.reason,
                                          .parameters = std::move(event.parameters)},
                                         wire::orderOfEncoding(descriptor.encoding));
    UnitOfWork work(env_);
    stage(work, {.isSystem = true}, {event.queue, {}}, {descriptor, data});
    work.commit();
}

} // namespace orchard::core
