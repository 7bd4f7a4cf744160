#pragma once

#include "cluster/member_updates.hpp"

namespace orchard::network {

/// This queue manager's membership of clusters: joining and leaving them, and what it knows of the other members.
class Clusters {
public:
    /// `onStale` asks for a refresh().
    Clusters(Channels& channels, std::function<void()> onStale);

    /// Throws core::Refusal for a definition that cannot work.
    void check(const core::Definition* before, const core::Definition& after) const;
    /// Follows the definitions and the directory. Returns whether the routing of any topic has changed.
    bool refresh();
    void sendUpdates() { updates_.send(); }
    /// Returns whether a refresh() is needed. Throws core::Refusal or wire::WireError.
    bool receive(const Origin& origin, const ClusterUpdate& update);
    /// These two throw core::Refusal.
    void remove(const std::string& cluster, const std::string& name);
    void renew(std::string_view cluster);

    const ClusterTopics& topics() const { return topics_; }
    Neighbours neighbours() const;
    bool isReceiverOf(const core::Definition& channel, const std::string& cluster) const;
    Sender* senderTo(const Neighbour& member, bool make);
    /// Null unless it is a known member of one of the clusters.
    std::shared_ptr<core::Queue> queueFor(std::string_view member);
    std::vector<Facts> status();

private:
    void advertise();
    Member describeSelf(const std::string& cluster, const core::Definition& receiver) const;
    /// Returns whether somebody has still to learn that this queue manager has left.
    bool forgetLeftClusters();
    Facts factsOf(const std::string& cluster, const Member& member);

    core::QueueManager& manager_;
    Directory directory_;
    ClusterTopics topics_;
    ClusterSenders senders_;
    MemberUpdates updates_{directory_, topics_, senders_};
    Carrier& carrier_;
    core::Alarm recheck_;
};

} // namespace orchard::network
