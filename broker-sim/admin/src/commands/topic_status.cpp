#include "commands/families.hpp"
#include "core/topics/multicast.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::TopicNode;
using Visit = std::function<void(TopicNode&, const std::string& topic)>;

constexpr int topicStatusNumber = 8754;
constexpr Attr inherited[] = {Attr::CLUSTER,  Attr::COMMINFO, Attr::DEFPRESP, Attr::DEFPRTY,
                              Attr::DEFPSIST, Attr::DURSUB,   Attr::MCAST,    Attr::MDURMDL,
                              Attr::MNDURMDL, Attr::NPMSGDLV, Attr::PMSGDLV,  Attr::PUB,
                              Attr::PUBSCOPE, Attr::SUB,      Attr::SUBSCOPE, Attr::USEDLQ};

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

void forEachTopic(const Job& job, const Visit& visit) {
    job.manager.topics().forEachMatch({job.name(), match::WildcardScheme::Topic}, visit);
}

/// Passes over the topics that the user may not display.
Reply list(const Job& job, std::string_view what, const std::function<void(Listing&, TopicNode&, Row)>& addRows) {
    Listing listing(job, topicStatusNumber, "topic status", false);
    std::optional<Refusal> denial;
    job.manager.noteInterest(job.name());
    forEachTopic(job, [&](TopicNode& node, const std::string& topic) {
        try {
            job.manager.authorizer().requireTopic(job.principal, Right::Display, topic);
        } catch (const Refusal& refusal) {
            denial = refusal;
            return;
        }
        addRows(listing, node, {{"TOPICSTR", topic}});
    });
    const bool meantWildcard = job.name().ends_with('*');
    return listing.finish(denial.value_or(Refusal(Reason::TopicStringNotFound, "No {} found for topic string {}{}",
                                                  what, api::quote(job.name()),
                                                  meantWildcard ? "; the wildcards here are # and +, not *" : "")));
}

Reply displayTopics(const Job& job) {
    return list(job, "status", [&job](Listing& listing, TopicNode& node, Row row) {
        row["ADMIN"] = node.object != nullptr ? node.object->name : "";
        for (const Attr attribute : inherited) {
            row[nameOf(attribute)] = core::TopicTree::resolve(node, attribute).value;
        }
        row["RETAINED"] = yesIf(job.manager.retained().find(node) != nullptr);
        row["PUBCOUNT"] = std::to_string(node.publishers);
        row["SUBCOUNT"] = std::to_string(job.manager.topics().subscribers(node).all().size());
        listing.add(row);
    });
}

Reply displaySubscribers(const Job& job) {
    return list(job, "subscription", [&job](Listing& listing, TopicNode& node, const Row& topic) {
        for (const core::Subscription* subscription : job.manager.topics().subscribers(node).all()) {
            Row row = withMulticast(statusRow(*subscription), subscription->status.multicast);
            row["TOPICSTR"] = topic.at("TOPICSTR");
            listing.add(row);
        }
    });
}

Reply displayPublishers(const Job& job) {
    std::multimap<const TopicNode*, std::pair<const core::Session*, const core::Handle*>> publishers;
    for (const core::Session* session : job.manager.sessions()) {
        for (const auto& [number, handle] : session->handles()) {
            if (handle.node != nullptr) {
                publishers.emplace(handle.node.get(), std::pair(session, &handle));
            }
        }
    }
    return list(job, "publisher", [&publishers](Listing& listing, TopicNode& node, Row row) {
        for (auto [each, end] = publishers.equal_range(&node); each != end; ++each) {
            const auto [session, handle] = each->second;
            row["ACTCONN"] = wire::toHex(session->id().view());
            row["NUMPUBS"] = std::to_string(handle->publications);
            setMoment(row, "LPUBDATE", "LPUBTIME", handle->lastPublishedAt);
            listing.add(withMulticast(row, handle->multicast.get()));
        }
    });
}

Reply clearRetained(const Job& job) {
    std::vector<TopicNode*> nodes;
    forEachTopic(job, [&](TopicNode& node, const std::string& topic) {
        if (job.manager.retained().find(node) != nullptr) {
            job.manager.authorizer().requireTopic(job.principal, Right::Clear, topic);
            nodes.push_back(&node);
        }
    });
    if (nodes.empty()) {
        throw Refusal(Reason::NoRetainedMsg, "no retained publication matches " + api::quote(job.name()));
    }
    for (TopicNode* node : nodes) {
        job.manager.retained().clear(*node);
    }
    return success(RetainedCleared, "Orchard topic string cleared.",
                   {{"CLEARED", std::to_string(nodes.size()), FieldType::Number}});
}

Reply displayEngine(const Job& job) {
    job.authorizeOnManager(Right::Display);
    std::size_t topics = 0;
    job.manager.topics().forEachMatch({"#", match::WildcardScheme::Topic},
                                      [&topics](TopicNode&, const std::string&) { ++topics; });
    Listing listing(job, 8723, "pub/sub status", false);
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
