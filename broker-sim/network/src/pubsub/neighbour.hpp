#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace orchard::network {

/// A queue manager with which this one exchanges subscriptions and publications.
struct Neighbour {
    /// Empty for the parent and the children.
    std::string cluster;
    std::string manager;

    auto operator<=>(const Neighbour&) const = default;
};

/// Each has a number that changes whenever it may have lost this queue manager's proxy subscriptions.
using Neighbours = std::map<Neighbour, std::int64_t>;

/// Why a queue manager asks for a topic. The numbers are sent on the wire.
enum class Want : std::int32_t {
    No,
    Own,     ///< for its subscribers, or those behind it in a hierarchy
    Relayed, ///< as a topic host
};

/// The control message that makes and removes proxy subscriptions.
struct ProxyRequest {
    struct Topic {
        /// With topic-based wildcards.
        std::string pattern;
        Want want = Want::No;
        void fields(auto f) { f(pattern, want); }
    };

    std::string cluster;
    /// What is not listed is no longer wanted.
    bool isComplete = false;
    bool wantsYours = false;
    std::vector<Topic> topics;

    void fields(auto f) { f(cluster, isComplete, wantsYours, topics); }
};

/// Travels in front of a publication, and stays with a retained copy.
struct RoutingHeader {
    /// The queue managers that it has left, the publisher's first.
    std::vector<std::string> path;
    /// Of the last hop; empty in a hierarchy.
    std::string cluster;
    /// It goes to a topic host, which is to pass it on.
    bool isForRelay = false;
    bool isRetained = false;
    /// It is an earlier retained publication, sent for a new subscription.
    bool isReplay = false;

    void fields(auto f) { f(path, cluster, isForRelay, isRetained, isReplay); }
};

} // namespace orchard::network
