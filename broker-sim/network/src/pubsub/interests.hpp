#pragma once

#include "cluster/clusters.hpp"
#include "pubsub/hierarchy.hpp"

namespace orchard::network {

/// The topics that this queue manager asks its neighbours for. Nothing of it is stored: each new connection starts
/// with the whole list, and only changes follow. Without neighbours it keeps nothing.
class Interests {
public:
    Interests(core::QueueManager& manager, Hierarchy& hierarchy, Clusters& clusters)
        : manager_(manager), hierarchy_(hierarchy), clusters_(clusters) {}

    void note(const core::Subscription& subscription, bool exists);
    /// The neighbours or the topic objects may have changed.
    void reconsider(const Neighbours& neighbours);
    bool isNeighbour(const Neighbour& neighbour) const { return asked_.contains(neighbour); }
    void repeatTo(const Neighbour& neighbour);

    bool hasChanges() const { return !changed_.empty() || isSliceDue_; }
    void sendUpdates();

private:
    struct Asked {
        std::int64_t generation = 0;
        std::map<std::string, Want> patterns;
        std::vector<ProxyRequest::Topic> changes;
        /// The connection that has had the whole list.
        std::uint64_t connection = 0;
        /// What the neighbour holds differs, or may.
        bool isBehind = false;
        bool isNew = true;
    };

    /// Decides which neighbours to ask for it.
    void evaluate(const std::string& pattern);
    /// Does a slice of what reconsider() has asked for. True if nothing is left.
    bool walkOn();
    /// Whether SUBSCOPE keeps it local, or a forced proxy subscription covers it.
    bool isHeldBack(const std::string& pattern);
    Want wantFrom(const Neighbour& neighbour, const std::string& pattern) const;
    void sendUpdates(const Neighbour& neighbour, Asked& asked);
    void dropStaleRetained(const std::string& pattern);
    bool isKeptFresh(const std::string& topic, const RoutingHeader& routing) const;

    core::QueueManager& manager_;
    Hierarchy& hierarchy_;
    Clusters& clusters_;
    std::map<Neighbour, Asked> asked_;
    /// By pattern: the subscriptions behind it, proxies included.
    std::map<std::string, std::set<const core::Subscription*>> sources_;
    /// The patterns of PROXYSUB(FORCE).
    std::set<std::string> forced_;
    std::set<std::string> changed_;
    /// The walks of reconsider(), by the last SUBID and the last pattern that they have passed.
    std::optional<std::string> notedTo_;
    std::optional<std::string> evaluatedTo_;
    core::TurnSteps steps_;
    bool isSliceDue_ = false;
    core::Alarm nextSlice_{manager_.env().clock.alarms, [this] { isSliceDue_ = true; }};
    /// The patterns that are no longer asked of some neighbour, whose retained copies are still to be checked.
    std::vector<std::string> withdrawn_;
    /// Any retained copy may have lost its source.
    bool checksAllRetained_ = false;
};

} // namespace orchard::network
