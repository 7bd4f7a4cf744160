// The commands for clusters and hierarchies.

#include "commands/families.hpp"

namespace orchard::admin {
namespace {

bool passes(const Job& job, std::string_view option, const std::string& value) {
    return matchesGeneric(job.request.option(option, "*"), value);
}

Reply displayMembers(const Job& job) {
    job.authorizeOnManager(Right::Display);
    Listing listing(job, 8441, "cluster queue manager", job.request.isGeneric());
    for (const Row& row : job.network.clusterMembers()) {
        if (job.names(row.at("CLUSQMGR")) && passes(job, "CLUSTER", row.at("CLUSTER")) &&
            passes(job, "CHANNEL", row.at("CHANNEL"))) {
            listing.add(row);
        }
    }
    return listing.finish(notFound("cluster queue manager", job.name()));
}

Reply displayClusterTopics(const Job& job) {
    Listing listing(job, typeOf(ObjectKind::Topic).displayed, "topic", job.request.isGeneric());
    listClusterTopics(job, listing);
    return listing.finish(notFound("cluster topic", job.name()));
}

Reply removeMember(const Job& job) {
    job.authorizeOnManager(Right::Change);
    job.network.removeMember(job.name(), job.request.option("QMNAME"));
    return success(8559, "Orchard cluster member removed.");
}

Reply refreshCluster(const Job& job) {
    job.authorizeOnManager(Right::Change);
    job.network.refreshCluster(job.name());
    return success(8558, "Orchard cluster refreshed.");
}

Reply forgetChild(const Job& job) {
    job.authorizeOnManager(Right::Change);
    job.network.forgetChild(job.request.option("CHILD"));
    return success(8649, "Orchard queue manager reset.");
}

} // namespace

std::vector<Heading> withClusterState(std::vector<Heading> headings) {
    headings.insert(
        headings.end(),
        {{"CLUSQMGR", aName, true}, {"CLSTATE", oneOf("ACTIVE PENDING INVALID"), true}, {"CAUSE", aText, true}});
    return headings;
}

void listClusterTopics(const Job& job, Listing& listing) {
    for (const network::ClusterTopic& topic : job.network.clusterTopics()) {
        const std::string& name = topic.definition.name;
        Row row = attributesRow(topic.definition);
        if (job.names(name) && passes(job, "CLUSTER", row.at("CLUSTER")) && listing.mayShow(ObjectKind::Topic, name)) {
            row["TOPIC"] = name;
            row["TYPE"] = "CLUSTER";
            row["CLUSQMGR"] = topic.host;
            row["CLSTATE"] = topic.state;
            if (!topic.cause.empty()) {
                row["CAUSE"] = topic.cause;
            }
            listing.add(row);
        }
    }
}

void addNetworkCommands(std::vector<Form>& forms) {
    constexpr Option cluster{"CLUSTER", aText};
    forms.push_back({.title = "DISPLAY CLUSQMGR",
                     .naming = Naming::Generic,
                     .options = {cluster, {"CHANNEL", aText}},
                     .headings = {{"CLUSQMGR", aName, true},
                                  {"CLUSTER", aName, true},
                                  {"CHANNEL", aName, true},
                                  {"CAUSE", aText, true},
                                  {"CONNAME", aText},
                                  {"DEFTYPE", oneOf("CLUSRCVR CLUSSDR CLUSSDRA CLUSSDRB")},
                                  {"QMID", aText},
                                  {"QMTYPE", oneOf("REPOS NORMAL")},
                                  {"STATUS", oneOf("BINDING RUNNING RETRYING STOPPING STOPPED INACTIVE")}},
                     .run = displayMembers});
    forms.push_back(
        {.title = "DISPLAY TCLUSTER",
         .naming = Naming::Generic,
         .options = {cluster},
         .headings = withAttributes(
             withClusterState({{"TOPIC", aName, true}, {"TYPE", oneOf("CLUSTER"), true}, {"CLUSTER", aName, true}}),
             {ObjectKind::Topic}),
         .run = displayClusterTopics});
    forms.push_back({.title = "RESET CLUSTER",
                     .options = {{"ACTION", oneOf("FORCEREMOVE")}, {"QMNAME", aName}},
                     .required = {"ACTION", "QMNAME"},
                     .run = removeMember});
    forms.push_back({.title = "REFRESH CLUSTER", .naming = Naming::Generic, .run = refreshCluster});
    forms.push_back({.title = "RESET QMGR",
                     .naming = Naming::None,
                     .when = {"TYPE", "PUBSUB"},
                     .options = {{"TYPE", oneOf("PUBSUB")}, {"CHILD", aName}},
                     .required = {"CHILD"},
                     .run = forgetChild});
}

} // namespace orchard::admin
