#include "cluster/member_updates.hpp"

#include "packing.hpp"

namespace orchard::network {

ClusterUpdate MemberUpdates::updateFor(const std::string& cluster, const Member* recipient, const Sent& sent) const {
    const Member& own = *directory_.own(cluster);
    const bool informs = own.isRepository && own.isJoined();
    // A CLUSSDR that has had no answer is taken to lead to a full repository.
    const bool isRepository = recipient == nullptr || recipient->isRepository;
    const auto held = isRepository ? heldBy_.end() : heldBy_.find({cluster, recipient->name});
    const bool needsAll = isRepository || (recipient->takesTopics && topics_.isMeshed({cluster, recipient->name}));
    ClusterUpdate update{cluster};
    for (const auto& [name, member] : directory_.clusters().find(cluster)->second) {
        const auto version = sent.versions.find(name);
        const bool isNeeded =
            isRepository || name == recipient->name || version != sent.versions.end() ||
            (held != heldBy_.end() && held->second.contains(name)) ||
            (member.isJoined() && (needsAll || member.isRepository ||
                                   (own.takesTopics && recipient->takesTopics && !member.topics.empty())));
        if ((name == own.name || (informs && isNeeded)) &&
            (version == sent.versions.end() || version->second != member.version)) {
            update.members.push_back(member);
        } else if (!informs && isRepository && own.isJoined() && name != own.name && !sent.held.contains(name)) {
            update.held.push_back(name);
        }
    }
    return update;
}

void MemberUpdates::send(const std::string& cluster, const std::string& channel, const ClusterSenders::Target& target) {
    const Member& own = *directory_.own(cluster);
    const Member* recipient = directory_.find(cluster, target.member);
    Sender* sender = senders_.senderOn(channel, false);
    const std::uint64_t connection = sender != nullptr ? sender->connection() : 0;
    // Two partial repositories open a channel only for messages, and then introduce themselves on it.
    const bool mustReach = recipient == nullptr || recipient->isRepository || own.isRepository || !own.isJoined();
    if (connection == 0 && !mustReach) {
        return;
    }
    Sent& sent = sent_[{cluster, channel}];
    const std::int64_t version = recipient != nullptr ? recipient->version : 0;
    if ((connection != 0 && connection != sent.connection) || version != sent.recipientVersion) {
        sent = {connection, version};
    }
    const ClusterUpdate update = updateFor(cluster, recipient, sent);
    if (update.members.empty() && update.held.empty()) {
        return;
    }
    if (connection == 0) {
        senders_.senderOn(channel, true)->connectIfIdle();
        return;
    }
    sender->sendControl(core::networkQueue::cluster, pack(update));
    for (const Member& member : update.members) {
        sent.versions[member.name] = member.version;
    }
    sent.held.insert(update.held.begin(), update.held.end());
}

void MemberUpdates::send() {
    for (const auto& [channel, target] : senders_.targets()) {
        for (const std::string& cluster : target.clusters) {
            send(cluster, channel, target);
        }
    }
}

void MemberUpdates::noteHeld(const Neighbour& holder, const std::vector<std::string>& members) {
    heldBy_[holder].insert(members.begin(), members.end());
}

bool MemberUpdates::hasSentOwnRecord(const std::string& cluster, const std::string& channel) {
    const Member& own = *directory_.own(cluster);
    return sent_[{cluster, channel}].versions[own.name] == own.version;
}

} // namespace orchard::network
