#include "core/queues/resolver.hpp"

namespace orchard::core {
namespace {

constexpr int mostSteps = 16;

const Definition* findRemote(const Objects& objects, std::string_view name) {
    const Definition* found = objects.find(ObjectKind::RemoteQueue, name);
    return found != nullptr && found->kind == ObjectKind::RemoteQueue ? found : nullptr;
}

const Definition* findManagerAlias(const Objects& objects, std::string_view name) {
    const Definition* found = findRemote(objects, name);
    return found != nullptr && found->text(Attr::RNAME).empty() ? found : nullptr;
}

} // namespace

std::shared_ptr<Queue> Resolver::chooseTransmission(std::string_view owner, std::string_view named) const {
    if (!named.empty()) {
        return requireTransmissionQueue(named);
    }
    const std::shared_ptr<Queue> namesake = queues_.find(owner);
    if (namesake && namesake->definition().is(Attr::USAGE, "XMITQ")) {
        return namesake;
    }
    if (std::shared_ptr<Queue> queue = clusterQueueFor ? clusterQueueFor(owner) : nullptr) {
        return queue;
    }
    const std::string_view fallback = objects_.queueManager().text(Attr::DEFXMITQ);
    if (namesake || !fallback.empty()) {
        return requireTransmissionQueue(namesake ? owner : fallback);
    }
    throw Refusal(Reason::UnknownRemoteQMgr,
                  "there is no route from {} to queue manager {}; define a queue of that name with USAGE(XMITQ)",
                  env_.name, owner);
}

std::shared_ptr<Queue> Resolver::requireTransmissionQueue(std::string_view name) const {
    std::shared_ptr<Queue> queue = queues_.find(name);
    if (!queue) {
        throw Refusal(Reason::UnknownXmitQ,
                      "there is no transmission queue {}; create it with DEFINE QLOCAL and USAGE(XMITQ)", name);
    }
    if (!queue->definition().is(Attr::USAGE, "XMITQ")) {
        throw Refusal(Reason::XmitQUsageError, "queue {} needs USAGE(XMITQ) to be a transmission queue", queue->name());
    }
    return queue;
}

std::shared_ptr<Queue> Resolver::transmissionQueueFor(std::string_view owner) const {
    const Definition* alias = findManagerAlias(objects_, owner);
    return chooseTransmission(owner,
                              alias != nullptr && alias->is(Attr::RQMNAME, owner) ? alias->text(Attr::XMITQ) : "");
}

Resolution Resolver::resolve(std::string_view queue, std::string_view owner) const {
    const Definition* first = nullptr;
    std::string_view transmission;
    for (int step = 0; step < mostSteps; ++step) {
        if (networkQueue::isOne(queue)) {
            throw Refusal(Reason::NotAuthorized, "{} is only for a neighbouring queue manager itself", queue);
        }
        const Definition* used = nullptr;
        if (owner.empty() || owner == env_.name) {
            const Definition* named = objects_.find(ObjectKind::LocalQueue, queue);
            const bool isAlias =
                named != nullptr && named->kind == ObjectKind::AliasQueue && named->is(Attr::TARGTYPE, "QUEUE");
            used = findRemote(objects_, isAlias ? named->text(Attr::TARGET) : queue);
            if (used == nullptr) {
                return {std::string(queue)};
            }
            if (used->text(Attr::RNAME).empty()) {
                throw Refusal(Reason::RemoteQNameError,
                              used->name + " has no RNAME: it stands for a queue manager, not a queue");
            }
            first = first != nullptr ? first : named;
            queue = used->text(Attr::RNAME);
        } else {
            used = transmission.empty() ? findManagerAlias(objects_, owner) : nullptr;
            first = first != nullptr ? first : used;
            if (used == nullptr || used->is(Attr::RQMNAME, owner)) {
                const auto via = chooseTransmission(owner, used != nullptr ? used->text(Attr::XMITQ) : transmission);
                return {std::string(queue), Remote{std::string(queue), std::string(owner)}, via,
                        first != nullptr ? first : &via->definition()};
            }
        }
        owner = used->text(Attr::RQMNAME);
        transmission = used->text(Attr::XMITQ);
    }
    throw Refusal(Reason::RemoteQNameError, "the remote definitions behind {} lead round in a circle", first->name);
}

Target Resolver::findTarget(std::string_view queue, std::string_view owner) const {
    Resolution resolution = resolve(queue, owner);
    if (resolution.remote) {
        return {std::move(resolution.transmission), std::move(resolution.remote), resolution.definition};
    }
    const Definition* named = objects_.find(ObjectKind::LocalQueue, resolution.queue);
    if (named == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue {} on {}", resolution.queue, env_.name);
    }
    std::shared_ptr<Queue> local = baseQueueOf(*named);
    if (!local) {
        throw Refusal(named->kind == ObjectKind::AliasQueue ? Reason::UnknownAliasBaseQ : Reason::QTypeError,
                      named->name + " leads to no local queue");
    }
    if (local->name() == commandQueueName) {
        throw Refusal(Reason::NotAuthorized, "commands are taken from clients, and from nowhere else");
    }
    return {std::move(local), std::nullopt, named};
}

std::shared_ptr<Queue> Resolver::baseQueueOf(const Definition& named) const {
    return queues_.find(named.is(Attr::TARGTYPE, "QUEUE") ? named.text(Attr::TARGET) : named.name);
}

void requireMayPut(const Definition& queue) {
    if (!queue.is(Attr::PUT, "ENABLED")) {
        throw Refusal(Reason::PutInhibited, "queue {} has PUT(DISABLED)", queue.name);
    }
}

void Target::requireRoomFor(std::size_t size) const {
    if (named != nullptr) {
        requireMayPut(*named);
    }
    queue->requireRoomFor(size);
}

} // namespace orchard::core
