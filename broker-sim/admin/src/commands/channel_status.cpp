#include "commands/connections.hpp"
#include "commands/families.hpp"
#include "commands/object_types.hpp"
#include "language/values.hpp"

namespace orchard::admin {
namespace {

using core::ObjectKind;
using core::Session;

Row channelRow(const std::string& name, const char* status) {
    return {{"CHANNEL", name}, {"CHLTYPE", "SVRCONN"}, {"CONNAME", ""}, {"STATUS", status}};
}

/// One for each socket.
std::vector<Row> runningChannels(const Job& job) {
    std::map<std::uint64_t, std::vector<const Session*>> sockets;
    for (const Session* session : sessionsInOrder(job.manager)) {
        if (const core::Peer& peer = session->peer();
            !peer.channel.empty() && matchesGeneric(job.name(), peer.channel)) {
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
        setMoment(row, "CHSTADA", "CHSTATI", sessions.front()->startedAt());
    }
    return rows;
}

Reply displayChannels(const Job& job) {
    std::vector<Row> rows = runningChannels(job);
    for (const core::Definition* channel : job.manager.objects().list(ObjectKind::Channel)) {
        if (matchesGeneric(job.name(), channel->name) && job.host.isChannelStopped(channel->name)) {
            rows.push_back(channelRow(channel->name, "STOPPED"));
        }
    }
    for (network::ChannelStatus& status : job.network.channels().status()) {
        if (matchesGeneric(job.name(), status.facts.at("CHANNEL"))) {
            setMoment(rows.emplace_back(std::move(status.facts)), "CHSTADA", "CHSTATI", status.connectedAt);
        }
    }
    Listing listing(job, 8417, "channel status", true);
    for (const Row& row : rows) {
        if (listing.mayShow(ObjectKind::Channel, row.at("CHANNEL"))) {
            listing.add(row);
        }
    }
    return listing.finish({core::Reason::UnknownObjectName, "Channel status not found for " + job.name()}, 8420);
}

} // namespace

void addChannelStatusCommand(std::vector<Form>& forms) {
    forms.push_back({.verb = "DISPLAY",
                     .object = "CHSTATUS",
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
                                  {"MCAUSER", aText},
                                  {"RAPPLTAG", aText}},
                     .run = displayChannels});
}

} // namespace orchard::admin
