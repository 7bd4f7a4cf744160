// DUMP QMGR: the configuration as a script, with one record for each command.

#include "commands/families.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::ValueType;

constexpr std::string_view nextLine = " +\n   ";

std::string parameterFor(const core::Attribute& attribute, std::string_view value) {
    const std::string name(attribute.name());
    switch (attribute.domain.type) {
    case ValueType::Flag:
        return value == "YES" ? name : "NO" + name;
    case ValueType::Text:
    case ValueType::Name:
        return name + '(' + admin::quoted(value) + ')';
    case ValueType::Names:
    case ValueType::Texts: {
        std::vector<std::string> items = api::split(value, ",");
        std::ranges::transform(items, items.begin(), [](const std::string& item) { return admin::quoted(item); });
        return name + '(' + (items.empty() ? "''" : api::joined(items, std::string(nextLine) + ',')) + ')';
    }
    default:
        return name + '(' + (value.empty() ? "''" : std::string(value)) + ')';
    }
}

std::string opening(std::string_view verb, const Definition& object) {
    const std::string text = std::string(verb) + ' ' + std::string(typeOf(object.kind).word);
    return object.kind == ObjectKind::QueueManager ? text : text + '(' + admin::quoted(object.name) + ')';
}

class Dump {
public:
    explicit Dump(const Job& job) : job_(job), objects_(job.manager.objects()) {}

    Reply write() {
        job_.authorizeOnManager(Right::Display);
        add(fmt::format("* The configuration of queue manager {}. Load it with: orchard mqsc -f FILE",
                        job_.manager.name()));
        const std::vector<Definition> subscriptions = prepareSubscriptions();
        for (const ObjectType& type : objectTypes()) {
            writeObjects(type);
        }
        for (const Definition& subscription : subscriptions) {
            define(subscription);
        }
        for (const std::string& command : afterwards_) {
            add(command);
        }
        writeSecurity();
        return std::move(reply_);
    }

private:
    void add(std::string text) { reply_.records.push_back({std::move(text), {}}); }

    /// The default object comes first, because the others omit some attributes that they inherit from it.
    void writeObjects(const ObjectType& type) {
        std::vector<const Definition*> objects = objects_.list(type.kind);
        std::ranges::stable_partition(objects, [&](const Definition* each) {
            return each->name == defaultObjectOf(type, each->text(Attr::CHLTYPE));
        });
        for (const Definition& shipped : core::systemObjects()) {
            if (const Definition* now = objects_.find(shipped.kind, shipped.name);
                shipped.kind == type.kind && (now == nullptr || now->kind != shipped.kind)) {
                add(fmt::format("{}{} IGNSTATE(YES)", opening("DELETE", shipped),
                                type.kind == ObjectKind::ClientChannel ? " CHLTABLE(CLNTTBL)" : ""));
            }
        }
        for (const Definition* object : objects) {
            const bool isTransient = object->state.isManaged || !object->state.rare->setAside.empty() ||
                                     (type.kind == ObjectKind::LocalQueue && object->is(Attr::DEFTYPE, "TEMPDYN"));
            if (!isTransient) {
                const auto relaxed = relaxed_.find({type.kind, object->name});
                define(relaxed != relaxed_.end() ? relaxed->second : *object);
            }
        }
    }

    void define(const Definition& object) {
        job_.authorize(Right::Display, object.kind, object.name);
        const bool isManager = object.kind == ObjectKind::QueueManager;
        const Definition* defaults =
            objects_.find(object.kind, defaultObjectOf(typeOf(object.kind), object.text(Attr::CHLTYPE)));
        const bool isInFull = defaults == nullptr || defaults->name == object.name;
        std::string text = opening(isManager ? "ALTER" : "DEFINE", object);
        for (const core::Attribute* attribute : core::attributesOf(object.kind)) {
            const std::string_view value = object.text(attribute->id);
            const bool isNoise =
                !isInFull && attribute->effect == core::Effect::None && value == defaults->text(attribute->id);
            if (attribute->access != core::Access::ReadOnly && attribute->appliesTo(object) && !isNoise) {
                text.append(nextLine).append(parameterFor(*attribute, value));
            }
        }
        add(text.append(nextLine).append(isManager ? "FORCE" : "REPLACE"));
    }

    /// Without password hashes, because a dump is often kept where many can read it. Loading it leaves them alone.
    void writeSecurity() {
        const core::Security& security = job_.manager.security();
        for (const Definition* user : security.list(ObjectKind::User)) {
            add(fmt::format("SET USER({}){}", admin::quoted(user->name),
                            parameters(*user, {Attr::DESCR, Attr::GROUPS})));
        }
        for (const Definition* rule : security.list(ObjectKind::ChannelRule)) {
            add(fmt::format("SET CHLAUTH({}){}{}{}ACTION(REPLACE)", admin::quoted(rule->name),
                            parameters(*rule, {Attr::TYPE}), parameters(*rule, parametersOf(*rule)), nextLine));
        }
        for (const Definition* record : security.list(ObjectKind::AuthorityRecord)) {
            add(fmt::format("SET AUTHREC PROFILE({}) OBJTYPE({}){}{}({}){}AUTHRMV(ALL) AUTHADD({})",
                            admin::quoted(record->name), record->text(Attr::OBJTYPE), nextLine,
                            record->text(Attr::ENTTYPE), admin::quoted(record->text(Attr::ENTITY)), nextLine,
                            record->text(Attr::AUTHLIST)));
        }
    }

    static std::string parameters(const Definition& object, const std::vector<Attr>& ids) {
        std::string text;
        for (const Attr id : ids) {
            text.append(nextLine).append(parameterFor(*core::findAttribute(object.kind, id), object.text(id)));
        }
        return text;
    }

    std::vector<Definition> prepareSubscriptions() {
        std::vector<Definition> definitions;
        for (const auto& [id, subscription] : job_.manager.subscriptions().all()) {
            if (subscription->definition().is(Attr::SUBTYPE, "ADMIN")) {
                definitions.push_back(loadable(*subscription));
            }
        }
        std::ranges::sort(definitions, {}, &Definition::name);
        return definitions;
    }

    /// Settings changed since a subscription was made may now forbid it, so the script relaxes them while it loads.
    Definition loadable(const core::Subscription& subscription) {
        const core::SubscriptionSettings& settings = subscription.settings();
        Definition definition = subscription.definition();
        relax(objects_.queueManager(), Attr::PSMODE, "DISABLED", "ENABLED");
        const core::TopicNode& node = job_.manager.topics().nearest(api::joined(settings.pattern.stem(), "/"));
        relaxTopic(node, Attr::SUB, "DISABLED", "ENABLED");
        relaxTopic(node, Attr::DURSUB, "NO", "YES");
        if (!stillNamesItsTopic(subscription)) {
            definition.set(Attr::TOPICOBJ, "");
            definition.set(Attr::TOPICSTR, settings.topic);
        }
        if (settings.managed) {
            definition.set(Attr::DEST, "");
        } else if (objects_.find(ObjectKind::LocalQueue, settings.queue) == nullptr &&
                   (settings.manager.empty() || settings.manager == job_.manager.name())) {
            const Definition queue{ObjectKind::LocalQueue, std::string(settings.queue), {}};
            if (afterwards_.insert(opening("DELETE", queue) + " PURGE").second) {
                add(opening("DEFINE", queue));
            }
        }
        return definition;
    }

    bool stillNamesItsTopic(const core::Subscription& subscription) const {
        const Definition& definition = subscription.definition();
        try {
            return job_.manager.topicObjects().wholeTopic(definition.text(Attr::TOPICOBJ),
                                                          definition.text(Attr::TOPICSTR)) ==
                   subscription.settings().topic;
        } catch (const Refusal&) {
            return false;
        }
    }

    void relaxTopic(const core::TopicNode& node, Attr attribute, const std::string& forbids, std::string_view allows) {
        if (const Definition* source =
                objects_.find(ObjectKind::Topic, core::TopicTree::resolve(node, attribute).source)) {
            relax(*source, attribute, forbids, allows);
        }
    }

    void relax(const Definition& object, Attr attribute, const std::string& forbids, std::string_view allows) {
        if (object.is(attribute, forbids)) {
            relaxed_.try_emplace({object.kind, object.name}, object).first->second.set(attribute, allows);
            afterwards_.insert(fmt::format("{} {}({})", opening("ALTER", object), nameOf(attribute), forbids));
        }
    }

    const Job& job_;
    const core::Objects& objects_;
    std::map<std::pair<ObjectKind, std::string>, Definition> relaxed_;
    std::set<std::string> afterwards_;
    Reply reply_;
};

} // namespace

void addDumpCommand(std::vector<Form>& forms) {
    const auto dump = [](const Job& job) { return Dump(job).write(); };
    forms.push_back({.title = "DUMP QMGR", .naming = Naming::None, .run = dump});
}

} // namespace orchard::admin
