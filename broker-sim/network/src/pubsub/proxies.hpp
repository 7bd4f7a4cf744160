#pragma once

#include "core/queue_manager.hpp"
#include "pubsub/neighbour.hpp"

namespace orchard::network {

Neighbour ownerOf(const core::Subscription& proxy);
bool isRelayed(const core::Subscription& proxy);

/// The proxy subscriptions that neighbours hold here. They are durable, so publications wait for one that is down.
/// Changes go in slices, and those for one neighbour in the order in which they came.
class Proxies {
public:
    explicit Proxies(core::QueueManager& manager);

    /// A topic that the principal may not subscribe to is logged and left out.
    void apply(const core::Principal& principal, const Neighbour& neighbour, ProxyRequest request);
    void keepOnly(const Neighbours& neighbours);
    /// Sends the retained publications again. Whoever has one already drops it.
    void replayInClusters();

    /// Whether a request of that queue manager is still being carried out.
    bool isChanging(std::string_view manager) const;
    /// It is no neighbour any more, so the proxies that it still has must get nothing.
    bool hasLeft(const Neighbour& neighbour) const { return leaving_.contains(neighbour); }

private:
    using ByPattern = std::map<std::string, core::Subscription*>;

    struct Change {
        enum class Kind { Request, Leave, Replay };

        Kind kind = Kind::Request;
        core::Principal principal = {};
        ProxyRequest request = {};
        /// The topics of the request that have been seen to.
        std::size_t done = 0;
        std::set<std::string_view> listed = {};
        /// The last pattern that the walk of the neighbour's proxies has passed.
        std::optional<std::string> passed = {};
    };
    class Changing;

    /// Those that will still have proxies when their changes are done.
    std::vector<Neighbour> holders() const;
    void start(const Neighbour& neighbour, Change change);
    /// False if the slice has run out.
    bool carryOut(const Neighbour& neighbour, Change& change, core::Effort& effort);
    void add(const core::Principal& principal, const Neighbour& neighbour, const ProxyRequest::Topic& wanted);
    void replay(core::Subscription& proxy);

    core::QueueManager& manager_;
    std::map<Neighbour, ByPattern> byNeighbour_;
    std::map<Neighbour, std::deque<Change>> changes_;
    /// Those with a Change of the kind Leave.
    std::multiset<Neighbour> leaving_;
    core::LongJobs jobs_{manager_.queues().services()};
};

} // namespace orchard::network
