// The half of Clusters that tells and hears about members.

#include "cluster/clusters.hpp"
#include "core/routes.hpp"
#include "packing.hpp"

namespace orchard::network {

ClusterNews Clusters::newsFor(const std::string& cluster, const Member* listener, const Told& told) const {
    const Member& own = *directory_.own(cluster);
    const bool informs = own.isRepository && own.isJoined();
    // A CLUSSDR that has had no answer is taken to lead to a full repository.
    const bool isRepository = listener == nullptr || listener->isRepository;
    const auto held = isRepository ? heldBy_.end() : heldBy_.find({cluster, listener->name});
    const bool needsAll = isRepository || (listener->takesTopics && topics_.isMeshed({cluster, listener->name}));
    ClusterNews news{cluster};
    for (const auto& [name, member] : directory_.clusters().find(cluster)->second) {
        const auto version = told.versions.find(name);
        const bool isNeeded =
            isRepository || name == listener->name || version != told.versions.end() ||
            (held != heldBy_.end() && held->second.contains(name)) ||
            (member.isJoined() &&
             (needsAll || member.isRepository || (own.takesTopics && listener->takesTopics && !member.topics.empty())));
        if ((name == own.name || (informs && isNeeded)) &&
            (version == told.versions.end() || version->second != member.version)) {
            news.members.push_back(member);
        } else if (!informs && isRepository && own.isJoined() && name != own.name && !told.held.contains(name)) {
            news.held.push_back(name);
        }
    }
    return news;
}

void Clusters::tell(const std::string& cluster, const std::string& channel, const ClusterSenders::Target& target) {
    const Member& own = *directory_.own(cluster);
    const Member* listener = directory_.find(cluster, target.member);
    Sender* sender = senders_.senderOn(channel, false);
    const std::uint64_t connection = sender != nullptr ? sender->connection() : 0;
    // Two partial repositories open a channel only for messages, and then introduce themselves on it.
    const bool mustReach = listener == nullptr || listener->isRepository || own.isRepository || !own.isJoined();
    if (connection == 0 && !mustReach) {
        return;
    }
    Told& told = told_[{cluster, channel}];
    const std::int64_t version = listener != nullptr ? listener->version : 0;
    if ((connection != 0 && connection != told.connection) || version != told.listenerVersion) {
        told = {connection, version};
    }
    const ClusterNews news = newsFor(cluster, listener, told);
    if (news.members.empty() && news.held.empty()) {
        return;
    }
    if (connection == 0) {
        senders_.senderOn(channel, true)->call();
        return;
    }
    sender->tell(core::networkQueue::cluster, pack(news));
    for (const Member& member : news.members) {
        told.versions[member.name] = member.version;
    }
    told.held.insert(news.held.begin(), news.held.end());
}

void Clusters::tell() {
    for (const auto& [channel, target] : senders_.targets()) {
        for (const std::string& cluster : target.clusters) {
            tell(cluster, channel, target);
        }
    }
}

bool Clusters::hear(const Origin& origin, const ClusterNews& news) {
    if (!isReceiverOf(origin.channel, news.cluster)) {
        // Those who have not yet learned that this queue manager has left go on talking for a moment.
        if (directory_.own(news.cluster) != nullptr && !directory_.hasJoined(news.cluster)) {
            return false;
        }
        throw core::Refusal(core::Reason::CommandFailed, "channel " + origin.channel.name + " on " + manager_.name() +
                                                             " is not the receiver for cluster " + news.cluster);
    }
    if (origin.manager == manager_.name()) {
        throw core::Refusal(core::Reason::CommandFailed, "both ends of the channel are called " + origin.manager +
                                                             "; each member of a cluster needs a name of its own");
    }
    bool hasChanged = false;
    for (const Member& member : news.members) {
        hasChanged = directory_.merge(news.cluster, member, member.name == origin.manager) || hasChanged;
    }
    heldBy_[{news.cluster, origin.manager}].insert(news.held.begin(), news.held.end());
    return hasChanged;
}

} // namespace orchard::network
