#include "network/network.hpp"

#include "packing.hpp"
#include "pubsub/interests.hpp"
#include "pubsub/proxies.hpp"
#include "pubsub/publications.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::ObjectKind;

/// Whether routes, neighbours or what is asked of them can depend on the object.
bool affectsRouting(const Definition* object) {
    if (object == nullptr) {
        return false;
    }
    switch (object->kind) {
    case ObjectKind::QueueManager:
    case ObjectKind::RemoteQueue:
    case ObjectKind::Namelist:
        return true;
    case ObjectKind::Channel:
        return !object->is(Attr::CHLTYPE, "SVRCONN");
    case ObjectKind::LocalQueue:
        return object->is(Attr::USAGE, "XMITQ");
    case ObjectKind::Topic:
        return !object->text(Attr::CLUSTER).empty() || object->is(Attr::PROXYSUB, "FORCE") ||
               !object->is(Attr::SUBSCOPE, "ASPARENT") || object->is(Attr::WILDCARD, "BLOCK");
    default:
        return false;
    }
}

} // namespace

class Network::Parts final : SystemQueues {
public:
    Parts(core::QueueManager& queueManager, Carrier& carrier)
        : manager(queueManager), channels(manager, carrier, *this), hierarchy(channels),
          clusters(channels, [this] { isStale = true; }), proxies(manager), publications(manager, clusters, proxies),
          interests(manager, hierarchy, clusters) {
        manager.resolver().clusterQueueFor = std::bind_front(&Clusters::queueFor, &clusters);
        manager.subscriptions().chooseProxyCopies = std::bind_front(&Publications::choose, &publications);
    }
    ~Parts() override {
        manager.resolver().clusterQueueFor = nullptr;
        manager.subscriptions().chooseProxyCopies = nullptr;
    }

    void refresh() {
        if (!std::exchange(isStale, false)) {
            return;
        }
        channels.followDefinitions();
        const bool haveRoutesChanged = clusters.refresh();
        hierarchy.refresh();
        Neighbours neighbours = clusters.neighbours();
        neighbours.merge(hierarchy.neighbours());
        proxies.keepOnly(neighbours);
        interests.reconsider(neighbours);
        // A proxy subscription can arrive before the definition of its cluster topic.
        if (std::exchange(isRecovered, true) && haveRoutesChanged) {
            proxies.replayInClusters();
        }
        channels.noteChange();
    }

    core::QueueManager& manager;
    bool isStale = true;
    bool isRecovered = false;
    Channels channels;
    ChannelControl commands{channels};
    Hierarchy hierarchy;
    Clusters clusters;
    Proxies proxies;
    Publications publications;
    Interests interests;

private:
    core::Connection followingSubscriptions_ =
        manager.subscriptions().listed.connect(std::bind_front(&Interests::note, &interests));
    core::Connection checkingObjects_ =
        manager.objectCommands().changing.connect(std::bind_front(&Parts::prepareChange, this));

    void prepareChange(const core::Principal&, const Definition* before, const Definition* after) {
        if (!affectsRouting(before) && !affectsRouting(after)) {
            return;
        }
        if (after != nullptr) {
            refresh();
            hierarchy.check(*after);
            clusters.check(before, *after);
        }
        if ((after != nullptr ? after : before)->kind == ObjectKind::Channel) {
            channels.prepareChange(before, after);
        }
        isStale = true;
    }

    bool takeControl(const Origin& origin, const Arrival& arrival) override {
        const std::string& queue = arrival.destination.queue;
        if (arrival.destination.manager != manager.name() || !core::networkQueue::isOne(queue) ||
            queue == core::networkQueue::publications) {
            return false;
        }
        const auto authorize = [&] {
            manager.authorizer().require(origin.principal, core::Right::Put, ObjectKind::LocalQueue, queue);
        };
        refresh();
        if (queue == core::networkQueue::hierarchy) {
            if (const auto statement = unpack<HierarchyStatement>(arrival.data);
                hierarchy.concerns(origin.manager, statement)) {
                authorize();
                hierarchy.receive(origin.manager, statement);
                isStale = true;
            }
        } else if (queue == core::networkQueue::cluster) {
            authorize();
            isStale = clusters.receive(origin, unpack<ClusterUpdate>(arrival.data));
        } else {
            auto request = unpack<ProxyRequest>(arrival.data);
            const Neighbour neighbour{request.cluster, origin.manager};
            // One that is not a neighbour yet is asked again when it becomes one.
            if (interests.isNeighbour(neighbour) &&
                (request.cluster.empty() || clusters.isReceiverOf(origin.channel, request.cluster))) {
                authorize();
                if (request.wantsYours) {
                    interests.repeatTo(neighbour);
                }
                proxies.apply(origin.principal, neighbour, std::move(request));
            }
        }
        channels.noteChange();
        return true;
    }

    bool takePublication(core::Publisher& publisher, core::UnitOfWork& work, const Origin& origin,
                         const Arrival& arrival) override {
        if (arrival.destination.queue != core::networkQueue::publications ||
            arrival.destination.manager != manager.name()) {
            return false;
        }
        refresh();
        publications.take(publisher, work, origin.principal, arrival);
        return true;
    }

    bool isBusyWith(const Origin& origin) const override { return proxies.isChanging(origin.manager); }
};

Network::Network(core::QueueManager& manager, Carrier& carrier) {
    try {
        parts_ = std::make_unique<Parts>(manager, carrier);
    } catch (const wire::WireError& error) {
        throw core::StoreError(std::string("the stored state of a channel or cluster is damaged: ") + error.what());
    }
    parts_->refresh();
}

Network::~Network() = default;

void Network::accept(Connection& connection, const Caller& caller) {
    parts_->channels.add(std::make_unique<ReceivingAgent>(parts_->channels, connection, caller)).open(caller);
}

void Network::refresh() {
    parts_->refresh();
}

void Network::dispatch() {
    refresh();
    const bool isAnythingNew = parts_->channels.takeChange();
    if (isAnythingNew) {
        // In this order, so that a neighbour knows who is asking before it is asked.
        parts_->clusters.sendUpdates();
        parts_->hierarchy.sendUpdates();
    }
    if (isAnythingNew || parts_->interests.hasChanges()) {
        parts_->interests.sendUpdates();
    }
    parts_->channels.sweep();
}

bool Network::needsDispatch() const {
    return parts_->isStale || parts_->channels.hasChanged() || parts_->interests.hasChanges();
}

bool Network::awaitsSync() const {
    return parts_->channels.awaitsSync();
}

void Network::onSynced() {
    parts_->channels.onSynced();
}

void Network::shutDown() {
    parts_->channels.closeAll(
        {wire::StatusCode::QueueManagerEnding, fmt::format("queue manager {} is stopping", parts_->manager.name())});
}

ChannelControl& Network::channels() {
    refresh();
    return parts_->commands;
}

std::vector<Facts> Network::relatives() {
    refresh();
    return parts_->hierarchy.status();
}

void Network::forgetChild(std::string_view name) {
    parts_->hierarchy.forgetChild(name);
    parts_->isStale = true;
}

std::vector<Facts> Network::clusterMembers() {
    refresh();
    return parts_->clusters.status();
}

std::vector<ClusterTopic> Network::clusterTopics() {
    refresh();
    return parts_->clusters.topics().all();
}

void Network::removeMember(std::string_view cluster, std::string_view name) {
    parts_->clusters.remove(std::string(cluster), std::string(name));
    parts_->isStale = true;
}

void Network::refreshCluster(std::string_view cluster) {
    refresh();
    parts_->clusters.renew(cluster);
    parts_->isStale = true;
}

} // namespace orchard::network
