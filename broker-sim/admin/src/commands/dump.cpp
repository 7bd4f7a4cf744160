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

/// Goes through the configuration three times: for authority, so that a refusal comes before any text; for what the
/// subscriptions need; and to write it. Each stage keeps its place by name.
class Dump {
public:
    explicit Dump(const Job& job) : job_(job), objects_(job.manager.objects()), memory_(job.manager.env().memory) {
        const auto authorize = [this](const Definition& each) { job_.authorize(Right::Display, each.kind, each.name); };
        job_.authorizeOnManager(Right::Display);
        for (const ObjectType& type : objectTypes()) {
            overObjects(type.kind, authorize);
        }
        overSubscriptions([authorize](const core::Subscription& each) { authorize(each.definition()); });
        once([this] {
            add(fmt::format("* The configuration of queue manager {}. Load it with: orchard mqsc -f FILE",
                            job_.manager.name()));
        });
        overSubscriptions([this](const core::Subscription& each) { prepareFor(each); });
        for (const ObjectType& type : objectTypes()) {
            once([this, &type] { writeSystemObjects(type); });
            overObjects(type.kind, [this, &type](const Definition& each) {
                if (!isDefault(type, each)) {
                    defineRelaxed(each);
                }
            });
        }
        overSubscriptions([this](const core::Subscription& each) { define(loadable(each)); });
        stages_.emplace_back([this] {
            if (!afterwards_.empty()) {
                add(std::move(afterwards_.extract(afterwards_.begin()).value()));
            }
            return !afterwards_.empty();
        });
        for (const ObjectKind kind : {ObjectKind::User, ObjectKind::ChannelRule, ObjectKind::AuthorityRecord}) {
            overSecurity(kind);
        }
    }

    /// As a Listing::Step.
    bool step(Listing& listing) {
        constexpr int itemsPassedOver = 8;
        listing_ = &listing;
        hasWritten_ = false;
        for (int items = 0; items < itemsPassedOver && !hasWritten_ && !stages_.empty(); ++items) {
            if (!stages_.front()()) {
                stages_.pop_front();
            }
        }
        memory_.resize(afterwards_.size() * lineCost);
        return !stages_.empty();
    }

private:
    /// Takes one item, and returns false if none is left.
    using Stage = std::function<bool()>;
    static constexpr std::size_t lineCost = core::treeNodeCost<std::string> + core::heapCost(80);

    void add(std::string text) {
        listing_->addText(std::move(text));
        hasWritten_ = true;
    }

    void once(const std::function<void()>& action) {
        stages_.emplace_back([action] {
            action();
            return false;
        });
    }

    /// Without those that go with a subscription or a connection.
    void overObjects(ObjectKind kind, const std::function<void(const Definition&)>& visit) {
        if (kind == ObjectKind::QueueManager) {
            once([this, visit] { visit(objects_.queueManager()); });
            return;
        }
        stages_.emplace_back([this, kind, visit, name = std::string()]() mutable {
            const Definition* object = objects_.after(kind, name);
            if (object == nullptr) {
                return false;
            }
            name = object->name;
            if (object->kind == kind && !isTransient(*object)) {
                visit(*object);
            }
            return true;
        });
    }

    /// Only those that DEFINE SUB has made.
    void overSubscriptions(const std::function<void(const core::Subscription&)>& visit) {
        stages_.emplace_back([this, visit, last = std::pair<std::string, std::string>()]() mutable {
            const core::Subscription* next = job_.manager.subscriptions().after({last.first, last.second});
            if (next == nullptr) {
                return false;
            }
            last = std::pair(next->definition().name, next->definition().text(Attr::SUBID));
            if (next->definition().is(Attr::SUBTYPE, "ADMIN")) {
                visit(*next);
            }
            return true;
        });
    }

    void overSecurity(ObjectKind kind) {
        stages_.emplace_back([this, kind, key = std::string()]() mutable {
            const Definition* next = job_.manager.security().after(kind, key);
            if (next != nullptr) {
                key = core::Security::keyOf(*next);
                add(securityCommand(*next));
            }
            return next != nullptr;
        });
    }

    static bool isTransient(const Definition& object) {
        return object.state.isManaged || !object.state.rare->setAside.empty() ||
               (object.kind == ObjectKind::LocalQueue && object.is(Attr::DEFTYPE, "TEMPDYN"));
    }

    static bool isDefault(const ObjectType& type, const Definition& object) {
        return object.name == defaultObjectOf(type, object.text(Attr::CHLTYPE));
    }

    /// The default objects come first, because the others omit some attributes that they inherit from them.
    void writeSystemObjects(const ObjectType& type) {
        std::map<std::string_view, const Definition*> defaults;
        for (const Definition& shipped : core::systemObjects()) {
            if (const Definition* now = objects_.find(type.kind, shipped.name);
                now != nullptr && now->kind == type.kind) {
                if (isDefault(type, *now) && !isTransient(*now)) {
                    defaults.emplace(now->name, now);
                }
            } else if (shipped.kind == type.kind) {
                add(fmt::format("{}{} IGNSTATE(YES)", opening("DELETE", shipped),
                                type.kind == ObjectKind::ClientChannel ? " CHLTABLE(CLNTTBL)" : ""));
            }
        }
        for (const auto& [name, object] : defaults) {
            defineRelaxed(*object);
        }
    }

    void defineRelaxed(const Definition& object) {
        const auto relaxed = relaxed_.find({object.kind, object.name});
        define(relaxed != relaxed_.end() ? relaxed->second : object);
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
                attribute->effect == core::Effect::Discarded ||
                (!isInFull && attribute->effect == core::Effect::None && value == defaults->text(attribute->id));
            if (attribute->access != core::Access::ReadOnly && attribute->appliesTo(object) && !isNoise) {
                text.append(nextLine).append(parameterFor(*attribute, value));
            }
        }
        add(text.append(nextLine).append(isManager ? "FORCE" : "REPLACE"));
    }

    /// Without password hashes, because a dump is often kept where many can read it. Loading it leaves them alone.
    static std::string securityCommand(const Definition& entry) {
        const std::string name = admin::quoted(entry.name);
        switch (entry.kind) {
        case ObjectKind::User:
            return fmt::format("SET USER({}){}", name, parameters(entry, {Attr::DESCR, Attr::GROUPS}));
        case ObjectKind::ChannelRule:
            return fmt::format("SET CHLAUTH({}){}{}{}ACTION(REPLACE)", name, parameters(entry, {Attr::TYPE}),
                               parameters(entry, parametersOf(entry)), nextLine);
        default:
            return fmt::format("SET AUTHREC PROFILE({}) OBJTYPE({}){}{}({}){}AUTHRMV(ALL) AUTHADD({})", name,
                               entry.text(Attr::OBJTYPE), nextLine, entry.text(Attr::ENTTYPE),
                               admin::quoted(entry.text(Attr::ENTITY)), nextLine, entry.text(Attr::AUTHLIST));
        }
    }

    static std::string parameters(const Definition& object, const std::vector<Attr>& ids) {
        std::string text;
        for (const Attr id : ids) {
            text.append(nextLine).append(parameterFor(*core::findAttribute(object.kind, id), object.text(id)));
        }
        return text;
    }

    /// Settings changed since a subscription was made may now forbid it, so the script relaxes them while it loads.
    void prepareFor(const core::Subscription& subscription) {
        const core::SubscriptionSettings& settings = subscription.settings();
        relax(objects_.queueManager(), Attr::PSMODE, "DISABLED", "ENABLED");
        const core::TopicNode& node = job_.manager.topics().nearest(api::joined(settings.pattern.stem(), "/"));
        relaxTopic(node, Attr::SUB, "DISABLED", "ENABLED");
        relaxTopic(node, Attr::DURSUB, "NO", "YES");
        if (!settings.managed && objects_.find(ObjectKind::LocalQueue, settings.queue) == nullptr &&
            (settings.manager.empty() || settings.manager == job_.manager.name())) {
            const Definition queue{ObjectKind::LocalQueue, std::string(settings.queue), {}};
            if (afterwards_.insert(opening("DELETE", queue) + " PURGE").second) {
                add(opening("DEFINE", queue));
            }
        }
    }

    Definition loadable(const core::Subscription& subscription) const {
        Definition definition = subscription.definition();
        if (!stillNamesItsTopic(subscription)) {
            definition.set(Attr::TOPICOBJ, "");
            definition.set(Attr::TOPICSTR, subscription.settings().topic);
        }
        if (subscription.settings().managed) {
            definition.set(Attr::DEST, "");
        }
        return definition;
    }

    bool stillNamesItsTopic(const core::Subscription& subscription) const {
        const Definition& definition = subscription.definition();
        try {
            const std::string_view anchor = definition.text(Attr::TOPICOBJ);
            return job_.manager.topicObjects().wholeTopic(anchor, definition.text(Attr::TOPICSTR)) ==
                       subscription.settings().topic ||
                   job_.manager.objectCommands().isMoving(anchor);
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
    core::MemoryShare memory_;
    std::deque<Stage> stages_;
    /// These two are of the present step.
    Listing* listing_ = nullptr;
    bool hasWritten_ = false;
};

} // namespace

void addDumpCommand(std::vector<Form>& forms) {
    const auto dump = [](const Job& job) {
        return Listing(job, 0, {}, false)
            .walk(std::bind_front(&Dump::step, std::make_shared<Dump>(job)),
                  [](Listing& listing) { return listing.finish({Reason::CommandFailed, "the dump is empty"}); });
    };
    forms.push_back({.title = "DUMP QMGR", .naming = Naming::None, .run = dump});
}

} // namespace orchard::admin
