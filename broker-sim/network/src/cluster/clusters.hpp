#pragma once

#include "cluster/cluster_senders.hpp"
#include "cluster/cluster_topics.hpp"

namespace orchard::network {

/// The control message of a cluster.
struct ClusterNews {
    std::string cluster;
    std::vector<Member> members;
    /// From a partial repository: the members whose records it has, and wants to be kept up to date.
    std::vector<std::string> held;

    void fields(auto f) { f(cluster, members, held); }
};

/// This queue manager's membership of clusters. It tells the full repositories about itself, and as a full repository
/// tells each member what that needs: the repositories, the topic hosts, and everybody only if routing calls for it.
class Clusters {
public:
    /// `onStale` asks for a refresh().
    Clusters(Channels& channels, std::function<void()> onStale);

    /// Throws core::Refusal for a definition that cannot work.
    void check(const core::Definition* before, const core::Definition& after) const;
    /// Follows the definitions and the directory. Returns whether the routing of any topic has changed.
    bool refresh();
    void tell();
    /// Returns whether a refresh() is needed. Throws core::Refusal or wire::WireError.
    bool hear(const Origin& origin, const ClusterNews& news);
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
    /// What one connection has been told.
    struct Told {
        std::uint64_t connection = 0;
        /// A listener whose record has changed may have left and joined again, forgetting everything.
        std::int64_t listenerVersion = 0;
        std::map<std::string, std::int64_t> versions;
        std::set<std::string> held;
    };

    void advertise();
    Member describeSelf(const std::string& cluster, const core::Definition& receiver) const;
    /// Returns whether somebody has still to learn that this queue manager has left.
    bool forgetLeftClusters();
    void tell(const std::string& cluster, const std::string& channel, const ClusterSenders::Target& target);
    ClusterNews newsFor(const std::string& cluster, const Member* listener, const Told& told) const;
    Facts factsOf(const std::string& cluster, const Member& member);

    core::QueueManager& manager_;
    Directory directory_;
    ClusterTopics topics_;
    ClusterSenders senders_;
    /// By cluster and channel.
    std::map<std::pair<std::string, std::string>, Told> told_;
    std::map<Neighbour, std::set<std::string>> heldBy_;
    Carrier& carrier_;
    core::Alarm recheck_;
};

} // namespace orchard::network
