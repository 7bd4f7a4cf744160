#include "commands/object_types.hpp"

namespace orchard::admin {
namespace {

constexpr When ofClientType{"CHLTYPE", "CLNTCONN"};
constexpr ObjectType types[] = {
    {ObjectKind::QueueManager, "QMGR", "QMNAME", "queue manager", "", 0, 8005, 0, 8408},
    {ObjectKind::LocalQueue, "QLOCAL", "QUEUE", "queue", "SYSTEM.DEFAULT.LOCAL.QUEUE", 8006, 8008, 8007, 8409},
    {ObjectKind::ModelQueue, "QMODEL", "QUEUE", "queue", "SYSTEM.DEFAULT.MODEL.QUEUE", 8006, 8008, 8007, 8409},
    {ObjectKind::AliasQueue, "QALIAS", "QUEUE", "queue", "SYSTEM.DEFAULT.ALIAS.QUEUE", 8006, 8008, 8007, 8409},
    {ObjectKind::RemoteQueue, "QREMOTE", "QUEUE", "queue", "SYSTEM.DEFAULT.REMOTE.QUEUE", 8006, 8008, 8007, 8409},
    {ObjectKind::CommInfo, "COMMINFO", "COMMINFO", "comminfo", "SYSTEM.DEFAULT.COMMINFO.MULTICAST", 8858, 8859, 8860,
     8861},
    {ObjectKind::Topic, "TOPIC", "TOPIC", "topic", "SYSTEM.DEFAULT.TOPIC", 8690, 8691, 8624, 8633, "TOPICSTR"},
    {ObjectKind::Channel, "CHANNEL", "CHANNEL", "channel", "SYSTEM.DEF.SVRCONN", 8014, 8016, 8015, 8414, "CHLTYPE"},
    {ObjectKind::ClientChannel, "CHANNEL", "CHANNEL", "channel", "SYSTEM.DEF.CLNTCONN", 8014, 8016, 8015, 8414, "",
     ofClientType},
    {ObjectKind::Listener, "LISTENER", "LISTENER", "listener", "SYSTEM.DEFAULT.LISTENER.TCP", 8626, 8623, 8628, 8630},
    {ObjectKind::Namelist, "NAMELIST", "NAMELIST", "namelist", "SYSTEM.DEFAULT.NAMELIST", 8552, 8551, 8553, 8550},
    {ObjectKind::Service, "SERVICE", "SERVICE", "service", "SYSTEM.DEFAULT.SERVICE", 8625, 8622, 8627, 8629},
    {ObjectKind::Process, "PROCESS", "PROCESS", "process", "SYSTEM.DEFAULT.PROCESS", 8010, 8012, 8011, 8407},
    {ObjectKind::AuthInfo, "AUTHINFO", "AUTHINFO", "authentication information", "SYSTEM.DEFAULT.AUTHINFO.IDPWOS", 8563,
     8567, 8564, 8566, "AUTHTYPE"},
    {ObjectKind::Subscription, "SUB", "SUB", "subscription", "SYSTEM.DEFAULT.SUB", 8094, 8093, 8095, 8096},
};

bool switchesOff(std::string_view value) {
    return value.empty() || isKeywordOf("NO NONE DISABLED ASPARENT", value);
}

} // namespace

std::span<const ObjectType> objectTypes() {
    return types;
}

const ObjectType& typeOf(ObjectKind kind) {
    return *std::ranges::find(types, kind, &ObjectType::kind);
}

std::string_view defaultObjectOf(const ObjectType& type, std::string_view channelType) {
    if (type.kind != ObjectKind::Channel) {
        return type.defaultObject;
    }
    // These are not shipped, since their types cannot be used. A dump of an IBM queue manager defines them.
    for (const auto& [unserved, name] :
         {std::pair("SVR", "SYSTEM.DEF.SERVER"), std::pair("RQSTR", "SYSTEM.DEF.REQUESTER"),
          std::pair("AMQP", "SYSTEM.DEF.AMQP")}) {
        if (channelType == unserved) {
            return name;
        }
    }
    const auto isOfType = [&](const Definition& each) {
        return each.kind == type.kind && each.is(Attr::CHLTYPE, channelType);
    };
    return std::ranges::find_if(core::systemObjects(), isOfType)->name;
}

Refusal notFound(std::string_view noun, std::string_view name) {
    return {Reason::UnknownObjectName, fmt::format("Orchard {} {} not found", noun, name)};
}

const Definition& requireObject(const Job& job, ObjectKind kind, std::string_view name) {
    const Definition* found = job.manager.objects().find(kind, name);
    if (found == nullptr) {
        throw notFound(typeOf(kind).noun, name);
    }
    if (found->kind != kind) {
        throw Refusal(Reason::QTypeError, "{} is a {}, not a {}", found->name, typeOf(found->kind).word,
                      typeOf(kind).word);
    }
    return *found;
}

const Definition& objectToControl(const Job& job, ObjectKind kind) {
    const std::string name = job.request.name.value_or(std::string(typeOf(kind).defaultObject));
    job.authorize(Right::Control, kind, name);
    return requireObject(job, kind, name);
}

Definition settableCopy(const Definition& original, std::string name) {
    Definition copy{original.kind, std::move(name), original.attributes};
    copy.attributes.eraseIf([&](const auto& item) {
        const core::Attribute* row = core::findAttribute(original.kind, item.first);
        return row == nullptr || row->access == core::Access::ReadOnly;
    });
    return copy;
}

void applyAttributes(const Request& request, Definition& definition) {
    for (const auto& [id, value] : request.attributes) {
        const core::Effect effect = core::findAttribute(definition.kind, id)->effect;
        if (effect == core::Effect::Unsupported && !switchesOff(value)) {
            throw notYetSupported(fmt::format("{}({})", nameOf(id), value));
        }
        if (effect != core::Effect::Discarded) {
            definition.set(id, value);
        }
    }
    for (const auto& [id, value] : request.attributes) {
        // Scripts that serve several types state that what a type lacks is off.
        const bool isOff = value.empty() || (id == Attr::DISCINT && value == "0");
        if (!core::findAttribute(definition.kind, id)->appliesTo(definition) && !isOff) {
            const Attr type = core::typeAttributeOf(definition.kind).value();
            throw Refusal(Reason::CommandFailed, "{} does not go with {}({})", nameOf(id), nameOf(type),
                          definition.text(type));
        }
    }
}

Reply confirmation(const Job& job, const ObjectType& type, int number, std::string_view done) {
    const Request& request = job.request;
    Reply reply = success(number, fmt::format("Orchard {} {}.", type.noun, done));
    for (const auto& [id, value] : request.attributes) {
        if (core::findAttribute(type.kind, id)->effect == core::Effect::Discarded && !value.empty()) {
            reply.records.push_back(
                notice(Unusable, fmt::format("{} is not kept, as Orchard has no use for it.", nameOf(id))));
        }
    }
    if (type.kind == ObjectKind::Service) {
        reply.records.push_back(
            notice(NoEffect, "A service is stored and displayed, but has no effect: Orchard never starts a program."));
        return reply;
    }
    if (type.kind == ObjectKind::ClientChannel) {
        reply.records.push_back(notice(NoEffect, "A CLNTCONN channel is stored and displayed, but has no effect: a "
                                                 "client reads its own directory, or a channel table in JSON."));
        return reply;
    }
    if (const std::string_view queue = request.attribute(Attr::BOQNAME); !queue.empty()) {
        try {
            job.manager.resolver().findTarget(queue, {});
        } catch (const Refusal& refusal) {
            reply.records.push_back(
                notice(Unusable, fmt::format("BOQNAME takes no messages yet: {}.", refusal.what())));
        }
    }
    const Definition* stored = job.manager.objects().find(type.kind, job.name());
    if (const std::string why = stored != nullptr ? core::whyUnusable(*stored) : ""; !why.empty()) {
        reply.records.push_back(
            notice(Unusable, fmt::format("{} is stored, but is refused when it is used: {}.", job.name(), why)));
        return reply;
    }
    std::vector<std::string> inert;
    for (const auto& [id, value] : request.attributes) {
        const core::Attribute& row = *core::findAttribute(type.kind, id);
        if ((stored != nullptr ? row.effectOn(*stored) : row.effect) == core::Effect::None) {
            inert.emplace_back(nameOf(id));
        }
    }
    if (!inert.empty()) {
        const char* state =
            inert.size() == 1 ? "is stored and displayed, but has" : "are stored and displayed, but have";
        reply.records.push_back(notice(NoEffect, fmt::format("{} {} no effect.", api::joined(inert, ", "), state)));
    }
    return reply;
}

Reply skippedAsExisting(const ObjectType& type, std::string_view name) {
    return success(Skipped, fmt::format("Orchard {} {} already exists, and is left as it is.", type.noun, name));
}

} // namespace orchard::admin
