#include "commands/families.hpp"

#include <api/text.hpp>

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
    constexpr int megabyte = 20;
    row["CURFSIZE"] = std::to_string((queue.diskBytes() + (1 << megabyte) - 1) >> megabyte);
    const std::int64_t room = std::max<std::int64_t>(queue.services().store.room(), 0) >> megabyte;
    row["CURMAXFS"] = std::to_string(std::min((queue.diskBytes() >> megabyte) + room, aCount.most));
    row["QTIME"] = "";
    setMoment(row, "LGETDATE", "LGETTIME", env.clock.wallTime(status.lastGet));
    setMoment(row, "LPUTDATE", "LPUTTIME", status.lastPut);
    return row;
}

Reply displayQueues(const Job& job) {
    const auto show = [&job](Listing& listing, const Definition& definition) {
        if (listing.mayShow(local, definition.name)) {
            const std::shared_ptr<core::Queue> queue = job.manager.queues().find(definition.name);
            Row row = queueRow(*queue, job.manager.env());
            if (listing.needs("MSGAGE")) {
                constexpr std::size_t stepsOfRead = 10;
                listing.spend(queue->status().depth > 0 ? stepsOfRead : 0);
                row["MSGAGE"] = std::to_string(core::ageOfOldest(*queue) / 1000);
            }
            listing.add(row);
        }
    };
    const auto end = [&job](Listing& listing) { return listing.finish(notFound("local queue", job.name())); };
    return Listing(job, statusNumber, "queue status", job.request.isGeneric())
        .walk(overObjects(job, {local}, show), end);
}

Reply resetStatistics(const Job& job) {
    const auto show = [&job](Listing& listing, const Definition& definition) {
        if (listing.mayShow(local, definition.name) && listing.mayShow(local, definition.name, Right::Change)) {
            const auto figures = job.manager.queues().find(definition.name)->resetStatistics();
            listing.add({{"QSTATS", definition.name},
                         {"RESETINT", std::to_string(figures.seconds)},
                         {"HIQDEPTH", std::to_string(figures.highestDepth)},
                         {"MSGSIN", std::to_string(figures.puts)},
                         {"MSGSOUT", std::to_string(figures.gets)}});
        }
    };
    const auto end = [&job](Listing& listing) { return listing.finish(notFound("local queue", job.name())); };
    return Listing(job, statusNumber, "queue statistics", false).walk(overObjects(job, {local}, show), end);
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
    addReaderStatus(row, handle);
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

wire::Id idIn(const Request& request, const std::string& option) {
    const wire::Id id = wire::Id::from(wire::fromHex(request.option(option)).value_or(""));
    if (request.options.contains(option) && id.isZero()) {
        throw Refusal(Reason::OptionsError, "a {} of zeros would match every message; leave it out", option);
    }
    return id;
}

std::set<core::EntryKey> keysIn(const Request& request) {
    std::set<core::EntryKey> keys;
    for (const std::string_view item : itemsOf(request.option("ENTRIES"))) {
        const std::optional<std::int64_t> key = api::parseInteger(item);
        if (!key || *key < 0) {
            throw Refusal(Reason::OptionsError, "ENTRIES takes the numbers that the console gives, and not {}",
                          api::quote(item));
        }
        keys.insert(static_cast<core::EntryKey>(*key));
    }
    if (keys.empty() && request.options.contains("ENTRIES")) {
        throw Refusal(Reason::OptionsError, "an empty ENTRIES would match every message; leave it out");
    }
    return keys;
}

core::Selection selectionOf(const Request& request) {
    return {std::string(request.option("SELECTOR")), idIn(request, "MSGID"), idIn(request, "CORRELID"),
            keysIn(request)};
}

std::vector<Option> withSelection(std::vector<Option> options) {
    options.insert(
        options.end(),
        {{"SELECTOR", aText}, {"MSGID", anId}, {"CORRELID", anId}, {"ENTRIES", {core::ValueType::Texts, 0, 1000}}});
    return options;
}

bool selects(const Request& request) {
    return std::ranges::any_of(withSelection({}),
                               [&](const Option& option) { return request.options.contains(option.name); });
}

/// A mistyped id must not look like a success.
Reply withWarningIfNone(Reply reply, const Request& request, std::size_t matched) {
    if (matched == 0 && selects(request)) {
        reply.records.push_back(notice(NoEffect, "No message matched. Those that consumers hold are left out."));
    }
    return reply;
}

Reply clear(const Job& job) {
    job.authorize(Right::Clear, local, job.name());
    requireObject(job, local, job.name());
    core::MessageCommands& commands = job.manager.messageCommands();
    if (!selects(job.request)) {
        return withDestroyed(success(8022, "Orchard queue cleared."), commands.clear(job.principal, job.name()));
    }
    const core::Selection selection = selectionOf(job.request);
    if (selection.filter().takesEverything() && selection.keys.empty()) {
        throw Refusal(Reason::OptionsError, "an empty SELECTOR would match every message; leave it out");
    }
    const auto cleared = commands.clear(job.principal, job.name(), selection, job.pace);
    return job.await(cleared, [&job, cleared] {
        return withWarningIfNone(withDestroyed(success(8022, "Orchard messages cleared."), cleared->count), job.request,
                                 cleared->count);
    });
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
    return job.await(transfer, [&job, transfer] {
        return withWarningIfNone(reportReplay(*transfer), job.request, transfer->sent + transfer->left);
    });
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
    return job.await(
        transfer, [&job, transfer] { return withWarningIfNone(reportMove(*transfer), job.request, transfer->sent); });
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
                                  {"CURFSIZE", aCount},
                                  {"CURMAXFS", aCount},
                                  {"QTIME", aText},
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
                     .headings = withReaderStatus(withPeer({name,
                                                            type,
                                                            {"CONN", aText},
                                                            {"INPUT", oneOf("NO SHARED EXCL")},
                                                            {"OUTPUT", yesOrNo},
                                                            {"BROWSE", yesOrNo},
                                                            {"INQUIRE", yesOrNo},
                                                            {"SET", yesOrNo}})),
                     .run = displayHandles});
    forms.push_back({.title = "RESET QSTATS",
                     .naming = Naming::Generic,
                     .headings = {{"QSTATS", aName, true},
                                  {"RESETINT", aCount},
                                  {"HIQDEPTH", aCount},
                                  {"MSGSIN", aCount},
                                  {"MSGSOUT", aCount}},
                     .run = resetStatistics});
    forms.push_back({.title = "CLEAR QLOCAL", .options = withSelection({}), .run = clear});
    forms.push_back({.title = "MOVE QLOCAL",
                     .options = withSelection({{"TOQLOCAL", aName}, {"TYPE", oneOf("MOVE ADD")}}),
                     .required = {"TOQLOCAL"},
                     .run = move});
    forms.push_back({.title = "REPLAY QLOCAL", .options = withSelection({}), .run = replay});
}

} // namespace orchard::admin
