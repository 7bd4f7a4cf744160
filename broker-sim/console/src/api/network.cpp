// Connections, channels and the other queue managers.

#include "api/operations.hpp"
#include "api/pager.hpp"
#include "facts.hpp"
#include "walks.hpp"

namespace orchard::console {
namespace {

using core::ObjectKind;
using network::Facts;

/// The most entries of each list that the picture of the network shows.
constexpr std::size_t mostDrawn = 200;

Json drawn(std::vector<Facts> rows) {
    rows.resize(std::min(rows.size(), mostDrawn));
    return rows;
}

/// The state of each channel between queue managers that the caller may display.
std::vector<Facts> channelStates(const Call& call) {
    std::vector<Facts> states;
    for (network::ChannelStatus& status : call.engine.gateway().network().channels().status()) {
        if (mayDisplay(call.manager(), call.principal, ObjectKind::Channel, status.facts.at("CHANNEL"))) {
            states.push_back(std::move(status.facts));
        }
    }
    return states;
}

/// The members have MQSC's names. `state` is null unless the channel leads to another queue manager and has been
/// started.
Json channelRow(const Call& call, const core::Definition* definition, const Facts* state) {
    const server::Gateway& gateway = call.engine.gateway();
    Json row = state != nullptr ? Json(*state) : Json::object();
    row["isDefined"] = definition != nullptr;
    if (definition == nullptr) {
        return state != nullptr ? row : Json();
    }
    const std::size_t instances = gateway.instancesOf(definition->name);
    row["instances"] = instances;
    row.emplace("CHANNEL", definition->name);
    row.emplace("CHLTYPE", definition->kind == ObjectKind::Channel ? definition->text(Attr::CHLTYPE) : "CLNTCONN");
    row.emplace("CONNAME", definition->text(Attr::CONNAME));
    row.emplace("STATUS", gateway.isChannelStopped(definition->name) ? "STOPPED"
                          : instances > 0                            ? "RUNNING"
                                                                     : "INACTIVE");
    return row;
}

Json connectionRow(const core::Session& session) {
    const core::Peer& peer = session.peer();
    return {{"id", wire::toHex(session.id().view())},
            {"application", peer.application},
            {"process", peer.processId},
            {"user", peer.principal.user},
            {"clientId", peer.clientId},
            {"channel", peer.channel},
            {"address", peer.address},
            {"startedAt", session.startedAt()},
            {"handles", session.handles().size()},
            {"hasUncommittedWork", session.hasUncommittedWork()}};
}

} // namespace

Json listConnections(Call& call) {
    call.engine.run([&] { call.authorizeDisplayOfManager(); });
    Pager pager(call);
    // Sessions have no index by id, so the key is the address, which counts only if a session is still there.
    forEachSession(call.engine, [&](const core::Session& each) {
        const core::Peer& peer = each.peer();
        if (pager.matches({peer.application, peer.principal.user, peer.clientId, peer.channel, peer.address})) {
            pager.offer(std::to_string(reinterpret_cast<std::uintptr_t>(&each)), each.id().view(), -each.startedAt());
        }
    });
    return pager.finish([&call](const std::string& key) {
        const auto found = call.manager().sessions().find(reinterpret_cast<core::Session*>(std::stoull(key)));
        return found != call.manager().sessions().end() ? connectionRow(**found) : Json();
    });
}

Json listChannels(Call& call) {
    constexpr char ofClients = 'C', ofManager = 'M';
    Pager pager(call);
    std::map<std::string, Facts, std::less<>> states;
    call.engine.run([&] {
        for (Facts& facts : channelStates(call)) {
            const std::string name = facts.at("CHANNEL");
            // A cluster makes senders that have no definition.
            if (states.emplace(name, std::move(facts)).second && pager.matches({name}) &&
                call.manager().objects().find(ObjectKind::Channel, name) == nullptr) {
                pager.offer(ofManager + name, name);
            }
        }
    });
    for (const ObjectKind kind : {ObjectKind::Channel, ObjectKind::ClientChannel}) {
        forEachObject(call.engine, kind, [&](const core::Definition& each) {
            const bool isInUse = kind == ObjectKind::Channel && call.engine.gateway().instancesOf(each.name) > 0;
            if ((pager.wants(each) || (isInUse && pager.matches({each.name}))) &&
                mayDisplay(call.manager(), call.principal, kind, each.name)) {
                pager.offer((kind == ObjectKind::Channel ? ofManager : ofClients) + each.name, each.name);
            }
        });
    }
    return pager.finish([&](const std::string& key) {
        const bool isOfManager = key.front() == ofManager;
        const std::string name = key.substr(1);
        const auto state = isOfManager ? states.find(name) : states.end();
        return channelRow(
            call, call.manager().objects().find(isOfManager ? ObjectKind::Channel : ObjectKind::ClientChannel, name),
            state != states.end() ? &state->second : nullptr);
    });
}

Json showNetwork(Call& call) {
    std::vector<Facts> channels;
    std::vector<Facts> relatives;
    std::vector<Facts> members;
    std::size_t connections = 0;
    call.engine.run([&] {
        call.authorizeDisplayOfManager();
        channels = channelStates(call);
        relatives = call.engine.gateway().network().relatives();
        members = call.engine.gateway().network().clusterMembers();
        connections = call.manager().sessions().size();
    });
    return {{"channels", drawn(std::move(channels))},
            {"relatives", drawn(std::move(relatives))},
            {"members", drawn(std::move(members))},
            {"connections", connections}};
}

} // namespace orchard::console
