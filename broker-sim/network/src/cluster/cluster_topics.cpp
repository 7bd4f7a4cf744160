#include "cluster/cluster_topics.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::Reason;
using core::Refusal;

std::string label(const ClusterTopic& topic) {
    const Definition& definition = topic.definition;
    return fmt::format("topic {} of {}, which has TOPICSTR('{}') CLUSTER({}) CLROUTE({})", definition.name, topic.host,
                       definition.text(Attr::TOPICSTR), definition.text(Attr::CLUSTER), definition.text(Attr::CLROUTE));
}

/// Every topic must have one cluster, one kind of routing and one set of hosts.
bool conflict(const Definition& one, const Definition& other) {
    const std::string_view first = one.text(Attr::TOPICSTR);
    const std::string_view second = other.text(Attr::TOPICSTR);
    if (first != second && one.name == other.name) {
        return true;
    }
    if (!core::isWithin(first, second) && !core::isWithin(second, first)) {
        return false;
    }
    return one.text(Attr::CLUSTER) != other.text(Attr::CLUSTER) ||
           one.text(Attr::CLROUTE) != other.text(Attr::CLROUTE) ||
           (first != second && one.is(Attr::CLROUTE, "TOPICHOST"));
}

/// Whether the pattern can match a topic at or below `top`.
bool reachesInto(const std::vector<std::string_view>& pattern, std::string_view top) {
    auto level = pattern.begin();
    for (const std::string_view wanted : match::splitLevels(top)) {
        if (level == pattern.end() || (*level != "#" && *level != "+" && *level != wanted)) {
            return false;
        }
        if (*level++ == "#") {
            break;
        }
    }
    return true;
}

bool isShareable(std::string_view topic) try {
    if (!topic.empty()) {
        core::requireValidTopic(topic);
    }
    return !core::isWithin(topic, core::adminTopicRoot);
} catch (const Refusal&) {
    return false;
}

} // namespace

std::vector<ClusterTopic> ClusterTopics::collect(const Directory& directory) const {
    std::vector<ClusterTopic> topics;
    for (const Definition* topic : manager_.objects().list(core::ObjectKind::Topic)) {
        const std::string cluster(topic->text(Attr::CLUSTER));
        if (!cluster.empty() && topic->name != "SYSTEM.DEFAULT.TOPIC") {
            const bool isIn = directory.hasJoined(cluster);
            topics.push_back(
                {*topic, manager_.name(), isIn ? "ACTIVE" : "PENDING",
                 isIn ? "" : fmt::format("no CLUSRCVR channel joins {} to cluster {}", manager_.name(), cluster)});
        }
    }
    for (const auto& [cluster, members] : directory.clusters()) {
        for (const auto& [name, member] : members) {
            if (name == manager_.name() || !member.isJoined() || !directory.hasJoined(cluster) ||
                !directory.own(cluster)->takesTopics) {
                continue;
            }
            for (const Definition& topic : member.topics) {
                if (topic.is(Attr::CLUSTER, cluster) && isShareable(topic.text(Attr::TOPICSTR))) {
                    topics.push_back({topic, name, "ACTIVE"});
                }
            }
        }
    }
    // Every member sorts them alike, so that all choose the same winner of a conflict.
    std::ranges::sort(topics, {}, [](const ClusterTopic& topic) {
        const Definition& definition = topic.definition;
        return std::tuple(definition.text(Attr::CRDATE), definition.text(Attr::CRTIME), std::string_view(topic.host),
                          std::string_view(definition.name));
    });
    return topics;
}

bool ClusterTopics::rebuild(const Directory& directory) {
    std::vector<ClusterTopic> topics = collect(directory);
    std::map<std::string, Route, std::less<>> routes;
    std::vector<Definition> shared;
    for (auto each = topics.begin(); each != topics.end(); ++each) {
        const Definition& definition = each->definition;
        const auto rival = std::find_if(topics.begin(), each, [&](const ClusterTopic& earlier) {
            return earlier.state == "ACTIVE" && conflict(earlier.definition, definition);
        });
        if (each->state == "ACTIVE" && rival != each) {
            each->state = "INVALID";
            each->cause = "it conflicts with " + label(*rival);
            if (std::ranges::none_of(all_, [&](const ClusterTopic& known) {
                    return known.cause == each->cause && known.host == each->host &&
                           known.definition.name == definition.name;
                })) {
                manager_.env().log(core::Severity::Error,
                                   fmt::format("cluster {}, is ignored: {}", label(*each), each->cause));
            }
        } else if (each->state == "ACTIVE") {
            Route& route = routes[std::string(definition.text(Attr::TOPICSTR))];
            route.cluster = definition.text(Attr::CLUSTER);
            route.usesHosts = definition.is(Attr::CLROUTE, "TOPICHOST");
            route.hosts.insert(each->host);
            if (each->host != manager_.name()) {
                shared.push_back(definition);
            }
        }
    }
    all_ = std::move(topics);
    manager_.objectCommands().shareTopics(shared);
    routes_.swap(routes);
    return routes != routes_;
}

void ClusterTopics::check(const Definition* before, const Definition& after) const {
    if (after.text(Attr::CLUSTER).empty()) {
        return;
    }
    if (manager_.objects().queueManager().is(Attr::PSCLUS, "DISABLED")) {
        throw Refusal(Reason::PsclusDisabledTopdef,
                      "the queue manager has PSCLUS(DISABLED), so no topic can have CLUSTER");
    }
    if (core::isWithin(after.text(Attr::TOPICSTR), core::adminTopicRoot)) {
        throw Refusal(Reason::AdminTopicStringError, "the queue manager's own topics cannot be shared in a cluster");
    }
    if (before != nullptr && !before->text(Attr::CLUSTER).empty() &&
        before->text(Attr::CLROUTE) != after.text(Attr::CLROUTE)) {
        throw Refusal(Reason::ClrouteNotAlterable,
                      "CLROUTE cannot change while topic {} is in a cluster; first set CLUSTER('')", after.name);
    }
    for (const ClusterTopic& known : all_) {
        const bool isItself = known.host == manager_.name() && known.definition.name == after.name;
        if (!isItself && known.state != "INVALID" && conflict(known.definition, after)) {
            throw Refusal(Reason::ClusterTopicConflict, "topic {} conflicts with cluster {}", after.name, label(known));
        }
    }
}

const ClusterTopics::Route* ClusterTopics::routeOf(std::string_view topic) const {
    while (!routes_.empty()) {
        if (const auto found = routes_.find(topic); found != routes_.end()) {
            return &found->second;
        }
        if (topic.empty()) {
            break;
        }
        const std::size_t slash = topic.rfind('/');
        topic = topic.substr(0, slash == std::string_view::npos ? 0 : slash);
    }
    return nullptr;
}

ClusterTopics::Reach ClusterTopics::reach(const Neighbour& member, std::string_view pattern) const {
    const std::vector<std::string_view> levels = match::splitLevels(pattern);
    Reach reach;
    for (const auto& [topic, route] : routes_) {
        if (route.cluster == member.cluster && reachesInto(levels, topic)) {
            const bool delivers = !route.usesHosts || route.hosts.contains(member.manager);
            reach.delivers = reach.delivers || delivers;
            reach.needsRelay = reach.needsRelay || (!delivers && route.hosts.contains(manager_.name()));
        }
    }
    return reach;
}

bool ClusterTopics::isMeshed(const Neighbour& member) const {
    return std::ranges::any_of(routes_, [&](const auto& item) {
        const Route& route = item.second;
        return route.cluster == member.cluster && (!route.usesHosts || route.hosts.contains(member.manager));
    });
}

} // namespace orchard::network
