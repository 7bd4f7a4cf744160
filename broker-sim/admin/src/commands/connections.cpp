#include "commands/families.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::Session;

/// A connection's id is EXTCONN followed by CONN.
constexpr std::size_t prefixDigits = 32;
constexpr Option prefix{"EXTCONN", {core::ValueType::Bytes, 0, prefixDigits / 2}};

constexpr std::pair<std::int32_t, std::string_view> openOptionNames[] = {
    {wire::openOption::inputAsDefined, "MQOO_INPUT_AS_Q_DEF"},
    {wire::openOption::inputShared, "MQOO_INPUT_SHARED"},
    {wire::openOption::inputExclusive, "MQOO_INPUT_EXCLUSIVE"},
    {wire::openOption::browse, "MQOO_BROWSE"},
    {wire::openOption::output, "MQOO_OUTPUT"},
    {wire::openOption::inquire, "MQOO_INQUIRE"},
    {wire::openOption::set, "MQOO_SET"},
    {wire::openOption::setIdentity, "MQOO_SET_IDENTITY_CONTEXT"},
    {wire::openOption::setAllContext, "MQOO_SET_ALL_CONTEXT"},
    {wire::openOption::failIfQuiescing, "MQOO_FAIL_IF_QUIESCING"},
    {wire::openOption::noReadAhead, "MQOO_NO_READ_AHEAD"},
    {wire::openOption::readAhead, "MQOO_READ_AHEAD"},
};

/// The name is CONN, or the whole id as ACTCONN shows it.
bool isNamed(const Job& job, const Session& session) {
    const std::string id = wire::toHex(session.id().view());
    const std::string name = api::upperCased(job.name());
    return id.starts_with(job.request.option("EXTCONN")) &&
           (matchesGeneric(name, id.substr(prefixDigits)) || name == id);
}

using Owners = std::map<const core::Queue*, const core::Subscription*>;

/// The subscription that each of the session's managed queues belongs to.
Owners ownersOf(const Session& session) {
    Owners owners;
    for (const auto& [number, handle] : session.handles()) {
        if (const core::Subscription* each = handle.subscription.get();
            each != nullptr && each->settings().managed && each->destination) {
            owners.emplace(each->destination.get(), each);
        }
    }
    return owners;
}

void addState(Row& row, const core::Handle& handle) {
    using Feed = core::Consumer::Feed;
    const Feed* feed = handle.consumer ? handle.consumer->feed() : nullptr;
    const Feed::State state = feed != nullptr ? feed->state() : Feed::State{.isWaiting = false};
    row["HSTATE"] = state.isWaiting ? "ACTIVE" : "INACTIVE";
    row["READA"] = yesIf(state.readsAhead);
    if (state.listener != Feed::Listener::Unknown) {
        row["ASTATE"] = state.listener == Feed::Listener::Started   ? "ACTIVE"
                        : state.listener == Feed::Listener::Stopped ? "INACTIVE"
                                                                    : "NONE";
    }
}

Row handleRow(Row row, const core::Handle& handle, const Owners& owners) {
    std::vector<std::string> options;
    for (const auto& [bit, name] : openOptionNames) {
        if (wire::has(handle.options, bit)) {
            options.emplace_back(name);
        }
    }
    const core::Subscription* subscription = handle.subscription.get();
    row["OBJNAME"] = subscription != nullptr ? subscription->definition().text(Attr::TOPICOBJ) : handle.name;
    row["OBJTYPE"] = core::isQueue(handle.kind) ? "QUEUE" : handle.kind == ObjectKind::QueueManager ? "QMGR" : "TOPIC";
    row["OPENOPTS"] = api::joined(options, ",");
    if (!handle.topic.empty()) {
        row["TOPICSTR"] = handle.topic;
    }
    addState(row, handle);
    addReaderStatus(row, handle);
    if (const auto owner = owners.find(handle.queue.get()); owner != owners.end()) {
        subscription = owner->second;
    }
    if (subscription != nullptr) {
        row["TOPICSTR"] = subscription->settings().topic;
        row["SUBNAME"] = subscription->definition().name;
        row["SUBID"] = subscription->definition().text(Attr::SUBID);
        row["DEST"] = subscription->settings().queue;
    }
    return row;
}

Reply displayConnections(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const std::string_view type = job.request.option("TYPE", "CONN");
    const auto show = [&job, type](Listing& listing, const Session& session, Handles handles) {
        if (!isNamed(job, session)) {
            return;
        }
        Row row = connectionRow(session);
        if (handles.empty()) {
            if (type != "HANDLE") {
                row["TYPE"] = "CONN";
                listing.add(row);
            }
            return;
        }
        row["TYPE"] = "HANDLE";
        const Owners owners = ownersOf(session);
        for (const core::Handle* handle : handles) {
            listing.add(handleRow(row, *handle, owners));
        }
    };
    const auto end = [&job](Listing& listing) { return listing.finish(notFound("connection", job.name())); };
    return Listing(job, 8276, "connection", job.request.isGeneric()).walk(overSessions(job, type != "CONN", show), end);
}

Reply stopConnection(const Job& job) {
    job.authorizeOnManager(Right::Control);
    for (const Session* session : job.manager.sessions()) {
        if (!job.request.isGeneric() && isNamed(job, *session) && session->requestStop) {
            session->requestStop();
            return success(8457, "Orchard connection stopped.");
        }
    }
    throw notFound("connection", job.name());
}

Form connectionForm(std::string_view types, bool withConnection, bool withHandles) {
    Form form{.title = "DISPLAY CONN",
              .naming = Naming::Generic,
              .when = {types.empty() ? "" : "TYPE", types},
              .options = {{"TYPE", oneOf("CONN HANDLE ALL *")}, prefix},
              .headings = {{"CONN", aText, true}, {"EXTCONN", aText, true}, {"TYPE", oneOf("CONN HANDLE"), true}},
              .run = displayConnections};
    if (withConnection) {
        form.headings = withPeer(std::move(form.headings));
        form.headings.insert(
            form.headings.end(),
            {{"CLIENTID", aText}, {"CONNDATE", aText}, {"CONNTIME", aText}, {"UOWSTATE", oneOf("NONE ACTIVE")}});
    }
    if (withHandles) {
        form.headings.insert(form.headings.end(), {{"OBJNAME", aName, true},
                                                   {"OBJTYPE", oneOf("QUEUE TOPIC QMGR"), true},
                                                   {"OPENOPTS", {core::ValueType::Names}},
                                                   {"HSTATE", oneOf("ACTIVE INACTIVE")},
                                                   {"ASTATE", oneOf("ACTIVE INACTIVE NONE")},
                                                   {"READA", yesOrNo},
                                                   {"TOPICSTR", aText},
                                                   {"SUBNAME", aText},
                                                   {"SUBID", anId},
                                                   {"DEST", aName}});
        form.headings = withReaderStatus(std::move(form.headings));
    }
    return form;
}

} // namespace

std::vector<const Session*> sessionsInOrder(const core::QueueManager& manager) {
    std::vector<const Session*> sessions(manager.sessions().begin(), manager.sessions().end());
    std::ranges::sort(sessions, {},
                      [](const Session* each) { return std::pair(each->startedAt(), each->id().view()); });
    return sessions;
}

std::vector<Heading> withPeer(std::vector<Heading> headings) {
    headings.insert(headings.end(),
                    {{"APPLTAG", aText}, {"PID", aCount}, {"USERID", aText}, {"CHANNEL", aName}, {"CONNAME", aText}});
    return headings;
}

std::vector<Heading> withReaderStatus(std::vector<Heading> headings) {
    headings.insert(headings.end(), {{"ASKING", oneOf("YES NO NEVER")},
                                     {"HELD", aCount},
                                     {"HELDAGE", aCount},
                                     {"FAILED", aCount},
                                     {"SILENT", aCount}});
    return headings;
}

void addReaderStatus(Row& row, const core::ReaderStatus& reader) {
    row["ASKING"] = reader.hasEverAsked ? yesIf(reader.isAsking) : "NEVER";
    row["HELD"] = std::to_string(reader.held);
    row["HELDAGE"] = std::to_string(reader.heldFor / 1000);
    row["FAILED"] = std::to_string(reader.failures);
    row["SILENT"] = std::to_string(reader.silentFor / 1000);
}

void addReaderStatus(Row& row, const core::Handle& handle) {
    if (const std::optional<core::ReaderStatus> reader = handle.consumer ? handle.consumer->status() : std::nullopt) {
        addReaderStatus(row, *reader);
    }
}

Row peerRow(const core::Peer& peer) {
    const std::string id = wire::toHex(peer.id.view());
    return {{"CONN", id.substr(prefixDigits)}, {"EXTCONN", id.substr(0, prefixDigits)},
            {"APPLTAG", peer.application},     {"PID", std::to_string(peer.processId)},
            {"USERID", peer.principal.user},   {"CHANNEL", peer.channel},
            {"CONNAME", peer.address},         {"CLIENTID", peer.clientId}};
}

Row connectionRow(const Session& session) {
    Row row = peerRow(session.peer());
    row["UOWSTATE"] = session.hasUncommittedWork() ? "ACTIVE" : "NONE";
    setMoment(row, "CONNDATE", "CONNTIME", session.startedAt());
    return row;
}

void addConnectionStatusCommands(std::vector<Form>& forms) {
    forms.push_back(connectionForm("", true, false));
    forms.push_back(connectionForm("HANDLE", false, true));
    forms.push_back(connectionForm("ALL *", true, true));
    forms.push_back({.title = "STOP CONN", .options = {prefix}, .run = stopConnection});
}

} // namespace orchard::admin
