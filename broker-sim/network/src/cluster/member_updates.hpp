#pragma once

#include "cluster/cluster_senders.hpp"
#include "cluster/cluster_topics.hpp"

namespace orchard::network {

/// The control message of a cluster.
struct ClusterUpdate {
    std::string cluster;
    std::vector<Member> members;
    /// From a partial repository: the members whose records it has, and wants to be kept up to date.
    std::vector<std::string> held;

    void fields(auto f) { f(cluster, members, held); }
};

/// Sends each member of a cluster the records that it needs and has not had. Full repositories get this queue
/// manager's own. A full repository passes on the repositories and topic hosts, and all members if routing needs them.
class MemberUpdates {
public:
    MemberUpdates(const Directory& directory, const ClusterTopics& topics, ClusterSenders& senders)
        : directory_(directory), topics_(topics), senders_(senders) {}

    void send();
    /// That member has these records, and wants their changes.
    void noteHeld(const Neighbour& holder, const std::vector<std::string>& members);
    /// Whether the present version of this queue manager's own record has gone out on the channel.
    bool hasSentOwnRecord(const std::string& cluster, const std::string& channel);
    void sendAllAgain() { sent_.clear(); }

private:
    /// What has gone out on one connection.
    struct Sent {
        std::uint64_t connection = 0;
        /// A recipient whose record has changed may have left and joined again, forgetting everything.
        std::int64_t recipientVersion = 0;
        std::map<std::string, std::int64_t> versions;
        std::set<std::string> held;
    };

    void send(const std::string& cluster, const std::string& channel, const ClusterSenders::Target& target);
    ClusterUpdate updateFor(const std::string& cluster, const Member* recipient, const Sent& sent) const;

    const Directory& directory_;
    const ClusterTopics& topics_;
    ClusterSenders& senders_;
    /// By cluster and channel.
    std::map<std::pair<std::string, std::string>, Sent> sent_;
    std::map<Neighbour, std::set<std::string>> heldBy_;
};

} // namespace orchard::network
