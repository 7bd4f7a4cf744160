#include "commands/families.hpp"
#include "core/topics/multicast.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::TopicNode;

constexpr int topicStatusNumber = 8754;
constexpr Attr inherited[] = {Attr::CAPEXPRY, Attr::CLUSTER, Attr::COMMINFO, Attr::DEFPRESP, Attr::DEFPRTY,
                              Attr::DEFPSIST, Attr::DURSUB,  Attr::MCAST,    Attr::MDURMDL,  Attr::MNDURMDL,
                              Attr::NPMSGDLV, Attr::PMSGDLV, Attr::PUB,      Attr::PUBSCOPE, Attr::SUB,
                              Attr::SUBSCOPE, Attr::USEDLQ};

std::vector<Heading> withMulticastStatus(std::vector<Heading> headings) {
    headings.insert(
        headings.end(),
        {{"MCASTREL", aText}, {"MCLOST", aCount}, {"MCREPAIR", aCount}, {"MCREJECT", aCount}, {"MCOTHER", aCount}});
    return headings;
}

/// Adds nothing for a handle that does not use multicast.
Row withMulticast(Row row, const core::MulticastUse* use) {
    if (use != nullptr && use->totals && !use->zones.empty()) {
        row["MCASTREL"] = fmt::format("{},{}", use->recentReliability, use->reliability);
        row["MCLOST"] = std::to_string(use->totals->lost);
        row["MCREPAIR"] = std::to_string(use->totals->repaired);
        row["MCREJECT"] = std::to_string(use->totals->rejected);
        row["MCOTHER"] = std::to_string(use->totals->foreign);
    }
    return row;
}

/// Topics that the user may not display are passed over. If nothing is left to show, that is given as the reason.
using Denial = std::shared_ptr<std::optional<Refusal>>;

bool mayDisplayTopic(const Job& job, std::string_view topic, const Denial& denial) try {
    job.manager.authorizer().requireTopic(job.principal, Right::Display, topic);
    return true;
} catch (const Refusal& refusal) {
    *denial = refusal;
    return false;
}

Reply list(const Job& job, std::string_view what, const Denial& denial, Listing::Step step) {
    job.manager.noteInterest(job.name());
    const auto end = [&job, what, denial](Listing& listing) {
        const bool meantWildcard = job.name().ends_with('*');
        Reply last = listing.finish(denial->value_or(
            Refusal(Reason::TopicStringNotFound, "No {} found for topic string {}{}", what, api::quote(job.name()),
                    meantWildcard ? "; the wildcards here are # and +, not *" : "")));
        if (what == "publisher") { // They were found by connection.
            std::ranges::stable_sort(last.records, {}, [](const Record& record) {
                return record.fields.empty() ? std::string() : record.fields.front().value;
            });
        }
        return last;
    };
    return Listing(job, topicStatusNumber, "topic status", false).walk(std::move(step), end);
}

Reply displayTopics(const Job& job) {
    const Denial denial = std::make_shared<Denial::element_type>();
    const auto show = [&job, denial](Listing& listing, TopicNode& node, const std::string& topic) {
        if (!mayDisplayTopic(job, topic, denial)) {
            return;
        }
        Row row{{"TOPICSTR", topic}};
        row["ADMIN"] = node.object != nullptr ? node.object->name : "";
        for (const Attr attribute : inherited) {
            if (listing.needs(nameOf(attribute))) {
                row[nameOf(attribute)] = core::TopicTree::resolve(node, attribute).value;
            }
        }
        row["RETAINED"] = yesIf(job.manager.retained().find(node) != nullptr);
        row["PUBCOUNT"] = std::to_string(node.publishers);
        if (listing.needs("SUBCOUNT")) {
            const std::size_t count = job.manager.topics().subscribers(node).size();
            listing.spend(count / 32);
            row["SUBCOUNT"] = std::to_string(count);
        }
        listing.add(row);
    };
    return list(job, "status", denial, overTopics(job, job.name(), show));
}

Reply displaySubscribers(const Job& job) {
    const Denial denial = std::make_shared<Denial::element_type>();
    const auto subscribers = std::make_shared<Listing::Step>();
    const auto enter = [&job, denial, subscribers](Listing&, TopicNode&, const std::string& topic) {
        if (mayDisplayTopic(job, topic, denial)) {
            *subscribers = overSubscribers(job, topic, [topic](Listing& listing, const core::Subscription& each) {
                Row row = withMulticast(statusRow(each), each.status.multicast);
                row["TOPICSTR"] = topic;
                listing.add(row);
            });
        }
    };
    return list(job, "subscription", denial, nested(overTopics(job, job.name(), enter), subscribers));
}

/// By connection, because a topic does not know its publishers.
Reply displayPublishers(const Job& job) {
    const Denial denial = std::make_shared<Denial::element_type>();
    const match::TopicPattern pattern(job.name(), match::WildcardScheme::Topic);
    // Or the reason would tell a user without authority whether somebody publishes there.
    mayDisplayTopic(job, api::joined(pattern.stem(), "/"), denial);
    const auto show = [&job, denial, pattern](Listing& listing, const core::Session& session, Handles handles) {
        for (const core::Handle* handle : handles) {
            if (handle->node != nullptr && pattern.matches(handle->topic) &&
                mayDisplayTopic(job, handle->topic, denial)) {
                Row row{{"TOPICSTR", handle->topic},
                        {"ACTCONN", wire::toHex(session.id().view())},
                        {"NUMPUBS", std::to_string(handle->publications)}};
                setMoment(row, "LPUBDATE", "LPUBTIME", handle->lastPublishedAt);
                listing.add(withMulticast(row, handle->multicast.get()));
            }
        }
    };
    return list(job, "publisher", denial, overSessions(job, true, show));
}

Reply clearRetained(const Job& job) {
    const auto cleared = job.manager.messageCommands().clearRetained(job.principal, job.name(), job.pace);
    return job.await(cleared, [cleared] {
        return success(RetainedCleared, "Orchard topic string cleared.",
                       {{"CLEARED", std::to_string(cleared->count), FieldType::Number}});
    });
}

Reply showEngine(const Job& job, Listing& listing, std::size_t topics) {
    const std::string_view mode = job.manager.objects().queueManager().text(Attr::PSMODE);
    std::vector<Row> rows = job.network.relatives();
    rows.insert(rows.begin(), {{"QMNAME", job.manager.name()},
                               {"TYPE", "LOCAL"},
                               {"STATUS", mode == "ENABLED"  ? "ACTIVE"
                                          : mode == "COMPAT" ? "COMPAT"
                                                             : "INACTIVE"},
                               {"SUBCOUNT", std::to_string(job.manager.subscriptions().all().size())},
                               {"TPCOUNT", std::to_string(topics)},
                               {"IDLERMVD", std::to_string(job.manager.subscriptionLifecycle().removedAsIdle())}});
    for (const Row& row : rows) {
        if (const std::string_view type = job.request.option("TYPE", "ALL"); type == "ALL" || type == row.at("TYPE")) {
            listing.add(row);
        }
    }
    return listing.finish({Reason::UnknownObjectName, "No pub/sub status found"});
}

Reply displayEngine(const Job& job) {
    job.authorizeOnManager(Right::Display);
    const auto topics = std::make_shared<std::size_t>();
    return Listing(job, 8723, "pub/sub status", false)
        .walk(overTopics(job, "#", [topics](Listing&, TopicNode&, const std::string&) { ++*topics; }),
              [&job, topics](Listing& listing) { return showEngine(job, listing, *topics); });
}

std::vector<Heading> topicHeadings(const Heading& key) {
    std::vector<Heading> headings{key, {"ADMIN", aName}};
    for (const Attr attribute : inherited) {
        headings.push_back({nameOf(attribute), core::findAttribute(ObjectKind::Topic, attribute)->domain});
    }
    headings.insert(headings.end(), {{"RETAINED", yesOrNo}, {"PUBCOUNT", aCount}, {"SUBCOUNT", aCount}});
    return headings;
}

} // namespace

void addTopicStatusCommands(std::vector<Form>& forms) {
    constexpr Heading topic{"TOPICSTR", aText, true};
    const auto addStatus = [&forms](std::string_view type, std::vector<Heading> headings, Reply (*run)(const Job&)) {
        forms.push_back({.title = "DISPLAY TPSTATUS",
                         .naming = Naming::Text,
                         .when = {type.empty() ? "" : "TYPE", type},
                         .options = {{"TYPE", oneOf("TOPIC PUB SUB")}},
                         .headings = std::move(headings),
                         .run = run});
    };
    addStatus("", topicHeadings(topic), displayTopics);
    addStatus("SUB", withMulticastStatus(withSubscriptionStatus({topic, {"SUBID", anId, true}})), displaySubscribers);
    addStatus("PUB",
              withMulticastStatus(
                  {topic, {"LPUBDATE", aText}, {"LPUBTIME", aText}, {"ACTCONN", anId, true}, {"NUMPUBS", aCount}}),
              displayPublishers);
    forms.push_back({.title = "CLEAR TOPICSTR",
                     .naming = Naming::Text,
                     .options = {{"CLRTYPE", oneOf("RETAINED")}, {"SCOPE", oneOf("LOCAL")}},
                     .run = clearRetained});
    forms.push_back({.title = "DISPLAY PUBSUB",
                     .naming = Naming::None,
                     .options = {{"TYPE", oneOf("ALL LOCAL PARENT CHILD")}},
                     .headings = {{"QMNAME", aName, true},
                                  {"TYPE", oneOf("LOCAL PARENT CHILD"), true},
                                  {"STATUS", oneOf("ACTIVE COMPAT INACTIVE STARTING REFUSED ERROR")},
                                  {"CAUSE", aText, true},
                                  {"SUBCOUNT", aCount},
                                  {"TPCOUNT", aCount},
                                  {"IDLERMVD", aCount}},
                     .run = displayEngine});
}

} // namespace orchard::admin
