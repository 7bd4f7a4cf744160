// Starting and stopping: listeners, channels, services, and the state of the queue manager itself.

#include "commands/connections.hpp"
#include "commands/families.hpp"
#include "commands/network.hpp"
#include "commands/object_types.hpp"
#include "language/values.hpp"

#include <fmt/core.h>

namespace orchard::admin {
namespace {

using core::ObjectKind;

const core::Definition& objectToControl(const Job& job, ObjectKind kind) {
    const std::string name = job.request.name.value_or(std::string(typeOf(kind).defaultObject));
    job.authorize(core::Right::Control, kind, name);
    return requireObject(job, kind, name);
}

/// No failure in a start-up script, which may start a listener that has already started with the queue manager.
Reply alreadyInState(const Job& job, int number, const std::string& text) {
    if (job.request.says("IGNSTATE") || job.onExisting == OnExisting::Skip) {
        return success(Skipped, text + '.');
    }
    return failure({core::Reason::CommandFailed, text + "; IGNSTATE(YES) accepts that"}, number);
}

Reply startListener(const Job& job) {
    const core::Definition& listener = objectToControl(job, ObjectKind::Listener);
    if (job.host.listenerPort(listener.name)) {
        return alreadyInState(job, 8730, fmt::format("Listener {} is already active", listener.name));
    }
    job.host.startListener(listener);
    return success(8021, "Orchard listener started.");
}

Reply stopListener(const Job& job) {
    const core::Definition& listener = objectToControl(job, ObjectKind::Listener);
    if (!job.host.listenerPort(listener.name)) {
        return alreadyInState(job, 8731, fmt::format("Listener {} is not active", listener.name));
    }
    job.host.stopListener(listener.name);
    return success(8706, "Orchard listener stopped.");
}

Reply displayListeners(const Job& job) {
    Listing listing(job, 8631, "listener status", false);
    for (const core::Definition* listener : job.manager.objects().list(ObjectKind::Listener)) {
        const std::optional<std::uint16_t> port = job.host.listenerPort(listener->name);
        if (port && matchesGeneric(job.name(), listener->name) && listing.mayShow(listener->kind, listener->name)) {
            listing.add({{"LISTENER", listener->name}, {"STATUS", "RUNNING"}, {"PORT", std::to_string(*port)}});
        }
    }
    return listing.finish(notFound("running listener", job.name()));
}

Reply startChannel(const Job& job) {
    if (isBetweenManagers(job)) {
        job.network.channels().start(job.name());
    } else {
        job.host.startChannel(objectToControl(job, ObjectKind::Channel).name);
    }
    return success(8018, "Orchard channel started.");
}

Reply stopChannel(const Job& job) {
    if (isBetweenManagers(job)) {
        job.network.channels().stop(job.name(), job.request.option("MODE", "QUIESCE") != "QUIESCE",
                                    job.request.option("STATUS") == "INACTIVE");
        return success(8019, "Orchard channel stopped.");
    }
    const std::string& name = objectToControl(job, ObjectKind::Channel).name;
    if (job.request.option("STATUS") != "INACTIVE") {
        job.host.stopChannel(name);
    } else {
        for (const core::Session* session : sessionsInOrder(job.manager)) {
            if (session->peer().channel == name && session->requestStop) {
                session->requestStop();
            }
        }
        job.host.startChannel(name);
    }
    Reply reply = success(8019, "Orchard channel stopped.");
    if (job.request.option("MODE") == "QUIESCE") {
        reply.records.push_back(notice(NoEffect, "MODE(QUIESCE) has no effect: its connections end at once."));
    }
    return reply;
}

Reply controlService(const Job& job) {
    objectToControl(job, ObjectKind::Service);
    return {{notice(NoEffect, job.request.form->title() + " has no effect: Orchard never starts a program.")}};
}

Reply displayServices(const Job& job) {
    throw notFound("running service", job.name());
}

Reply displayManager(const Job& job) {
    job.authorizeOnManager(core::Right::Display);
    Listing listing(job, 8705, "queue manager status", false);
    listing.add({{"QMNAME", job.manager.name()},
                 {"STATUS", "RUNNING"},
                 {"CONNS", std::to_string(job.manager.sessions().size())},
                 {"CMDSERV", "RUNNING"}});
    return listing.finish(notFound("queue manager", job.manager.name()));
}

Reply ping(const Job& job) {
    job.authorizeOnManager(core::Right::Display);
    return success(8415, "Ping of the queue manager complete.");
}

} // namespace

void addControlCommands(std::vector<Form>& forms) {
    constexpr Heading status{"STATUS", oneOf("RUNNING"), true};
    forms.push_back({.verb = "START",
                     .object = "LISTENER",
                     .nameIsOptional = true,
                     .options = {ignoreState},
                     .run = startListener});
    forms.push_back({.verb = "STOP", .object = "LISTENER", .options = {ignoreState}, .run = stopListener});
    forms.push_back({.verb = "DISPLAY",
                     .object = "LSSTATUS",
                     .naming = Naming::Generic,
                     .headings = {{"LISTENER", aName, true}, status, {"PORT", aCount}},
                     .run = displayListeners});
    forms.push_back({.verb = "START", .object = "CHANNEL", .options = {ignoreState}, .run = startChannel});
    forms.push_back(
        {.verb = "STOP",
         .object = "CHANNEL",
         .options = {{"MODE", oneOf("QUIESCE FORCE TERMINATE")}, {"STATUS", oneOf("STOPPED INACTIVE")}, ignoreState},
         .run = stopChannel});
    for (const std::string_view verb : {"START", "STOP"}) {
        forms.push_back({.verb = verb, .object = "SERVICE", .options = {ignoreState}, .run = controlService});
    }
    forms.push_back({.verb = "DISPLAY",
                     .object = "SVSTATUS",
                     .naming = Naming::Generic,
                     .headings = {{"SERVICE", aName, true}, status},
                     .run = displayServices});
    forms.push_back({.verb = "DISPLAY",
                     .object = "QMSTATUS",
                     .naming = Naming::None,
                     .headings = {{"QMNAME", aName, true}, status, {"CONNS", aCount}, {"CMDSERV", oneOf("RUNNING")}},
                     .run = displayManager});
    forms.push_back({.verb = "PING", .object = "QMGR", .naming = Naming::None, .run = ping});
}

} // namespace orchard::admin
