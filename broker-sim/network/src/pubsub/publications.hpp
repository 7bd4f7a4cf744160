#pragma once

#include "cluster/clusters.hpp"
#include "pubsub/proxies.hpp"

namespace orchard::network {

/// Decides which queue managers get a publication, and publishes those that come from others.
class Publications {
public:
    Publications(core::QueueManager& manager, Clusters& clusters, const Proxies& proxies)
        : manager_(manager), clusters_(clusters), proxies_(proxies) {}

    /// At most one for each queue manager.
    std::vector<core::ProxyCopy> choose(std::span<core::Subscription* const> proxies,
                                        const core::OutboundPublication& publication);
    /// Throws core::Refusal or wire::WireError.
    void take(core::Publisher& publisher, core::UnitOfWork& work, const core::Principal& principal,
              const Arrival& arrival);

private:
    core::Subscription* chooseHost(const std::vector<core::Subscription*>& candidates, std::string_view topic);
    bool hasNoOlderRetained(const core::TopicNode& node, const wire::Descriptor& replayed);

    core::QueueManager& manager_;
    Clusters& clusters_;
    const Proxies& proxies_;
};

} // namespace orchard::network
