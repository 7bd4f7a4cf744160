// Starting and stopping: listeners, services, and the state of the queue manager itself.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

/// No failure in a start-up script, which may start a listener that has already started with the queue manager.
Reply alreadyInState(const Job& job, int number, const std::string& text) {
    if (job.request.says("IGNSTATE") || job.onExisting == OnExisting::Skip) {
        return success(Skipped, text + '.');
    }
    return failure({Reason::CommandFailed, text + "; IGNSTATE(YES) accepts that"}, number);
}

Reply startListener(const Job& job) {
    const Definition& listener = objectToControl(job, ObjectKind::Listener);
    if (job.host.listenerPort(listener.name)) {
        return alreadyInState(job, 8730, fmt::format("Listener {} is already active", listener.name));
    }
    job.host.startListener(listener);
    return success(8021, "Orchard listener started.");
}

Reply stopListener(const Job& job) {
    // IBM's container starts with a listener of this name.
    if (job.name() == "SYSTEM.LISTENER.TCP.1" &&
        job.manager.objects().find(ObjectKind::Listener, job.name()) == nullptr) {
        job.authorize(Right::Control, ObjectKind::Listener, job.name());
        return {{notice(Unusable, "There is no such listener. The port of orchard serve --listen stays open.")}};
    }
    const Definition& listener = objectToControl(job, ObjectKind::Listener);
    if (!job.host.listenerPort(listener.name)) {
        return alreadyInState(job, 8731, fmt::format("Listener {} is not active", listener.name));
    }
    job.host.stopListener(listener.name);
    return success(8706, "Orchard listener stopped.");
}

Reply displayListeners(const Job& job) {
    Listing listing(job, 8631, "listener status", false);
    for (const Definition* listener : job.manager.objects().list(ObjectKind::Listener)) {
        const std::optional<std::uint16_t> port = job.host.listenerPort(listener->name);
        if (port && job.names(listener->name) && listing.mayShow(listener->kind, listener->name)) {
            Row row = attributesRow(*listener);
            row["LISTENER"] = listener->name;
            row["STATUS"] = "RUNNING";
            row["PORT"] = std::to_string(*port);
            listing.add(row);
        }
    }
    return listing.finish(notFound("running listener", job.name()));
}

Reply controlService(const Job& job) {
    objectToControl(job, ObjectKind::Service);
    return {{notice(NoEffect, job.request.form->title + " has no effect: Orchard never starts a program.")}};
}

Reply displayServices(const Job& job) {
    throw notFound("running service", job.name());
}

Reply displayManager(const Job& job) {
    job.authorizeOnManager(Right::Display);
    Listing listing(job, 8705, "queue manager status", false);
    Row row{{"QMNAME", job.manager.name()},
            {"STATUS", "RUNNING"},
            {"CONNS", std::to_string(job.manager.sessions().size())},
            {"CHINIT", "RUNNING"},
            {"CMDSERV", "RUNNING"}};
    setMoment(row, "STARTDA", "STARTTI", job.manager.env().startedAt);
    // Tools expect the sizes of the log extents that MQ keeps, and the store keeps none.
    for (const char* size : {"ARCHSZ", "RECSZ", "REUSESZ"}) {
        row[size] = "0";
    }
    listing.add(row);
    return listing.finish(notFound("queue manager", job.manager.name()));
}

Reply refreshEvents(const Job& job) {
    job.authorizeOnManager(Right::Change);
    if (!job.manager.events().enabled().configuration) {
        throw Refusal(Reason::CommandFailed,
                      "Configuration events are off; ALTER QMGR CONFIGEV(ENABLED) turns them on");
    }
    std::vector<ObjectKind> kinds;
    const std::string_view wanted = job.request.option("OBJECT", "ALL");
    for (const ObjectType& type : objectTypes()) {
        if (wanted == "ALL" || wanted == type.word || (wanted == "QUEUE" && core::isQueue(type.kind))) {
            kinds.push_back(type.kind);
        }
    }
    const auto step = [&job, kinds, name = std::string()](Listing& listing) mutable {
        const core::Objects& objects = job.manager.objects();
        const ObjectKind kind = kinds.back();
        const Definition* next = kind != ObjectKind::QueueManager ? objects.after(kind, name)
                                 : name.empty()                   ? &objects.queueManager()
                                                                  : nullptr;
        name = next != nullptr ? next->name : "";
        if (next == nullptr) {
            kinds.pop_back();
        } else if (next->kind == kind && (kind != ObjectKind::LocalQueue || !next->is(Attr::DEFTYPE, "TEMPDYN")) &&
                   (kind == ObjectKind::QueueManager || matchesGeneric(job.request.option("NAME", "*"), name))) {
            job.manager.events().raiseConfiguration(job.manager.env(), job.principal, next, next);
            listing.spend(4);
        }
        return !kinds.empty();
    };
    return Listing(job, 8560, "queue manager", true).walk(step, [](Listing&) {
        return success(8560, "Orchard configuration events raised.");
    });
}

Reply ping(const Job& job) {
    job.authorizeOnManager(Right::Display);
    return success(8415, "Ping of the queue manager complete.");
}

} // namespace

void addControlCommands(std::vector<Form>& forms) {
    constexpr Heading status{"STATUS", oneOf("RUNNING"), true};
    forms.push_back(
        {.title = "START LISTENER", .nameIsOptional = true, .options = {ignoreState}, .run = startListener});
    forms.push_back({.title = "STOP LISTENER", .options = {ignoreState}, .run = stopListener});
    forms.push_back({.title = "DISPLAY LSSTATUS",
                     .naming = Naming::Generic,
                     .headings = {{"LISTENER", aName, true},
                                  status,
                                  {"PORT", aCount},
                                  {"CONTROL", oneOf("MANUAL QMGR STARTONLY")},
                                  {"DESCR", aText},
                                  {"IPADDR", aText},
                                  {"TRPTYPE", oneOf("TCP")}},
                     .run = displayListeners});
    forms.push_back({.title = "START SERVICE", .options = {ignoreState}, .run = controlService});
    forms.push_back({.title = "STOP SERVICE", .options = {ignoreState}, .run = controlService});
    forms.push_back({.title = "DISPLAY SVSTATUS",
                     .naming = Naming::Generic,
                     .headings = {{"SERVICE", aName, true}, status},
                     .run = displayServices});
    forms.push_back({.title = "DISPLAY QMSTATUS",
                     .naming = Naming::None,
                     .headings = {{"QMNAME", aName, true},
                                  status,
                                  {"CONNS", aCount},
                                  {"CHINIT", oneOf("RUNNING")},
                                  {"CMDSERV", oneOf("RUNNING")},
                                  {"STARTDA", aText},
                                  {"STARTTI", aText},
                                  {"ARCHSZ", aCount},
                                  {"RECSZ", aCount},
                                  {"REUSESZ", aCount}},
                     .run = displayManager});
    forms.push_back({.title = "REFRESH QMGR",
                     .naming = Naming::None,
                     .when = {"TYPE", "CONFIGEV"},
                     .options = {{"TYPE", oneOf("CONFIGEV")},
                                 {"OBJECT", oneOf("ALL AUTHINFO CHANNEL COMMINFO LISTENER NAMELIST PROCESS QALIAS "
                                                  "QLOCAL QMGR QMODEL QREMOTE QUEUE SERVICE TOPIC")},
                                 {"NAME", aText}},
                     .run = refreshEvents});
    forms.push_back({.title = "PING QMGR", .naming = Naming::None, .run = ping});
}

} // namespace orchard::admin
