#include "commands/families.hpp"

namespace orchard::admin {
namespace {

using wire::has;
namespace openOption = wire::openOption;

constexpr ObjectKind local = ObjectKind::LocalQueue;
constexpr int statusNumber = 8450;

Row queueRow(const core::Queue& queue, const core::Environment& env) {
    const core::QueueStatus& status = queue.status();
    const std::size_t uncommitted = status.held + status.uncommittedPuts;
    Row row{{"QUEUE", queue.name()},
            {"TYPE", "QUEUE"},
            {"CURDEPTH", std::to_string(status.depthAfterMove())},
            {"IPPROCS", std::to_string(status.inputHandles)},
            {"OPPROCS", std::to_string(status.outputHandles)},
            {"UNCOM", uncommitted == 0 ? "NO" : std::to_string(uncommitted)},
            {"NUMPUTS", std::to_string(status.puts.messages())},
            {"NUMGETS", std::to_string(status.gets.messages())},
            {"EXPIRED", std::to_string(status.rare->removed[core::Removal::Expired])},
            {"FAILED", std::to_string(status.rare->failedDeliveries)},
            {"PAGED", std::to_string(queue.pagedCount())},
            {"RESTING", std::to_string(queue.restingCount())},
            {"SETASIDE", std::to_string(status.rare->removed[core::Removal::SetAside])}};
    setMoment(row, "LGETDATE", "LGETTIME", env.clock.wallTime(status.lastGet));
    setMoment(row, "LPUTDATE", "LPUTTIME", status.lastPut);
    return row;
}

/// In seconds, of the oldest message that is ready. Its body may have to be read from the store.
std::string oldestAge(core::Queue& queue, core::Millis now) {
    const std::optional<core::Queue::Position> oldest = queue.finder().oldestReady();
    if (!oldest) {
        return "0";
    }
    const core::Millis putAt = queue.content(*oldest).descriptor().putTimeMillis().value_or(now);
    return std::to_string(std::max<core::Millis>(now - putAt, 0) / 1000);
}

Reply displayQueues(const Job& job) {
    const auto show = [&job](Listing& listing, const Definition& definition) {
        if (listing.mayShow(local, definition.name)) {
            const std::shared_ptr<core::Queue> queue = job.manager.queues().find(definition.name);
            Row row = queueRow(*queue, job.manager.env());
            if (listing.needs("MSGAGE")) {
                constexpr std::size_t stepsOfRead = 10;
                listing.spend(queue->status().depth > 0 ? stepsOfRead : 0);
                row["MSGAGE"] = oldestAge(*queue, job.manager.env().wallNow());
            }
            listing.add(row);
        }
    };
    const auto end = [&job](Listing& listing) { return listing.finish(notFound("local queue", job.name())); };
    return Listing(job, statusNumber, "queue status", job.request.isGeneric())
        .walk(overObjects(job, {local}, show), end);
}

Row handleRow(const core::Session& session, const core::Handle& handle) {
    Row row = connectionRow(session);
    row["QUEUE"] = handle.queue->name();
    row["TYPE"] = "HANDLE";
    row["INPUT"] = !has(handle.options, openOption::input)    ? "NO"
                   : handle.queue->status().isOpenExclusively ? "EXCL"
                                                              : "SHARED";
    row["OUTPUT"] = yesIf(has(handle.options, openOption::output));
    row["BROWSE"] = yesIf(has(handle.options, openOption::browse));
    row["INQUIRE"] = yesIf(has(handle.options, openOption::inquire));
    row["SET"] = yesIf(has(handle.options, openOption::set));
    return row;
}

Reply displayHandles(const Job& job) {
    const auto show = [&job](Listing& listing, const core::Session& session, Handles handles) {
        const std::string_view openType = job.request.option("OPENTYPE", "ALL");
        for (const core::Handle* handle : handles) {
            const bool isOpenAsAsked =
                openType == "ALL" || has(handle->options, openType == "INPUT" ? openOption::input : openOption::output);
            if (handle->queue && isOpenAsAsked && job.names(handle->queue->name()) &&
                listing.mayShow(local, handle->queue->name())) {
                listing.add(handleRow(session, *handle));
            }
        }
    };
    const auto end = [&job](Listing& listing) {
        return listing.finish({Reason::UnknownObjectName, "No open handle found for " + job.name()}, 8565);
    };
    return Listing(job, statusNumber, "queue status", false).walk(overSessions(job, true, show), end);
}

Reply clear(const Job& job) {
    job.authorize(Right::Clear, local, job.name());
    requireObject(job, local, job.name());
    return withDestroyed(success(8022, "Orchard queue cleared."),
                         job.manager.messageCommands().clear(job.principal, job.name()));
}

wire::Id idIn(const Request& request, const std::string& option) {
    const wire::Id id = wire::Id::from(wire::fromHex(request.option(option)).value_or(""));
    if (request.options.contains(option) && id.isZero()) {
        throw Refusal(Reason::OptionsError, "a {} of zeros would match every message; leave it out", option);
    }
    return id;
}

core::Selection selectionOf(const Request& request) {
    return {std::string(request.option("SELECTOR")), idIn(request, "MSGID"), idIn(request, "CORRELID")};
}

Reply reportReplay(const core::Transfer& result) {
    Reply reply = success(Replayed, "Orchard messages replayed.",
                          {{"REPLAYED", std::to_string(result.sent), FieldType::Number},
                           {"LEFT", std::to_string(result.left), FieldType::Number}});
    if (result.left > 0) {
        reply.records.push_back(notice(Unusable, fmt::format("Not every message can go back: {}.", result.obstacle)));
    }
    return reply;
}

Reply replay(const Job& job) {
    job.authorize(Right::Get, local, job.name());
    requireObject(job, local, job.name());
    const auto transfer =
        job.manager.messageCommands().replay(job.principal, job.name(), selectionOf(job.request), job.pace);
    return job.await(transfer, [transfer] { return reportReplay(*transfer); });
}

Reply reportMove(const core::Transfer& result) {
    return success(Moved, "Orchard messages moved.", {{"MOVED", std::to_string(result.sent), FieldType::Number}});
}

Reply move(const Job& job) {
    const std::string_view to = job.request.option("TOQLOCAL");
    job.authorize(Right::Put, local, to);
    requireObject(job, local, to);
    if (job.request.option("TYPE") != "ADD" && job.manager.queues().find(to)->status().depth > 0) {
        throw Refusal(Reason::QNotEmpty, "Queue {} is not empty; TYPE(ADD) adds to what it holds", to);
    }
    const auto transfer =
        job.manager.messageCommands().move(job.principal, job.name(), to, selectionOf(job.request), job.pace);
    return job.await(transfer, [transfer] { return reportMove(*transfer); });
}

} // namespace

void addQueueStatusCommands(std::vector<Form>& forms) {
    constexpr core::Domain types = oneOf("QUEUE HANDLE");
    constexpr Heading name{"QUEUE", aName, true};
    constexpr Heading type{"TYPE", types, true};
    forms.push_back({.title = "DISPLAY QSTATUS",
                     .naming = Naming::Generic,
                     .options = {{"TYPE", types}},
                     .headings = {name,
                                  type,
                                  {"CURDEPTH", aCount, true},
                                  {"IPPROCS", aCount},
                                  {"OPPROCS", aCount},
                                  {"UNCOM", {core::ValueType::Number, 0, aCount.most, "NO"}},
                                  {"LGETDATE", aText},
                                  {"LGETTIME", aText},
                                  {"LPUTDATE", aText},
                                  {"LPUTTIME", aText},
                                  {"MSGAGE", aCount},
                                  {"NUMPUTS", aCount},
                                  {"NUMGETS", aCount},
                                  {"EXPIRED", aCount},
                                  {"FAILED", aCount},
                                  {"PAGED", aCount},
                                  {"RESTING", aCount},
                                  {"SETASIDE", aCount}},
                     .run = displayQueues});
    forms.push_back({.title = "DISPLAY QSTATUS",
                     .naming = Naming::Generic,
                     .when = {"TYPE", "HANDLE"},
                     .options = {{"TYPE", types}, {"OPENTYPE", oneOf("ALL INPUT OUTPUT")}},
                     .headings = withPeer({name,
                                           type,
                                           {"CONN", aText},
                                           {"INPUT", oneOf("NO SHARED EXCL")},
                                           {"OUTPUT", yesOrNo},
                                           {"BROWSE", yesOrNo},
                                           {"INQUIRE", yesOrNo},
                                           {"SET", yesOrNo}}),
                     .run = displayHandles});
    forms.push_back({.title = "CLEAR QLOCAL", .run = clear});
    forms.push_back(
        {.title = "MOVE QLOCAL",
         .options = {{"TOQLOCAL", aName}, {"TYPE", oneOf("MOVE ADD")}, {"SELECTOR", aText}, {"CORRELID", anId}},
         .required = {"TOQLOCAL"},
         .run = move});
    forms.push_back({.title = "REPLAY QLOCAL", .options = {{"SELECTOR", aText}, {"MSGID", anId}}, .run = replay});
}

} // namespace orchard::admin
