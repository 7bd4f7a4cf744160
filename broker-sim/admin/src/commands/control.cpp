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
            listing.add({{"LISTENER", listener->name}, {"STATUS", "RUNNING"}, {"PORT", std::to_string(*port)}});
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
    listing.add({{"QMNAME", job.manager.name()},
                 {"STATUS", "RUNNING"},
                 {"CONNS", std::to_string(job.manager.sessions().size())},
                 {"CMDSERV", "RUNNING"}});
    return listing.finish(notFound("queue manager", job.manager.name()));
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
                     .headings = {{"LISTENER", aName, true}, status, {"PORT", aCount}},
                     .run = displayListeners});
    forms.push_back({.title = "START SERVICE", .options = {ignoreState}, .run = controlService});
    forms.push_back({.title = "STOP SERVICE", .options = {ignoreState}, .run = controlService});
    forms.push_back({.title = "DISPLAY SVSTATUS",
                     .naming = Naming::Generic,
                     .headings = {{"SERVICE", aName, true}, status},
                     .run = displayServices});
    forms.push_back({.title = "DISPLAY QMSTATUS",
                     .naming = Naming::None,
                     .headings = {{"QMNAME", aName, true}, status, {"CONNS", aCount}, {"CMDSERV", oneOf("RUNNING")}},
                     .run = displayManager});
    forms.push_back({.title = "PING QMGR", .naming = Naming::None, .run = ping});
}

} // namespace orchard::admin
