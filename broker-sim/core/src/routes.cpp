#include "core/routes.hpp"

#include "core/queue_manager.hpp"

namespace orchard::core {
namespace {

constexpr int mostSteps = 16;

const Definition* findRemote(const Objects& objects, std::string_view name) {
    const Definition* found = objects.find(ObjectKind::RemoteQueue, name);
    return found != nullptr && found->kind == ObjectKind::RemoteQueue ? found : nullptr;
}

const Definition* findManagerAlias(const Objects& objects, std::string_view name) {
    const Definition* found = findRemote(objects, name);
    return found != nullptr && found->text("RNAME").empty() ? found : nullptr;
}

std::shared_ptr<Queue> chooseTransmission(QueueManager& manager, std::string_view owner, std::string_view named) {
    if (!named.empty()) {
        return requireTransmissionQueue(manager, named);
    }
    const std::shared_ptr<Queue> namesake = manager.objects().localQueue(owner);
    if (namesake && namesake->definition().is("USAGE", "XMITQ")) {
        return namesake;
    }
    if (std::shared_ptr<Queue> queue =
            manager.outside() != nullptr ? manager.outside()->clusterQueueFor(owner) : nullptr) {
        return queue;
    }
    const std::string_view fallback = manager.objects().queueManager().text("DEFXMITQ");
    if (namesake || !fallback.empty()) {
        return requireTransmissionQueue(manager, namesake ? owner : fallback);
    }
    throw Refusal(Reason::UnknownRemoteQMgr, "there is no route from " + manager.name() + " to queue manager " +
                                                 std::string(owner) +
                                                 "; define a queue of that name with USAGE(XMITQ)");
}

void requireMayPut(const Definition& queue) {
    if (!queue.is("PUT", "ENABLED")) {
        throw Refusal(Reason::PutInhibited, "queue " + queue.name + " has PUT(DISABLED)");
    }
}

} // namespace

std::shared_ptr<Queue> requireTransmissionQueue(QueueManager& manager, std::string_view name) {
    std::shared_ptr<Queue> queue = manager.objects().localQueue(name);
    if (!queue) {
        throw Refusal(Reason::UnknownXmitQ, "there is no transmission queue " + std::string(name) +
                                                "; create it with DEFINE QLOCAL and USAGE(XMITQ)");
    }
    if (!queue->definition().is("USAGE", "XMITQ")) {
        throw Refusal(Reason::XmitQUsageError,
                      "queue " + queue->name() + " needs USAGE(XMITQ) to be a transmission queue");
    }
    return queue;
}

std::shared_ptr<Queue> transmissionQueueFor(QueueManager& manager, std::string_view owner) {
    const Definition* alias = findManagerAlias(manager.objects(), owner);
    return chooseTransmission(manager, owner,
                              alias != nullptr && alias->is("RQMNAME", owner) ? alias->text("XMITQ") : "");
}

Way findWay(QueueManager& manager, std::string_view queue, std::string_view owner) {
    const Objects& objects = manager.objects();
    const Definition* first = nullptr;
    std::string_view transmission;
    for (int step = 0; step < mostSteps; ++step) {
        if (networkQueue::isOne(queue)) {
            throw Refusal(Reason::NotAuthorized,
                          std::string(queue) + " is only for a neighbouring queue manager itself");
        }
        const Definition* used = nullptr;
        if (owner.empty() || owner == manager.name()) {
            const Definition* named = objects.find(ObjectKind::LocalQueue, queue);
            const bool isAlias =
                named != nullptr && named->kind == ObjectKind::AliasQueue && named->is("TARGTYPE", "QUEUE");
            used = findRemote(objects, isAlias ? named->text("TARGET") : queue);
            if (used == nullptr) {
                return {std::string(queue)};
            }
            if (used->text("RNAME").empty()) {
                throw Refusal(Reason::RemoteQNameError,
                              used->name + " has no RNAME: it stands for a queue manager, not a queue");
            }
            first = first != nullptr ? first : named;
            queue = used->text("RNAME");
        } else {
            used = transmission.empty() ? findManagerAlias(objects, owner) : nullptr;
            first = first != nullptr ? first : used;
            if (used == nullptr || used->is("RQMNAME", owner)) {
                const auto via =
                    chooseTransmission(manager, owner, used != nullptr ? used->text("XMITQ") : transmission);
                return {std::string(queue), Remote{std::string(queue), std::string(owner)}, via,
                        first != nullptr ? first : &via->definition()};
            }
        }
        owner = used->text("RQMNAME");
        transmission = used->text("XMITQ");
    }
    throw Refusal(Reason::RemoteQNameError, "the remote definitions behind " + first->name + " lead round in a circle");
}

Target findTarget(QueueManager& manager, std::string_view queue, std::string_view owner) {
    Way way = findWay(manager, queue, owner);
    if (way.remote) {
        return {std::move(way.transmission), std::move(way.remote), way.definition};
    }
    const Definition* named = manager.objects().find(ObjectKind::LocalQueue, way.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + way.queue + " on " + manager.name());
    }
    const bool isAlias = named->kind == ObjectKind::AliasQueue;
    std::shared_ptr<Queue> local = isAlias && named->is("TARGTYPE", "TOPIC")
                                       ? nullptr
                                       : manager.objects().localQueue(isAlias ? named->text("TARGET") : named->name);
    if (!local) {
        throw Refusal(isAlias ? Reason::UnknownAliasBaseQ : Reason::QTypeError,
                      named->name + " leads to no local queue");
    }
    if (local->name() == QueueManager::commandQueue) {
        throw Refusal(Reason::NotAuthorized, "commands are taken from clients, and from nowhere else");
    }
    return {std::move(local), std::nullopt, named};
}

void Target::requireRoomFor(const Message& message) const {
    if (named != nullptr) {
        requireMayPut(*named);
    }
    if (const Reason reason = queue->obstacle(message.size); reason != Reason::None) {
        throw Refusal(reason, queue->explain(reason, message.size));
    }
}

void requireFitsManager(const QueueManager& manager, std::size_t size) {
    if (size > manager.settings().maxLength) {
        throw Refusal(Reason::MsgTooBigForQMgr, "the queue manager has MAXMSGL(" +
                                                    std::to_string(manager.settings().maxLength) +
                                                    "), and the message has " + std::to_string(size) + " bytes");
    }
}

TopicNode& reachForPublishing(QueueManager& manager, const Principal& principal, const std::string& topic) {
    requireValidTopic(topic);
    if (isWithin(topic, adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError,
                      "only the queue manager publishes below " + std::string(adminTopicRoot));
    }
    manager.authorizeTopic(principal, Right::Publish, topic);
    return manager.topics().reach(topic);
}

void stageArrival(QueueManager& manager, UnitOfWork& work, const Principal& principal, const Remote& destination,
                  Put put) {
    requireFitsManager(manager, put.data.size());
    const Way way = findWay(manager, destination.queue, destination.manager);
    const Definition* named = way.remote ? way.definition : manager.objects().find(ObjectKind::LocalQueue, way.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + way.queue + " on " + manager.name());
    }
    manager.authorize(principal, Right::Put, named->kind, named->name);
    requireMayPut(*named);
    const bool isAlias = named->kind == ObjectKind::AliasQueue;
    if (isAlias && named->is("TARGTYPE", "TOPIC")) {
        const std::string topic = manager.objects().wholeTopic(named->text("TARGET"), "");
        manager.router().publish(work, reachForPublishing(manager, principal, topic), topic, put);
        return;
    }
    const std::shared_ptr<Queue> queue =
        way.remote ? way.transmission : manager.objects().localQueue(isAlias ? named->text("TARGET") : named->name);
    if (!queue) {
        throw Refusal(isAlias ? Reason::UnknownAliasBaseQ : Reason::QTypeError,
                      named->name + " leads to no local queue");
    }
    if (queue->name() == QueueManager::commandQueue) {
        throw Refusal(Reason::NotAuthorized, "commands are taken from clients, and not from other queue managers");
    }
    put.channelUser = &principal;
    put.remote = way.remote ? &*way.remote : nullptr;
    manager.router().put(work, *queue, put);
}

} // namespace orchard::core
