#include "core/queues/queues.hpp"

namespace orchard::core {

Queues::Queues(Environment& env, Store& store, Journal& journal, MessagePool& messages, Events& events,
               Objects& objects)
    : services_{env, store, journal, messages, events, objects}, objects_(objects) {
    services_.upkeep = &upkeep_;
    following_ = objects.changed.connect([this](const Definition& object, bool removed) {
        if (object.kind != ObjectKind::LocalQueue || removed) {
            return;
        }
        if (const std::shared_ptr<Queue> queue = find(object.name)) {
            queue->redefine(object);
        } else {
            byName_.insert(std::make_shared<Queue>(services_, object));
        }
    });
}

std::shared_ptr<Queue> Queues::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found != byName_.end() ? *found : nullptr;
}

std::shared_ptr<Queue> Queues::require(std::string_view name) const {
    std::shared_ptr<Queue> queue = find(name);
    if (!queue) {
        throw Refusal(Reason::UnknownObjectName, "there is no local queue {}", name);
    }
    return queue;
}

std::shared_ptr<Queue> Queues::createDynamic(Definition model, std::string_view pattern, bool temporary) {
    Definition definition{ObjectKind::LocalQueue, std::string(pattern), std::move(model.attributes),
                          std::move(model.state)};
    if (pattern.ends_with('*')) {
        definition.name.pop_back();
        definition.name += wire::toHex(services_.env.newId().view().substr(16));
    }
    if (!isValidObjectName(definition.name)) {
        throw Refusal(Reason::DynamicQNameError, "'{}' does not make a valid queue name", pattern);
    }
    if (objects_.find(ObjectKind::LocalQueue, definition.name) != nullptr) {
        throw Refusal(Reason::ObjectAlreadyExists, "queue {} already exists", definition.name);
    }
    definition.set(Attr::DEFTYPE, temporary ? "TEMPDYN" : "PERMDYN");
    definition.markDefined(nullptr, services_.env.wallNow());
    const std::string name = definition.name;
    objects_.save(std::move(definition));
    return find(name);
}

void Queues::discard(Queue& queue) {
    if (!queue.isDeleted()) {
        const std::shared_ptr<Queue> alive = queue.shared_from_this();
        queue.markDeleted();
        byName_.erase(alive);
        objects_.erase(*objects_.find(ObjectKind::LocalQueue, queue.name()));
    }
}

std::size_t Queues::clear(Queue& queue) {
    const std::size_t messages = queue.clear();
    Definition renumbered = queue.definition();
    renumbered.state.queueId = 0;
    objects_.save(std::move(renumbered));
    return messages;
}

void Queues::rename(Queue& queue, Definition definition) {
    const Definition& former = *objects_.find(ObjectKind::LocalQueue, queue.name());
    QueuesByName::node_type place = byName_.extract(queue.shared_from_this());
    queue.ownDefinition().name = definition.name;
    byName_.insert(std::move(place));
    objects_.erase(former);
    objects_.save(std::move(definition));
}

void Queues::finishReads(Reads reads) {
    services_.messages.pageIns().finish(std::move(reads));
    for (const std::shared_ptr<Queue>& queue : std::exchange(services_.reading, {})) {
        queue->resumeConsumers();
    }
    services_.readsEnded();
}

void Queues::dispatch() {
    for (const std::shared_ptr<Queue>& queue : std::exchange(services_.unsaved, {})) {
        if (!queue->isDeleted()) {
            objects_.save(queue->definition());
        }
    }
    // By index, because serving one queue can wake another.
    for (std::size_t next = 0; next < services_.ready.size(); ++next) {
        const std::shared_ptr<Queue> queue = std::move(services_.ready[next]);
        queue->serve();
    }
    services_.ready.clear();
    services_.messages.pageIns().trim();
    pager_.watch();
}

} // namespace orchard::core
