#include "pubsub/publications.hpp"

#include "packing.hpp"

namespace orchard::network {
namespace {

using core::Reason;
using core::Refusal;
using core::Subscription;

constexpr std::size_t mostHops = 256;

std::string_view managerOf(const Subscription* proxy) {
    return proxy->settings().manager;
}

} // namespace

std::vector<core::ProxyCopy> Publications::choose(std::span<Subscription* const> proxies,
                                                  const core::OutboundPublication& publication) {
    const RoutingHeader from =
        publication.provenance.empty() ? RoutingHeader() : unpack<RoutingHeader>(publication.provenance);
    const ClusterTopics::Route* route = clusters_.topics().routeOf(publication.topic);
    // Inside a cluster it takes one hop, or two through a topic host.
    const bool entersCluster = route != nullptr && (from.cluster.empty() || (from.isForRelay && route->usesHosts));
    const bool needsHost = entersCluster && route->usesHosts && !route->hosts.contains(manager_.name());

    std::vector<Subscription*> chosen;
    std::vector<Subscription*> hosts;
    for (Subscription* proxy : proxies) {
        const Neighbour owner = ownerOf(*proxy);
        if (proxies_.hasLeft(owner)) {
            continue;
        }
        if (owner.cluster.empty()) {
            if (from.path.empty() || owner.manager != from.path.back()) {
                chosen.push_back(proxy);
            }
        } else if (entersCluster && owner.cluster == route->cluster &&
                   std::ranges::count(from.path, owner.manager) == 0 &&
                   (needsHost ? route->hosts.contains(owner.manager) : !isRelayed(*proxy))) {
            (needsHost ? hosts : chosen).push_back(proxy);
        }
    }
    Subscription* host = chooseHost(hosts, publication.topic);
    if (host != nullptr) {
        chosen.insert(chosen.begin(), host);
    }
    std::ranges::stable_sort(chosen, {}, managerOf);
    chosen.erase(std::ranges::unique(chosen, {}, managerOf).begin(), chosen.end());

    RoutingHeader onward{.path = from.path, .isRetained = publication.isRetained, .isReplay = publication.isReplay};
    onward.path.push_back(manager_.name());
    std::vector<core::ProxyCopy> proxyCopies;
    for (Subscription* proxy : chosen) {
        onward.cluster = proxy->definition().state.rare->cluster;
        onward.isForRelay = proxy == host;
        proxyCopies.push_back({proxy, pack(onward)});
    }
    return proxyCopies;
}

/// A topic keeps to one host, which keeps its order, for as long as the channel to that host works.
Subscription* Publications::chooseHost(const std::vector<Subscription*>& candidates, std::string_view topic) {
    if (candidates.size() <= 1) {
        return candidates.empty() ? nullptr : candidates.front();
    }
    return *std::ranges::max_element(candidates, {}, [&](const Subscription* proxy) {
        const Sender* sender = clusters_.senderTo(ownerOf(*proxy), false);
        const bool works = sender == nullptr || (sender->cause().empty() && sender->statusName() != "STOPPED");
        return std::pair(works, core::keyOf(fmt::format("{} {}", managerOf(proxy), topic)));
    });
}

bool Publications::hasNoOlderRetained(const core::TopicNode& node, const wire::Descriptor& replayed) {
    const core::Entry* entry = manager_.retained().find(node);
    if (entry == nullptr) {
        return false;
    }
    try {
        const wire::Descriptor held = manager_.messages().content(*entry->message).descriptor();
        // A copy from elsewhere carries its source's time. A local publication can be compared only by the two clocks.
        const bool isCopy = entry->envelope && !entry->envelope->provenance.empty();
        return held.messageId == replayed.messageId || (isCopy ? held.putTimeMillis() > replayed.putTimeMillis()
                                                               : held.putTimeMillis() >= replayed.putTimeMillis());
    } catch (const core::DamagedBody&) {
        return false;
    }
}

void Publications::take(core::Publisher& publisher, core::UnitOfWork& work, const core::Principal& principal,
                        const Arrival& arrival) {
    wire::Reader reader(arrival.data, wire::ByteOrder::Little);
    const std::string_view packed = reader.counted();
    const std::string topic(reader.counted());
    const auto routing = unpack<RoutingHeader>(packed);
    if (routing.path.empty()) {
        throw wire::WireError("a publication names no queue manager that it comes from");
    }
    if (std::ranges::count(routing.path, manager_.name()) > 0 || routing.path.size() > mostHops) {
        throw Refusal(Reason::LoopingPublication, "a publication on '{}' has come round to {} again, from {}", topic,
                      manager_.name(), routing.path.back());
    }
    core::TopicNode& node = manager_.authorizer().reachForPublishing(principal, topic);
    if (routing.isReplay && hasNoOlderRetained(node, arrival.descriptor)) {
        return;
    }
    manager_.objects().settings().requireFits(reader.rest().size());
    publisher.publish(work, false, node, topic,
                      {.descriptor = arrival.descriptor,
                       .data = reader.rest(),
                       .options = routing.isRetained ? wire::putOption::retain : 0,
                       // Interceptors have already run where it was published.
                       .level = 1,
                       .provenance = packed,
                       .isReplay = routing.isReplay,
                       .channelUser = &principal});
}

} // namespace orchard::network
