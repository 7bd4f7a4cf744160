#pragma once

#include "network/carrier.hpp"
#include "network/channel_control.hpp"

#include <memory>

namespace orchard::core {
class QueueManager;
}

namespace orchard::network {

/// A cluster topic as one member defines it.
struct ClusterTopic {
    core::Definition definition;
    std::string host;
    /// ACTIVE, PENDING or INVALID.
    std::string state;
    std::string cause;
};

/// This queue manager's part in a network: channels, a hierarchy and clusters. It has no socket, thread or clock,
/// and lives on the queue manager's thread. Commands throw core::Refusal.
class Network {
public:
    /// Recovers its state, and takes part in the manager's routing for as long as it lives. Throws core::StoreError.
    Network(core::QueueManager& manager, Carrier& carrier);
    ~Network();

    /// Takes over a connection whose first segment was this offer.
    void accept(Connection& connection, const Caller& caller);
    /// Follows the definitions that have changed. dispatch() does so too.
    void refresh();
    /// For the end of each turn: tells the neighbours what has changed for them.
    void dispatch();
    bool needsDispatch() const;
    /// Whether a channel can go on only after the next sync.
    bool awaitsSync() const;
    /// A batch of the journal has been synced.
    void onSynced();
    /// Ends every connection, as the queue manager stops.
    void shutDown();

    ChannelControl& channels();

    /// The parent and the children.
    std::vector<Facts> relatives();
    void forgetChild(std::string_view name);

    std::vector<Facts> clusterMembers();
    std::vector<ClusterTopic> clusterTopics();
    /// Takes a member that is gone for good out of a cluster.
    void removeMember(std::string_view cluster, std::string_view name);
    /// Sends and requests all records again. `*` stands for every cluster.
    void refreshCluster(std::string_view cluster);

private:
    class Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace orchard::network
