#pragma once

#include "cluster/directory.hpp"
#include "network/network.hpp"
#include "pubsub/neighbour.hpp"

namespace orchard::network {

/// The cluster topics that are known here, and the routing that follows from those that do not conflict.
class ClusterTopics {
public:
    struct Route {
        std::string cluster;
        bool usesHosts = false;
        std::set<std::string, std::less<>> hosts;
        bool operator==(const Route&) const = default;
    };
    /// How a member routes the publications that match a subscription's pattern.
    struct Reach {
        /// It sends matching publications straight to their subscribers' queue managers.
        bool delivers = false;
        /// It sends them through a topic host, and this queue manager is one.
        bool needsRelay = false;
    };

    explicit ClusterTopics(core::QueueManager& manager) : manager_(manager) {}

    /// Also makes the others' topic objects usable here. Returns whether any route has changed.
    bool rebuild(const Directory& directory);
    const std::vector<ClusterTopic>& all() const { return all_; }
    /// Throws core::Refusal if this definition of a topic object conflicts with a known one.
    void check(const core::Definition* before, const core::Definition& after) const;

    /// Of the nearest cluster topic at or above the topic; null if there is none.
    const Route* routeOf(std::string_view topic) const;
    Reach reach(const Neighbour& member, std::string_view pattern) const;
    /// Whether that member must know all the others.
    bool isMeshed(const Neighbour& member) const;

private:
    std::vector<ClusterTopic> collect(const Directory& directory) const;

    core::QueueManager& manager_;
    std::vector<ClusterTopic> all_;
    /// By topic string.
    std::map<std::string, Route, std::less<>> routes_;
};

} // namespace orchard::network
