#include "commands/families.hpp"

namespace orchard::admin {
namespace {

/// The function with its type filled in. Rows of the table last as long as the program.
std::function<Reply(const Job&)> bound(Reply (*function)(const Job&, const ObjectType&), const ObjectType& type) {
    return [function, &type](const Job& job) { return function(job, type); };
}

void addForms(std::vector<Form>& forms, const ObjectType& type) {
    // MQ wants FORCE for a change that affects open handles. Orchard leaves those as they are, and needs none.
    constexpr Option force{"FORCE", aFlag};
    const bool isManager = type.kind == ObjectKind::QueueManager;
    forms.push_back({.title = fmt::format("ALTER {}", type.word),
                     .naming = isManager ? Naming::None : Naming::Object,
                     .when = type.when,
                     .sets = type.kind,
                     .options = isManager || core::isQueue(type.kind) ? std::vector{force} : std::vector<Option>{},
                     .run = bound(alterObject, type)});
    if (isManager) {
        return;
    }
    forms.push_back({.title = fmt::format("DEFINE {}", type.word),
                     .when = type.when,
                     .sets = type.kind,
                     .options = {{"LIKE", aName}, replace},
                     .required = type.required.empty() ? std::vector<std::string_view>{} : std::vector{type.required},
                     .run = bound(defineObject, type)});
    forms.push_back({.title = fmt::format("DELETE {}", type.word),
                     .when = type.when.parameter.empty() ? type.when : When{"CHLTABLE", "CLNTTBL"},
                     .options = {ignoreState, {"AUTHREC", yesOrNo}},
                     .run = bound(deleteObject, type)});
    if (type.kind == ObjectKind::LocalQueue) {
        forms.back().options.push_back({"PURGE", aFlag, true});
    } else if (type.word == "CHANNEL") {
        forms.back().options.push_back({"CHLTABLE", oneOf("QMGRTBL CLNTTBL")});
    }
}

} // namespace

Definition templateFor(const Job& job, const ObjectType& type) {
    if (const std::string_view model = job.request.option("LIKE"); !model.empty()) {
        job.authorize(Right::Display, type.kind, model);
        return settableCopy(requireObject(job, type.kind, model), job.name());
    }
    const Definition* defaults =
        job.manager.objects().find(type.kind, defaultObjectOf(type, job.request.attribute(Attr::CHLTYPE)));
    return defaults != nullptr && defaults->kind == type.kind ? settableCopy(*defaults, job.name())
                                                              : Definition{type.kind, job.name(), {}};
}

Reply defineObject(const Job& job, const ObjectType& type) {
    const bool exists = job.manager.objects().find(type.kind, job.name()) != nullptr;
    const bool replaces = job.request.says("REPLACE");
    job.authorize(exists && replaces ? Right::Change : Right::Create, type.kind, job.name());
    if (exists && !replaces) {
        requireObject(job, type.kind, job.name());
        if (job.onExisting == OnExisting::Skip) {
            return skippedAsExisting(type, job.name());
        }
        throw Refusal(Reason::ObjectAlreadyExists, "Orchard {} {} already exists; add REPLACE, or use ALTER", type.noun,
                      job.name());
    }
    Definition definition = templateFor(job, type);
    applyAttributes(job.request, definition);
    const auto progress = job.manager.objectCommands().define(job.principal, std::move(definition), replaces, job.pace);
    const auto report = [&job, &type] { return confirmation(job, type, type.created, "created"); };
    return progress ? job.await(progress, report) : report();
}

Reply alterObject(const Job& job, const ObjectType& type) {
    const std::string name = type.kind == ObjectKind::QueueManager ? job.manager.name() : job.name();
    job.authorize(Right::Change, type.kind, name);
    Definition definition = requireObject(job, type.kind, name);
    const bool hadLogins = !job.manager.objects().queueManager().text(Attr::CONNAUTH).empty();
    applyAttributes(job.request, definition);
    job.manager.objectCommands().define(job.principal, std::move(definition), true);
    Reply reply = confirmation(job, type, type.changed, "changed");
    if (!hadLogins && !job.manager.objects().queueManager().text(Attr::CONNAUTH).empty() &&
        job.manager.security().list(ObjectKind::User).empty()) {
        reply.records.push_back(notice(NoUser, "Logins are now on, but there is no user who could log in. Add one with "
                                               "orchard user, on the queue manager's machine."));
    }
    return reply;
}

Reply deleteObject(const Job& job, const ObjectType& type) {
    job.authorize(Right::Delete, type.kind, job.name());
    if (job.request.says("IGNSTATE") && job.manager.objects().find(type.kind, job.name()) == nullptr) {
        return success(Skipped, fmt::format("Orchard {} {} does not exist.", type.noun, job.name()));
    }
    requireObject(job, type.kind, job.name());
    if (type.kind == ObjectKind::Listener && job.host.listenerPort(job.name())) {
        throw Refusal(Reason::ObjectInUse, "Listener {} is running; stop it first", job.name());
    }
    const std::size_t messages =
        type.kind == ObjectKind::LocalQueue ? job.manager.queues().find(job.name())->status().depth : 0;
    job.manager.objectCommands().remove(job.principal, type.kind, job.name(), job.request.says("PURGE"));
    if (job.request.option("AUTHREC") != "NO") {
        job.manager.security().forgetObject(type.kind, job.name());
    }
    if (type.kind == ObjectKind::Channel) {
        job.host.startChannel(job.name()); // Else a later channel of this name would start out stopped.
    }
    return withDestroyed(success(type.deleted, fmt::format("Orchard {} deleted.", type.noun)), messages);
}

void addDefiningCommands(std::vector<Form>& forms) {
    for (const ObjectType& type : objectTypes()) {
        if (type.kind != ObjectKind::Subscription) {
            addForms(forms, type);
        }
    }
}

} // namespace orchard::admin
