#include "pubsub/proxies.hpp"

namespace orchard::network {

Neighbour ownerOf(const core::Subscription& proxy) {
    return {proxy.definition().state.rare->cluster, proxy.settings().manager};
}

bool isRelayed(const core::Subscription& proxy) {
    return proxy.definition().state.isRelayed;
}

Proxies::Proxies(core::QueueManager& manager) : manager_(manager) {
    for (const auto& [id, subscription] : manager.subscriptions().all()) {
        if (subscription->settings().isProxy) {
            byNeighbour_[ownerOf(*subscription)].emplace(subscription->settings().topic, subscription.get());
        }
    }
}

void Proxies::apply(const core::Principal& principal, const Neighbour& neighbour, const ProxyRequest& request) {
    ByPattern& held = byNeighbour_[neighbour];
    std::set<std::string_view> listed;
    for (const ProxyRequest::Topic& wanted : request.topics) {
        listed.insert(wanted.pattern);
        const auto found = held.find(wanted.pattern);
        if (found != held.end() && wanted.want == (isRelayed(*found->second) ? Want::Relayed : Want::Own)) {
            continue;
        }
        if (found != held.end()) {
            manager_.subscriptionLifecycle().erase(*held.extract(found).mapped());
        }
        if (wanted.want == Want::Own || wanted.want == Want::Relayed) {
            add(principal, neighbour, wanted);
        }
    }
    if (request.isComplete) {
        std::erase_if(held, [&](const auto& item) {
            if (!listed.contains(item.first)) {
                manager_.subscriptionLifecycle().erase(*item.second);
            }
            return !listed.contains(item.first);
        });
    }
}

void Proxies::add(const core::Principal& principal, const Neighbour& neighbour, const ProxyRequest::Topic& wanted) {
    const std::string via = neighbour.cluster.empty() ? "" : neighbour.cluster + ' ';
    core::Definition definition{
        core::ObjectKind::Subscription,
        std::string(core::proxyPrefix) + neighbour.manager + ' ' + via + wanted.pattern,
        {{Attr::TOPICSTR, wanted.pattern},
         {Attr::DEST, std::string(core::networkQueue::publications)},
         {Attr::DESTQMGR, neighbour.manager}},
        {.isRelayed = wanted.want == Want::Relayed, .rare = core::RareState{.cluster = neighbour.cluster}}};
    try {
        core::Subscription& proxy = manager_.subscriptionCommands().addProxy(principal, std::move(definition));
        byNeighbour_[neighbour].emplace(wanted.pattern, &proxy);
        replay(proxy);
    } catch (const core::Refusal& refusal) {
        manager_.env().warn("queue manager {} gets no publications on '{}': {}", neighbour.manager, wanted.pattern,
                            refusal.what());
    }
}

void Proxies::replay(core::Subscription& proxy) try {
    manager_.retained().send(proxy);
} catch (const core::Refusal& refusal) {
    manager_.env().warn("subscription {} gets no retained publications: {}", proxy.label(), refusal.what());
}

void Proxies::replayInClusters() {
    for (const auto& [neighbour, held] : byNeighbour_) {
        for (const auto& [pattern, proxy] : held) {
            if (!neighbour.cluster.empty()) {
                replay(*proxy);
            }
        }
    }
}

void Proxies::keepOnly(const Neighbours& neighbours) {
    std::erase_if(byNeighbour_, [&](const auto& item) {
        if (neighbours.contains(item.first)) {
            return false;
        }
        for (const auto& [pattern, proxy] : item.second) {
            manager_.subscriptionLifecycle().erase(*proxy);
        }
        return true;
    });
}

} // namespace orchard::network
