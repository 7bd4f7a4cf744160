#pragma once

#include "core/queue_manager.hpp"
#include "pubsub/neighbour.hpp"

namespace orchard::network {

Neighbour ownerOf(const core::Subscription& proxy);
bool isRelayed(const core::Subscription& proxy);

/// The proxy subscriptions that neighbours hold here. They are durable, so publications wait for one that is down.
class Proxies {
public:
    explicit Proxies(core::QueueManager& manager);

    /// A topic that the principal may not subscribe to is logged and left out.
    void apply(const core::Principal& principal, const Neighbour& neighbour, const ProxyRequest& request);
    void keepOnly(const Neighbours& neighbours);
    /// Sends the retained publications again. Whoever has one already drops it.
    void replayInClusters();

private:
    using ByPattern = std::map<std::string, core::Subscription*>;

    void add(const core::Principal& principal, const Neighbour& neighbour, const ProxyRequest::Topic& wanted);
    void replay(core::Subscription& proxy);

    core::QueueManager& manager_;
    std::map<Neighbour, ByPattern> byNeighbour_;
};

} // namespace orchard::network
