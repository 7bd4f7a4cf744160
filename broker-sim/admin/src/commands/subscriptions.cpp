#include "commands/families.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

const ObjectType& subType() {
    return typeOf(ObjectKind::Subscription);
}

/// The default subscription only holds defaults, so it is kept with the other objects and gets no publications.
bool namesDefaultObject(const Job& job) {
    return job.name() == subType().defaultObject;
}

Refusal noSubscription(const Job& job) {
    const std::string_view id = job.request.option("SUBID");
    return {Reason::NoSubscription, fmt::format("Orchard subscription {} not found",
                                                id.empty() ? api::quote(job.name()) : fmt::format("SUBID({})", id))};
}

/// By name or SUBID; if both are given they must agree.
core::Subscription* findOne(const Job& job) {
    const core::Subscriptions& subscriptions = job.manager.subscriptions();
    if (!job.request.options.contains("SUBID")) {
        return subscriptions.find(job.name());
    }
    const auto found = subscriptions.all().find(job.request.option("SUBID"));
    const bool fits =
        found != subscriptions.all().end() && (!job.request.name || job.names(found->second->definition().name));
    return fits ? found->second.get() : nullptr;
}

Definition subscriptionTemplate(const Job& job) {
    const core::Subscription* model = job.manager.subscriptions().find(job.request.option("LIKE"));
    if (model == nullptr) {
        return templateFor(job, subType());
    }
    const Definition& original = model->definition();
    job.manager.authorizer().requireSubscription(job.principal, Right::Display, model->settings());
    Definition copy = settableCopy(original, job.name());
    copy.attributes.erase(Attr::SUBUSER);
    if (original.text(Attr::DESTCORL) == original.text(Attr::SUBID)) {
        copy.attributes.erase(Attr::DESTCORL);
    }
    if (model->settings().managed) {
        copy.attributes.erase(Attr::DEST);
    }
    return copy;
}

Reply defineSubscription(const Job& job) {
    if (namesDefaultObject(job)) {
        return defineObject(job, subType());
    }
    const bool replaces = job.request.says("REPLACE");
    const core::Subscription* existing = job.manager.subscriptions().find(job.name());
    if (existing != nullptr && !replaces && job.onExisting == OnExisting::Skip) {
        return skippedAsExisting(subType(), job.name());
    }
    Definition definition = subscriptionTemplate(job);
    applyAttributes(job.request, definition);
    if (existing != nullptr && definition.text(Attr::TOPICOBJ).empty() &&
        definition.text(Attr::TOPICSTR) == existing->settings().topic) {
        // The full topic string names the same topic, so the subscription keeps its TOPICOBJ and TOPICSTR.
        definition.set(Attr::TOPICOBJ, existing->definition().text(Attr::TOPICOBJ));
        definition.set(Attr::TOPICSTR, existing->definition().text(Attr::TOPICSTR));
    }
    Reply reply = confirmation(job, subType(), subType().created, "created");
    if (definition.is(Attr::DESTCLAS, "MANAGED") && !definition.text(Attr::DEST).empty()) {
        definition.set(Attr::DEST, "");
        reply.records.push_back(notice(NoEffect, "DEST has no effect: with DESTCLAS(MANAGED) it has its own queue."));
    }
    job.manager.subscriptionCommands().define(job.principal, std::move(definition), replaces);
    return reply;
}

Reply alterSubscription(const Job& job) {
    if (namesDefaultObject(job)) {
        return alterObject(job, subType());
    }
    core::Subscription& subscription = requireSubscription(job);
    Definition definition = subscription.definition();
    applyAttributes(job.request, definition);
    job.manager.subscriptionCommands().alter(job.principal, subscription, std::move(definition));
    return confirmation(job, subType(), subType().changed, "changed");
}

Reply removeSubscription(const Job& job) {
    if (namesDefaultObject(job)) {
        return deleteObject(job, subType());
    }
    if (job.request.says("IGNSTATE") && findOne(job) == nullptr) {
        return success(Skipped, noSubscription(job).what() + std::string("."));
    }
    return withDestroyed(success(subType().deleted, "Orchard subscription deleted."),
                         job.manager.subscriptionCommands().remove(job.principal, requireSubscription(job)));
}

bool passesOptions(const Request& request, const Definition& definition) {
    const std::string_view durable = request.option("DURABLE", "ALL");
    const std::string_view type = request.option("SUBTYPE", "USER");
    return (durable == "ALL" || definition.is(Attr::DURABLE, durable)) &&
           (type == "ALL" ||
            (type == "USER" ? !definition.is(Attr::SUBTYPE, "PROXY") : definition.is(Attr::SUBTYPE, type)));
}

Listing::Step overChosen(const Job& job, const Visit<const core::Subscription&>& visit) {
    const auto visitIfChosen = [&job, visit](Listing& listing, const core::Subscription& each) {
        const core::Authorizer& authorizer = job.manager.authorizer();
        if (passesOptions(job.request, each.definition()) &&
            (!job.request.isGeneric() ||
             authorizer.allowsTopic(job.principal, Right::Display, each.settings().stem()))) {
            authorizer.requireSubscription(job.principal, Right::Display, each.settings());
            visit(listing, each);
        }
    };
    if (job.request.isGeneric() && !job.request.options.contains("SUBID")) {
        return overSubscriptions(job, visitIfChosen);
    }
    return [&job, visitIfChosen](Listing& listing) {
        if (const core::Subscription* one = findOne(job)) {
            visitIfChosen(listing, *one);
        }
        return false;
    };
}

Row definitionRow(const Job& job, const Definition& definition) {
    Row row = attributesRow(definition);
    row["SUB"] = definition.name;
    row["DISTYPE"] = job.request.option("DISTYPE", "RESOLVED");
    row["SELTYPE"] = definition.text(Attr::SELECTOR).empty() ? "NONE" : "STANDARD";
    for (const std::string_view bytes : {"SUBID", "DESTCORL", "PUBACCT"}) {
        row[bytes].resize(
            static_cast<std::size_t>(2 * core::findAttribute(ObjectKind::Subscription, bytes)->domain.most), '0');
    }
    return row;
}

Reply displaySubscriptions(const Job& job) {
    const auto show = [&job](Listing& listing, const core::Subscription& subscription) {
        Row row = definitionRow(job, subscription.definition());
        if (row["DISTYPE"] == "RESOLVED") {
            row["TOPICSTR"] = subscription.settings().topic;
            row["DESTQMGR"] = row["DESTQMGR"].empty() ? job.manager.name() : row["DESTQMGR"];
        }
        listing.add(row);
    };
    const auto end = [&job](Listing& listing) {
        const Definition* defaults = job.manager.objects().find(ObjectKind::Subscription, subType().defaultObject);
        if (defaults != nullptr && !job.request.options.contains("SUBID") && job.names(defaults->name) &&
            passesOptions(job.request, *defaults) && listing.mayShow(ObjectKind::Subscription, defaults->name)) {
            listing.add(definitionRow(job, *defaults));
        }
        return listing.finish(noSubscription(job));
    };
    return Listing(job, subType().displayed, subType().noun, job.request.isGeneric()).walk(overChosen(job, show), end);
}

constexpr std::pair<std::string_view, core::Removal> removalHeadings[] = {{"EXPIRED", core::Removal::Expired},
                                                                          {"CLEARED", core::Removal::Cleared},
                                                                          {"MOVED", core::Removal::Moved},
                                                                          {"SETASIDE", core::Removal::SetAside}};

std::vector<Heading> withQueueFigures(std::vector<Heading> headings) {
    headings.insert(headings.end(), {{"BACKLOG", aCount},
                                     {"FAILED", aCount},
                                     {"RESTING", aCount},
                                     {"NUMASK", aCount},
                                     {"HELD", aCount},
                                     {"HELDAGE", aCount},
                                     {"MSGAGE", aCount}});
    for (const auto& [heading, cause] : removalHeadings) {
        headings.push_back({heading, aCount});
    }
    return headings;
}

void addQueueFigures(Row& row, const core::Queue* queue) {
    const core::QueueStatus status = queue != nullptr ? queue->status() : core::QueueStatus();
    row["BACKLOG"] = std::to_string(status.depth);
    row["FAILED"] = std::to_string(status.rare->failedDeliveries);
    row["RESTING"] = std::to_string(queue != nullptr ? queue->restingCount() : 0);
    for (const auto& [heading, cause] : removalHeadings) {
        row[heading] = std::to_string(status.rare->removed[cause]);
    }
}

std::vector<core::ReaderStatus> readersOf(Listing& listing, const core::Queue* queue) {
    listing.spend(queue != nullptr ? queue->consumers().size() / 16 + queue->status().held / 256 : 0);
    return queue != nullptr ? core::readersOf(*queue) : std::vector<core::ReaderStatus>();
}

void addReaderFigures(Row& row, Listing& listing, const Job& job, const core::Queue* queue) {
    const core::ReadersSummary readers(readersOf(listing, queue));
    row["NUMASK"] = std::to_string(readers.asking);
    row["HELD"] = std::to_string(readers.held);
    row["HELDAGE"] = std::to_string(readers.heldFor / 1000);
    row["MSGAGE"] = "0";
    if (listing.needs("MSGAGE") && queue != nullptr && queue->hasReady()) {
        constexpr std::size_t stepsOfRead = 10;
        listing.spend(stepsOfRead);
        row["MSGAGE"] = std::to_string(core::ageOfOldest(*job.manager.queues().require(queue->name())) / 1000);
    }
}

Reply displayConsumers(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const auto show = [&job](Listing& listing, const core::Subscription& subscription) {
        for (const core::ReaderStatus& reader : readersOf(listing, job.manager.subscriptions().queueOf(subscription))) {
            Row row = reader.peer != nullptr ? peerRow(*reader.peer) : Row();
            row["SUB"] = subscription.definition().name;
            row["SUBID"] = subscription.definition().text(Attr::SUBID);
            addReaderStatus(row, reader);
            listing.add(row);
            listing.spend(1);
        }
    };
    const auto end = [&job](Listing& listing) {
        return listing.finish(job.request.isGeneric() || findOne(job) != nullptr
                                  ? Refusal(Reason::UnknownObjectName, "No consumer found")
                                  : noSubscription(job));
    };
    return Listing(job, 8099, "subscription status", false).walk(overChosen(job, show), end);
}

Reply displayStatus(const Job& job) {
    const auto show = [&job](Listing& listing, const core::Subscription& subscription) {
        Row row = statusRow(subscription);
        const core::Queue* queue = job.manager.subscriptions().queueOf(subscription);
        addQueueFigures(row, queue);
        addReaderFigures(row, listing, job, queue);
        listing.add(row);
    };
    const auto end = [&job](Listing& listing) { return listing.finish(noSubscription(job)); };
    return Listing(job, 8099, "subscription status", job.request.isGeneric()).walk(overChosen(job, show), end);
}

} // namespace

core::Subscription& requireSubscription(const Job& job) {
    core::Subscription* found = findOne(job);
    if (found == nullptr) {
        throw noSubscription(job);
    }
    return *found;
}

std::vector<Heading> withSubscriptionStatus(std::vector<Heading> headings) {
    headings.insert(headings.end(), {{"SUBUSER", aText},
                                     {"RESMDATE", aText},
                                     {"RESMTIME", aText},
                                     {"LMSGDATE", aText},
                                     {"LMSGTIME", aText},
                                     {"ACTCONN", anId},
                                     {"DURABLE", yesOrNo},
                                     {"SUBTYPE", oneOf("ADMIN API PROXY")},
                                     {"NUMMSGS", aCount},
                                     {"NUMCONS", aCount},
                                     {"DROPPED", aCount},
                                     {"MISSED", aCount}});
    return headings;
}

Row statusRow(const core::Subscription& subscription) {
    const Definition& definition = subscription.definition();
    const core::SubscriptionStatus& status = subscription.status;
    Row row{{"SUB", definition.name},
            {"TOPICSTR", subscription.settings().topic},
            {"ACTCONN", wire::toHex((status.users.empty() ? wire::Id() : status.users.front().peer->id).view())},
            {"NUMMSGS", std::to_string(status.messages)},
            {"NUMCONS", std::to_string(status.users.size())},
            {"DROPPED", std::to_string(status.dropped)},
            {"MISSED", std::to_string(status.missed)}};
    for (const Attr attribute : {Attr::SUBID, Attr::SUBUSER, Attr::DURABLE, Attr::SUBTYPE}) {
        row[nameOf(attribute)] = definition.text(attribute);
    }
    setMoment(row, "RESMDATE", "RESMTIME", status.resumedAt);
    setMoment(row, "LMSGDATE", "LMSGTIME", status.lastMessageAt);
    return row;
}

void addSubscriptionCommands(std::vector<Form>& forms) {
    constexpr Option durable{"DURABLE", oneOf("ALL YES NO")};
    constexpr Option subtype{"SUBTYPE", oneOf("USER API ADMIN PROXY ALL")};
    constexpr Heading id{"SUBID", anId, true};
    constexpr Heading name{"SUB", aText, true};
    constexpr core::Domain displayType = oneOf("RESOLVED DEFINED");
    forms.push_back({.title = "DEFINE SUB",
                     .naming = Naming::Text,
                     .sets = ObjectKind::Subscription,
                     .options = {{"LIKE", aText}, replace},
                     .run = defineSubscription});
    const auto addByNameOrId = [&forms](Form form) {
        form.naming = Naming::Text;
        form.nameIsOptional = true;
        form.options.push_back({"SUBID", anId});
        forms.push_back(std::move(form));
    };
    addByNameOrId({.title = "ALTER SUB", .sets = ObjectKind::Subscription, .run = alterSubscription});
    addByNameOrId({.title = "DELETE SUB", .options = {ignoreState}, .run = removeSubscription});
    addByNameOrId({.title = "DISPLAY SUB",
                   .options = {durable, subtype, {"DISTYPE", displayType}},
                   .headings = withAttributes({id, name, {"DISTYPE", displayType}}, {ObjectKind::Subscription}),
                   .run = displaySubscriptions});
    constexpr Option statusType{"TYPE", oneOf("SUB CONSUMER")};
    addByNameOrId({.title = "DISPLAY SBSTATUS",
                   .when = {"TYPE", "CONSUMER"},
                   .options = {durable, subtype, statusType},
                   .headings = withReaderStatus(withPeer({name, id, {"CONN", aText, true}})),
                   .run = displayConsumers});
    addByNameOrId({.title = "DISPLAY SBSTATUS",
                   .options = {durable, subtype, statusType},
                   .headings = withQueueFigures(withSubscriptionStatus({name, id, {"TOPICSTR", aText}})),
                   .run = displayStatus});
}

} // namespace orchard::admin
