#include "core/objects.hpp"

#include "anchors.hpp"
#include "core/local_time.hpp"
#include "core/queue_manager.hpp"
#include "core/routes.hpp"

namespace orchard::core {
namespace {

constexpr std::string_view baseTopic = "SYSTEM.BASE.TOPIC";

std::string recordKey(const Definition& definition) {
    return std::to_string(static_cast<int>(definition.kind)) + "/" + definition.name;
}

bool isSystemObject(const Definition& definition) {
    return std::ranges::any_of(systemObjects(), [&](const Definition& shipped) {
        return shipped.kind == definition.kind && shipped.name == definition.name;
    });
}

bool isTemporary(const Definition& definition) {
    return definition.kind == ObjectKind::LocalQueue && definition.is("DEFTYPE", "TEMPDYN");
}

/// Several system objects share the empty string, but only one of them speaks for the root.
bool setsTopicAttributes(const Definition& definition) {
    return definition.kind == ObjectKind::Topic &&
           (!definition.text("TOPICSTR").empty() || definition.name == baseTopic);
}

} // namespace

void stampAlteration(Definition& definition, Millis now) {
    definition.set("ALTDATE", localTime(now, "%Y-%m-%d"));
    definition.set("ALTTIME", localTime(now, "%H.%M.%S"));
}

void stampChange(Definition& definition, const Definition* before, Millis now) {
    stampAlteration(definition, now);
    definition.set("CRDATE", before != nullptr ? before->text("CRDATE") : definition.text("ALTDATE"));
    definition.set("CRTIME", before != nullptr ? before->text("CRTIME") : definition.text("ALTTIME"));
    if (before != nullptr) {
        for (const auto& [attribute, value] : before->attributes) {
            if (attribute.starts_with('_')) {
                definition.set(attribute, value);
            }
        }
    }
}

Objects::Key Objects::keyFor(ObjectKind kind, std::string_view name) {
    // The queue manager object is one of a kind, whatever it is called.
    return {isQueue(kind) ? ObjectKind::LocalQueue : kind, std::string(kind == ObjectKind::QueueManager ? "" : name)};
}

const Definition* Objects::find(ObjectKind kind, std::string_view name) const {
    const auto found = definitions_.find(keyFor(kind, name));
    return found != definitions_.end() ? &found->second : nullptr;
}

std::vector<const Definition*> Objects::list(ObjectKind kind) const {
    std::vector<const Definition*> found;
    const Key first = keyFor(kind, "");
    for (auto each = definitions_.lower_bound(first); each != definitions_.end() && each->first.first == first.first;
         ++each) {
        if (each->second.kind == kind) {
            found.push_back(&each->second);
        }
    }
    return found;
}

const Definition& Objects::queueManager() const {
    return *find(ObjectKind::QueueManager, "");
}

std::shared_ptr<Queue> Objects::localQueue(std::string_view name) const {
    const auto found = localQueues_.find(name);
    return found != localQueues_.end() ? found->second : nullptr;
}

std::string joinTopic(std::string_view anchor, std::string_view given) {
    std::string topic = std::string(anchor).append(anchor.empty() || given.empty() ? "" : "/").append(given);
    requireValidTopic(topic);
    return topic;
}

std::string Objects::wholeTopic(std::string_view object, std::string_view given) const {
    const Definition* definition = object.empty() ? nullptr : findTopic(object);
    if (!object.empty() && definition == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no topic object " + std::string(object) +
                                                     "; create it with DEFINE TOPIC(name) TOPICSTR(string)");
    }
    return joinTopic(definition != nullptr ? definition->text("TOPICSTR") : "", given);
}

void Objects::requireFit(const Definition& definition, const Definition* existing) const {
    if (existing != nullptr && existing->kind != definition.kind) {
        throw Refusal(Reason::QTypeError, definition.name + " exists as another type of queue");
    }
    if (existing != nullptr && existing->text("CHLTYPE") != definition.text("CHLTYPE")) {
        throw Refusal(Reason::ObjectTypeError, "channel " + definition.name + " has CHLTYPE(" +
                                                   std::string(existing->text("CHLTYPE")) +
                                                   "), which cannot be changed");
    }
    if (definition.kind != ObjectKind::Topic) {
        return;
    }
    const std::string topic(definition.text("TOPICSTR"));
    if (existing != nullptr) {
        if (existing->text("TOPICSTR") != topic) {
            throw Refusal(Reason::TopicNotAlterable, "TOPICSTR of topic object " + definition.name +
                                                         " cannot be changed; delete the object and define it again");
        }
    } else if (!topic.empty() || !isSystemObject(definition)) {
        requireValidTopic(topic);
        if (const TopicNode* node = manager_.topics().find(topic);
            node != nullptr && node->object != nullptr && node->object == find(ObjectKind::Topic, node->object->name)) {
            throw Refusal(Reason::TopicstrAlreadyExists,
                          "topic object " + node->object->name + " already has the string '" + topic + "'");
        }
    }
}

void Objects::define(const Principal& principal, Definition definition, bool replace) {
    const Definition* existing = find(definition.kind, definition.name);
    manager_.authorize(principal, existing != nullptr && replace ? Right::Change : Right::Create, definition.kind,
                       definition.name);
    if (existing != nullptr && !replace) {
        throw Refusal(Reason::ObjectAlreadyExists, definition.name + " already exists");
    }
    authorizeReach(principal, definition, existing);
    requireSound(definition);
    requireFit(definition, existing);
    std::optional<AnchorMove> move;
    if (definition.kind == ObjectKind::Topic && existing == nullptr) {
        move.emplace(manager_, definition);
    }
    if (Outside* outside = manager_.outside()) {
        outside->prepareChange(existing, &definition);
    }
    std::erase_if(definition.attributes, [](const auto& item) { return item.first.starts_with('_'); });
    stampChange(definition, existing, manager_.context().wallNow());
    if (definition.kind == ObjectKind::LocalQueue) {
        definition.set("DEFTYPE", existing != nullptr ? existing->text("DEFTYPE") : "PREDEFINED");
    } else if (definition.kind == ObjectKind::QueueManager && existing != nullptr) {
        definition.name = existing->name;
        definition.set("QMID", existing->text("QMID"));
    }
    save(std::move(definition));
    if (move) {
        move->carryOut();
    }
}

void Objects::remove(const Principal& principal, ObjectKind kind, std::string_view name, bool purge) {
    manager_.authorize(principal, Right::Delete, kind, name);
    const Definition* definition = find(kind, name);
    if (definition == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no object " + std::string(name));
    }
    if (definition->kind != kind) {
        throw Refusal(Reason::QTypeError, definition->name + " is another type of queue");
    }
    if (const std::shared_ptr<Queue> queue = kind == ObjectKind::LocalQueue ? localQueue(name) : nullptr) {
        const QueueStatus& status = queue->status();
        if (status.handles > 0 || status.held > 0 || status.uncommittedPuts > 0) {
            throw Refusal(Reason::ObjectInUse, "queue " + queue->name() + " is open, or has uncommitted work");
        }
        if (definition->is("_MANAGED", "YES")) {
            throw Refusal(Reason::ObjectInUse,
                          "queue " + queue->name() + " goes when its subscription or cluster channel does");
        }
        if (status.depth > 0 && !purge) {
            throw Refusal(Reason::QNotEmpty, "queue " + queue->name() + " has CURDEPTH(" +
                                                 std::to_string(status.depth) + "); PURGE deletes its messages too");
        }
    }
    if (Outside* outside = manager_.outside()) {
        outside->prepareChange(definition, nullptr);
    }
    kind == ObjectKind::LocalQueue ? discard(*localQueue(name)) : forget(*definition);
}

std::shared_ptr<Queue> Objects::createDynamic(const Definition& model, std::string_view pattern, bool temporary) {
    Definition definition{ObjectKind::LocalQueue, std::string(pattern), model.attributes};
    if (pattern.ends_with('*')) {
        definition.name.pop_back();
        definition.name += wire::toHex(manager_.context().newId().view().substr(16));
    }
    if (!isValidObjectName(definition.name)) {
        throw Refusal(Reason::DynamicQNameError, "'" + std::string(pattern) + "' does not make a valid queue name");
    }
    if (find(ObjectKind::LocalQueue, definition.name) != nullptr) {
        throw Refusal(Reason::ObjectAlreadyExists, "queue " + definition.name + " already exists");
    }
    definition.set("DEFTYPE", temporary ? "TEMPDYN" : "PERMDYN");
    stampChange(definition, nullptr, manager_.context().wallNow());
    const std::string name = definition.name;
    save(std::move(definition));
    return localQueue(name);
}

void Objects::discard(Queue& queue) {
    if (!queue.isDeleted()) {
        const std::shared_ptr<Queue> alive = queue.shared_from_this();
        queue.markDeleted();
        localQueues_.erase(queue.name());
        forget(*find(ObjectKind::LocalQueue, queue.name()));
        if (queue.name() == Router::retainedQueue) { // a new one would use the same keys again
            manager_.router().forgetLostRetained(manager_.topics().root());
        }
    }
}

void Objects::rename(Queue& queue, Definition definition) {
    localQueues_.emplace(definition.name, queue.shared_from_this());
    localQueues_.erase(queue.name());
    forget(*find(ObjectKind::LocalQueue, queue.name()));
    save(std::move(definition));
}

void Objects::restore(Definition definition) {
    if (definition.kind == ObjectKind::LocalQueue) {
        lastQueueId_ = std::max(lastQueueId_, definition.number("_ID"));
    }
    install(std::move(definition));
}

void Objects::addSystemObjects(const std::set<std::string>& removedKeys) {
    for (const Definition& shipped : systemObjects()) {
        if (find(shipped.kind, shipped.name) == nullptr && !removedKeys.contains(recordKey(shipped))) {
            Definition definition = shipped;
            stampChange(definition, nullptr, manager_.context().wallNow());
            save(std::move(definition));
        }
    }
}

void Objects::save(Definition definition) {
    if (definition.kind == ObjectKind::LocalQueue && !definition.attributes.contains("_ID")) {
        definition.set("_ID", ++lastQueueId_);
    }
    if (!isTemporary(definition)) {
        manager_.context().journal.add(Record{recordKind, recordKey(definition), definition.encode()});
    }
    install(std::move(definition));
}

void Objects::install(Definition definition) {
    Definition& placed = definitions_[keyFor(definition.kind, definition.name)];
    placed = std::move(definition);
    if (placed.kind == ObjectKind::QueueManager) {
        manager_.applySettings(placed);
    } else if (setsTopicAttributes(placed)) {
        manager_.topics().setObject(placed.text("TOPICSTR"), &placed);
    } else if (placed.kind == ObjectKind::LocalQueue) {
        if (std::shared_ptr<Queue>& queue = localQueues_[placed.name]) {
            queue->redefine(placed);
        } else {
            queue = std::make_shared<Queue>(manager_.context(), placed.number("_ID"), placed);
        }
    }
    manager_.queued_.noteChange(placed, false);
    if (manager_.onObjectChange) {
        manager_.onObjectChange(placed, false);
    }
}

void Objects::forget(const Definition& definition) {
    Journal& journal = manager_.context().journal;
    if (!isTemporary(definition)) {
        journal.add(change::EraseRecord{recordKind, recordKey(definition)});
        if (isSystemObject(definition)) {
            journal.add(Record{removedRecordKind, recordKey(definition), {}});
        }
    }
    if (setsTopicAttributes(definition)) {
        manager_.topics().setObject(definition.text("TOPICSTR"), nullptr);
        placeSharedTopics();
    }
    manager_.queued_.noteChange(definition, true);
    if (manager_.onObjectChange) {
        manager_.onObjectChange(definition, true);
    }
    definitions_.erase(keyFor(definition.kind, definition.name));
}

} // namespace orchard::core
