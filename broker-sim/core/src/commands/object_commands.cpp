#include "core/commands/object_commands.hpp"

#include "commands/anchor_move.hpp"
#include "core/objects/attributes.hpp"
#include "core/security/security.hpp"

namespace orchard::core {
namespace {

/// Attributes that decide who clients are, or that lead messages out of the queue manager.
constexpr Attr guardingAttributes[] = {Attr::CHLAUTH,  Attr::CONNAUTH, Attr::MCAUSER, Attr::SSLKEYR, Attr::PARENT,
                                       Attr::DEFXMITQ, Attr::RNAME,    Attr::RQMNAME, Attr::XMITQ,   Attr::CONNAME};

/// Before MQ had CAPEXPRY, it was written inside CUSTOM. Absent if it is not there.
std::optional<std::string> capInCustom(const Definition* object) {
    constexpr std::string_view opening = "CAPEXPRY(";
    const std::string custom = object != nullptr ? api::upperCased(object->text(Attr::CUSTOM)) : "";
    const std::size_t at = custom.find(opening);
    if (at == std::string::npos) {
        return std::nullopt;
    }
    const std::size_t first = at + opening.size();
    return std::string(api::trimmed(std::string_view(custom).substr(first, custom.find(')', first) - first)));
}

void followCapInCustom(Definition& definition, const Definition* existing) {
    const Attribute* row = findAttribute(definition.kind, Attr::CAPEXPRY);
    const std::optional<std::string> cap = capInCustom(&definition);
    const bool isStated = !definition.is(Attr::CAPEXPRY, builtInDefault(definition.kind, Attr::CAPEXPRY));
    if (row == nullptr || (cap == capInCustom(existing) && (!cap || isStated))) {
        return;
    }
    const std::string value = cap.value_or(std::string(row->initial));
    const std::int64_t number = api::parseInteger(value).value_or(0);
    if (value != "NOLIMIT" && value != row->initial && (number < row->domain.least || number > row->domain.most)) {
        throw Refusal(Reason::CommandFailed, "CAPEXPRY in CUSTOM cannot be '{}'", value);
    }
    definition.set(Attr::CAPEXPRY, number > 0 ? std::to_string(number) : value);
}

} // namespace

std::shared_ptr<const Progress> ObjectCommands::define(const Principal& principal, Definition definition, bool replace,
                                                       Pace pace) {
    const Definition* existing = requireDefinable(principal, definition, replace);
    followCapInCustom(definition, existing);
    if (definition.kind != ObjectKind::Topic || existing != nullptr) {
        install(principal, std::move(definition), existing);
        return nullptr;
    }
    auto move = std::make_unique<AnchorMove>(
        *this, AnchorPlan{definition.name, std::string(definition.text(Attr::TOPICSTR))},
        [=, this] { install(principal, definition, requireDefinable(principal, definition, replace)); });
    const std::shared_ptr<const Progress> progress = move->progress();
    jobs_.start(std::move(move));
    if (pace == Pace::AtOnce && !progress->hasEnded) {
        jobs_.finish(queues_.pager());
    }
    if (progress->refusal) {
        throw Refusal(*progress->refusal);
    }
    return progress->hasEnded ? nullptr : progress;
}

const Definition* ObjectCommands::requireDefinable(const Principal& principal, const Definition& definition,
                                                   bool replace) const {
    const Definition* existing = objects_.find(definition.kind, definition.name);
    authorizer_.require(principal, existing != nullptr && replace ? Right::Change : Right::Create, definition.kind,
                        definition.name);
    if (existing != nullptr && !replace) {
        throw Refusal(Reason::ObjectAlreadyExists, definition.name + " already exists");
    }
    authorizeReferences(principal, definition, existing);
    requireSound(definition);
    requireFit(definition, existing);
    return existing;
}

void ObjectCommands::install(const Principal& principal, Definition definition, const Definition* existing) {
    changing(principal, existing, &definition);
    definition.state = {};
    definition.markDefined(existing, env_.wallNow());
    if (definition.kind == ObjectKind::LocalQueue) {
        definition.set(Attr::DEFTYPE, existing != nullptr ? existing->text(Attr::DEFTYPE) : "PREDEFINED");
    } else if (definition.kind == ObjectKind::QueueManager && existing != nullptr) {
        definition.name = existing->name;
        definition.set(Attr::QMID, existing->text(Attr::QMID));
    }
    Events& events = queues_.services().events;
    const bool turnsEventsOn = definition.kind == ObjectKind::QueueManager && definition.is(Attr::CONFIGEV, "ENABLED");
    if (events.enabled().configuration || turnsEventsOn) {
        events.raiseConfiguration(queues_.services().env, principal, existing, &definition);
    }
    objects_.save(std::move(definition));
}

void ObjectCommands::remove(const Principal& principal, ObjectKind kind, std::string_view name, bool purge) {
    authorizer_.require(principal, Right::Delete, kind, name);
    const Definition* definition = objects_.find(kind, name);
    if (definition == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no object {}", name);
    }
    if (definition->kind != kind) {
        throw Refusal(Reason::QTypeError, definition->name + " is another type of queue");
    }
    if (const std::shared_ptr<Queue> queue = kind == ObjectKind::LocalQueue ? queues_.find(name) : nullptr) {
        const QueueStatus& status = queue->status();
        if (status.handles > 0 || status.held > 0 || status.uncommittedPuts > 0) {
            throw Refusal(Reason::ObjectInUse, "queue {} is open, or has uncommitted work", queue->name());
        }
        if (definition->state.isManaged) {
            throw Refusal(Reason::ObjectInUse, "queue {} goes when its subscription or cluster channel does",
                          queue->name());
        }
        if (status.depth > 0 && !purge) {
            throw Refusal(Reason::QNotEmpty, "queue {} has CURDEPTH({}); PURGE deletes its messages too", queue->name(),
                          status.depth);
        }
    }
    changing(principal, definition, nullptr);
    if (Events& events = queues_.services().events; events.enabled().configuration) {
        events.raiseConfiguration(queues_.services().env, principal, definition, nullptr);
    }
    kind == ObjectKind::LocalQueue ? queues_.discard(*queues_.find(name)) : objects_.erase(*definition);
}

void ObjectCommands::requireFit(const Definition& definition, const Definition* existing) const {
    if (existing != nullptr && existing->kind != definition.kind) {
        throw Refusal(Reason::QTypeError, definition.name + " exists as another type of queue");
    }
    if (existing != nullptr && existing->text(Attr::CHLTYPE) != definition.text(Attr::CHLTYPE)) {
        throw Refusal(Reason::ObjectTypeError, "channel {} has CHLTYPE({}), which cannot be changed", definition.name,
                      existing->text(Attr::CHLTYPE));
    }
    if (existing != nullptr && existing->text(Attr::AUTHTYPE) != definition.text(Attr::AUTHTYPE)) {
        throw Refusal(Reason::ObjectTypeError, "{} has AUTHTYPE({}), which cannot be changed", definition.name,
                      existing->text(Attr::AUTHTYPE));
    }
    if (definition.kind != ObjectKind::Topic) {
        return;
    }
    const std::string topic(definition.text(Attr::TOPICSTR));
    if (existing != nullptr) {
        if (existing->text(Attr::TOPICSTR) != topic) {
            throw Refusal(Reason::TopicNotAlterable,
                          "TOPICSTR of topic object {} cannot be changed; delete the object and define it again",
                          definition.name);
        }
    } else if (!topic.empty() || !isSystemObject(definition)) {
        requireValidTopic(topic);
        if (const TopicNode* node = topics_.find(topic);
            node != nullptr && node->object != nullptr &&
            node->object == objects_.find(ObjectKind::Topic, node->object->name)) {
            throw Refusal(Reason::TopicstrAlreadyExists, "topic object {} already has the string '{}'",
                          node->object->name, topic);
        }
    }
}

/// Authority to change one object must not become authority over others.
void ObjectCommands::authorizeReferences(const Principal& principal, const Definition& definition,
                                         const Definition* existing) const {
    const auto changes = [&](Attr attribute) {
        return definition.text(attribute) != (existing != nullptr ? existing->text(attribute) : "");
    };
    if (std::ranges::any_of(guardingAttributes, changes)) {
        authorizer_.require(principal, Right::Administer, definition.kind, definition.name);
    }
    if (definition.is(Attr::TARGTYPE, "QUEUE") && !definition.text(Attr::TARGET).empty() &&
        (changes(Attr::TARGET) || changes(Attr::TARGTYPE))) {
        authorizer_.require(principal, Right::Change, ObjectKind::LocalQueue, definition.text(Attr::TARGET));
    }
    // STREAMQ publishes through such an alias with the queue manager's own authority.
    if (definition.is(Attr::TARGTYPE, "TOPIC") && !definition.text(Attr::TARGET).empty() &&
        (changes(Attr::TARGET) || changes(Attr::TARGTYPE))) {
        if (const Definition* topic = objects_.find(ObjectKind::Topic, definition.text(Attr::TARGET))) {
            authorizer_.reachForPublishing(principal, std::string(topic->text(Attr::TOPICSTR)));
        } else {
            authorizer_.require(principal, Right::Publish, ObjectKind::Topic, definition.text(Attr::TARGET));
        }
    }
    for (const Attr attribute : {Attr::BOQNAME, Attr::DEADQ, Attr::STREAMQ, Attr::INITQ}) {
        if (!definition.text(attribute).empty() && changes(attribute)) {
            authorizer_.require(principal, Right::Put, ObjectKind::LocalQueue, definition.text(attribute));
        }
    }
}

void ObjectCommands::shareTopics(const std::vector<Definition>& topics) {
    for (const Definition* moved : topicObjects_.share(topics)) {
        const AnchorPlan plan{moved->name, std::string(moved->text(Attr::TOPICSTR))};
        jobs_.start(std::make_unique<AnchorMove>(*this, plan, [this, plan] {
            if (topicObjects_.wholeTopic(plan.object, {}) != plan.string) {
                throw Refusal(Reason::ObjectChanged, "topic object {} has changed again", plan.object);
            }
        }));
    }
}

void ObjectCommands::restore() {
    for (const Record& stored : queues_.services().journal.takeRecovered(record::anchorMove)) {
        auto move = std::make_unique<AnchorMove>(*this, AnchorPlan::decode(stored.value), nullptr);
        move->resume();
        jobs_.add(std::move(move));
    }
}

} // namespace orchard::core
