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

/// Goes on with one neighbour's changes, while it has any.
class Proxies::Changing final : public core::LongJob {
public:
    Changing(Proxies& proxies, Neighbour neighbour) : proxies_(proxies), neighbour_(std::move(neighbour)) {}

    State goOn(core::Effort& effort) override {
        for (std::deque<Change>& changes = proxies_.changes_.at(neighbour_); !changes.empty(); changes.pop_front()) {
            if (!proxies_.carryOut(neighbour_, changes.front(), effort)) {
                return State::Going;
            }
        }
        proxies_.changes_.erase(neighbour_);
        return State::Ended;
    }

private:
    Proxies& proxies_;
    Neighbour neighbour_;
};

void Proxies::start(const Neighbour& neighbour, Change change) {
    std::deque<Change>& changes = changes_[neighbour];
    changes.push_back(std::move(change));
    if (changes.size() == 1) {
        jobs_.start(std::make_unique<Changing>(*this, neighbour));
    }
}

bool Proxies::isChanging(std::string_view manager) const {
    return std::ranges::any_of(changes_, [manager](const auto& item) { return item.first.manager == manager; });
}

void Proxies::apply(const core::Principal& principal, const Neighbour& neighbour, ProxyRequest request) {
    start(neighbour, {.principal = principal, .request = std::move(request)});
}

bool Proxies::carryOut(const Neighbour& neighbour, Change& change, core::Effort& effort) {
    constexpr std::size_t stepsOfAdding = 12, stepsOfErasing = 4;
    ByPattern& held = byNeighbour_[neighbour];
    for (; change.done < change.request.topics.size(); ++change.done) {
        if (!effort.take()) {
            return false;
        }
        const ProxyRequest::Topic& wanted = change.request.topics[change.done];
        change.listed.insert(wanted.pattern);
        const auto found = held.find(wanted.pattern);
        if (found != held.end() && wanted.want == (isRelayed(*found->second) ? Want::Relayed : Want::Own)) {
            continue;
        }
        effort.spend(stepsOfAdding);
        if (found != held.end()) {
            manager_.subscriptionLifecycle().erase(*held.extract(found).mapped());
        }
        if (wanted.want == Want::Own || wanted.want == Want::Relayed) {
            add(change.principal, neighbour, wanted);
        }
    }
    if (change.kind == Change::Kind::Request && !change.request.isComplete) {
        return true;
    }
    for (auto each = change.passed ? held.upper_bound(*change.passed) : held.begin(); each != held.end();) {
        if (!effort.take()) {
            return false;
        }
        change.passed = each->first;
        if (change.kind == Change::Kind::Replay) {
            replay(*each++->second);
        } else if (change.listed.erase(each->first) > 0) {
            ++each;
        } else {
            effort.spend(stepsOfErasing);
            manager_.subscriptionLifecycle().erase(*held.extract(each++).mapped());
        }
    }
    if (change.kind == Change::Kind::Leave) {
        leaving_.erase(leaving_.find(neighbour));
    }
    if (held.empty()) {
        byNeighbour_.erase(neighbour);
    }
    return true;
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

std::vector<Neighbour> Proxies::holders() const {
    std::vector<Neighbour> holders;
    for (const auto& [neighbour, held] : byNeighbour_) {
        if (!hasLeft(neighbour) || changes_.at(neighbour).back().kind != Change::Kind::Leave) {
            holders.push_back(neighbour);
        }
    }
    return holders;
}

void Proxies::replayInClusters() {
    for (const Neighbour& neighbour : holders()) {
        if (!neighbour.cluster.empty()) {
            start(neighbour, {.kind = Change::Kind::Replay});
        }
    }
}

void Proxies::keepOnly(const Neighbours& neighbours) {
    for (const Neighbour& neighbour : holders()) {
        if (!neighbours.contains(neighbour)) {
            leaving_.insert(neighbour);
            start(neighbour, {.kind = Change::Kind::Leave});
        }
    }
}

} // namespace orchard::network
