// Starting, stopping and showing channels. Only those between queue managers have PING, RESET and RESOLVE.

#include "commands/families.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

/// Whether the command names a sender or receiver. If so, it has checked the authority to control it.
bool isBetweenManagers(const Job& job) {
    const Definition* defined = job.manager.objects().find(ObjectKind::Channel, job.name());
    if (defined != nullptr ? defined->is(Attr::CHLTYPE, "SVRCONN") : !job.network.channels().has(job.name())) {
        return false;
    }
    job.authorize(Right::Control, ObjectKind::Channel, job.name());
    return true;
}

network::ChannelControl& controlOf(const Job& job) {
    if (!isBetweenManagers(job)) {
        job.authorize(Right::Control, ObjectKind::Channel, job.name());
        throw Refusal(Reason::ObjectTypeError, "Channel {} is for clients",
                      requireObject(job, ObjectKind::Channel, job.name()).name);
    }
    return job.network.channels();
}

std::optional<std::int32_t> numberOption(const Job& job, std::string_view name) {
    const std::optional<std::int64_t> number = api::parseInteger(job.request.option(name));
    return number ? std::optional(static_cast<std::int32_t>(*number)) : std::nullopt;
}

Reply pingChannel(const Job& job) {
    const auto report = [name = job.name(), later = job.later,
                         &log = job.manager.env().log](const std::optional<std::string>& fault) {
        const std::string text = fmt::format("Ping of channel {}{}", name, fault ? " failed: " + *fault : " complete");
        if (later) {
            later(fault ? failure({Reason::ChannelNotAvailable, text}) : success(8020, text + '.'));
        } else {
            log(fault ? core::Severity::Warning : core::Severity::Info, text);
        }
    };
    controlOf(job).ping(job.name(), static_cast<std::size_t>(numberOption(job, "DATALEN").value_or(16)), report);
    return job.later ? Reply()
                     : success(Skipped, "This script cannot wait for the ping, so its outcome goes to the log.");
}

Reply reset(const Job& job) {
    controlOf(job).reset(job.name(), numberOption(job, "SEQNUM").value_or(1));
    return success(8023, "Orchard channel reset.");
}

Reply resolve(const Job& job) {
    const std::optional<std::int32_t> last = numberOption(job, "SEQNUM");
    if (job.request.option("ACTION") == "COMMIT") {
        controlOf(job).commitDoubt(job.name(), last);
    } else if (last) {
        throw Refusal(Reason::CommandFailed, "SEQNUM goes with ACTION(COMMIT) only");
    } else {
        controlOf(job).backOutDoubt(job.name());
    }
    return success(8025, "Orchard channel resolved.");
}

Reply startChannel(const Job& job) {
    const Definition* defined = job.manager.objects().find(ObjectKind::Channel, job.name());
    if (const std::string why = defined != nullptr ? core::whyUnusable(*defined) : ""; !why.empty()) {
        job.authorize(Right::Control, ObjectKind::Channel, job.name());
        throw Refusal(Reason::FunctionNotSupported, "Channel {} is only stored: {}", job.name(), why);
    }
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

Row channelRow(const std::string& name, const char* status) {
    return {{"CHANNEL", name}, {"CHLTYPE", "SVRCONN"}, {"CONNAME", ""}, {"STATUS", status}};
}

/// One for each socket.
std::vector<Row> runningChannels(const Job& job) {
    std::map<std::uint64_t, std::vector<const core::Session*>> sockets;
    for (const core::Session* session : sessionsInOrder(job.manager)) {
        if (const core::Peer& peer = session->peer(); !peer.channel.empty() && job.names(peer.channel)) {
            sockets[peer.socketNumber].push_back(session);
        }
    }
    std::vector<Row> rows;
    for (const auto& [number, sessions] : sockets) {
        const core::Peer& peer = sessions.front()->peer();
        Row& row = rows.emplace_back(channelRow(peer.channel, "RUNNING"));
        row["CONNAME"] = peer.address;
        row["CURSHCNV"] = std::to_string(sessions.size());
        row["MCAUSER"] = peer.principal.user;
        row["RAPPLTAG"] = peer.application;
        row["JOBNAME"] = fmt::format("{:016X}", number);
        const core::SocketTraffic traffic = peer.liveness != nullptr ? peer.liveness->traffic() : core::SocketTraffic();
        row["MSGS"] = std::to_string(traffic.calls);
        row["BUFSRCVD"] = std::to_string(traffic.segmentsReceived);
        row["BYTSRCVD"] = std::to_string(traffic.bytesReceived);
        row["BUFSSENT"] = std::to_string(traffic.writes);
        row["BYTSSENT"] = std::to_string(traffic.bytesSent);
        row["MAXSHCNV"] = std::to_string(traffic.mostConversations);
        setMoment(row, "CHSTADA", "CHSTATI", sessions.front()->startedAt());
    }
    return rows;
}

Reply displayChannels(const Job& job) {
    std::vector<Row> rows = runningChannels(job);
    for (const Definition* channel : job.manager.objects().list(ObjectKind::Channel)) {
        if (job.names(channel->name) && job.host.isChannelStopped(channel->name)) {
            rows.push_back(channelRow(channel->name, "STOPPED"));
        }
    }
    for (network::ChannelStatus& status : job.network.channels().status()) {
        if (job.names(status.facts.at("CHANNEL"))) {
            setMoment(rows.emplace_back(std::move(status.facts)), "CHSTADA", "CHSTATI", status.connectedAt);
        }
    }
    Listing listing(job, 8417, "channel status", true);
    for (const Row& row : rows) {
        if (listing.mayShow(ObjectKind::Channel, row.at("CHANNEL"))) {
            listing.add(row);
        }
    }
    return listing.finish({Reason::UnknownObjectName, "Channel status not found for " + job.name()}, 8420);
}

} // namespace

void addChannelCommands(std::vector<Form>& forms) {
    forms.push_back({.title = "DISPLAY CHSTATUS",
                     .naming = Naming::Generic,
                     .options = {{"CURRENT", aFlag}},
                     .headings = {{"CHANNEL", aName, true},
                                  {"CHLTYPE", oneOf("SVRCONN SDR RCVR CLUSSDR CLUSRCVR"), true},
                                  {"CONNAME", aText, true},
                                  {"STATUS", oneOf("BINDING RUNNING PAUSED RETRYING STOPPING STOPPED INACTIVE"), true},
                                  {"RQMNAME", aName, true},
                                  {"XMITQ", aName, true},
                                  {"CAUSE", aText, true},
                                  {"BATCHES", aCount},
                                  {"BUFSRCVD", aCount},
                                  {"BUFSSENT", aCount},
                                  {"BYTSRCVD", aCount},
                                  {"BYTSSENT", aCount},
                                  {"CURMSGS", aCount},
                                  {"CURSEQNO", aCount},
                                  {"INDOUBT", yesOrNo},
                                  {"LONGRTS", aCount},
                                  {"LSTSEQNO", aCount},
                                  {"MSGS", aCount},
                                  {"SHORTRTS", aCount},
                                  {"XQMSGSA", aCount},
                                  {"CHSTADA", aText},
                                  {"CHSTATI", aText},
                                  {"CURSHCNV", aCount},
                                  {"JOBNAME", aText},
                                  {"MAXSHCNV", aCount},
                                  {"MCAUSER", aText},
                                  {"RAPPLTAG", aText}},
                     .run = displayChannels});
    forms.push_back({.title = "START CHANNEL", .options = {ignoreState}, .run = startChannel});
    forms.push_back(
        {.title = "STOP CHANNEL",
         .options = {{"MODE", oneOf("QUIESCE FORCE TERMINATE")}, {"STATUS", oneOf("STOPPED INACTIVE")}, ignoreState},
         .run = stopChannel});
    forms.push_back(
        {.title = "PING CHANNEL", .options = {{"DATALEN", {core::ValueType::Number, 16, 32000}}}, .run = pingChannel});
    forms.push_back(
        {.title = "RESET CHANNEL", .options = {{"SEQNUM", {core::ValueType::Number, 1, aCount.most}}}, .run = reset});
    forms.push_back({.title = "RESOLVE CHANNEL",
                     .options = {{"ACTION", oneOf("COMMIT BACKOUT")}, {"SEQNUM", aCount}},
                     .required = {"ACTION"},
                     .run = resolve});
}

} // namespace orchard::admin
