#pragma once

#include "channels/channels.hpp"
#include "cluster/directory.hpp"

namespace orchard::network {

/// The clusters that CLUSTER and CLUSNL, or REPOS and REPOSNL, name.
std::set<std::string> clustersNamedBy(core::QueueManager& manager, const core::Definition& definition);

/// The sending channels of clusters. Each is named after the receiver that it leads to, has a transmission queue of
/// its own, and is made when it is first needed.
class ClusterSenders {
public:
    /// Where one channel leads.
    struct Target {
        core::Definition definition;
        /// Empty for a CLUSSDR whose queue manager has not answered.
        std::string member;
        std::set<std::string> clusters;
        /// Defined by a command.
        bool isExplicit = false;
    };

    explicit ClusterSenders(Channels& channels) : channels_(channels), manager_(channels.manager()) {}

    /// Returns whether some senders are no longer needed, but still have messages.
    bool refresh(const Directory& directory);
    /// By channel name.
    const std::map<std::string, Target>& targets() const { return targets_; }
    /// Null if the member's channel name cannot be used, or, without `make`, if there is no sender yet.
    Sender* senderTo(const Member& member, bool make);
    Sender* senderOn(const std::string& channel, bool make);
    /// Why no channel leads to the member. Empty if one does.
    std::string obstacleTo(const Member& member) const;

private:
    void addMember(const std::string& cluster, const Member& member);
    bool retireUnneeded(const Directory& directory);

    Channels& channels_;
    core::QueueManager& manager_;
    std::map<std::string, Target> targets_;
    std::set<std::string> loggedObstacles_;
};

} // namespace orchard::network
