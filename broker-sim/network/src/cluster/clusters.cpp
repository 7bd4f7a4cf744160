#include "cluster/clusters.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::ObjectKind;
using core::Reason;
using core::Refusal;

constexpr core::Millis recheckTime = 250;

} // namespace

Clusters::Clusters(Channels& channels, std::function<void()> onStale)
    : manager_(channels.manager()), directory_(manager_), topics_(manager_), senders_(channels),
      carrier_(channels.carrier()), recheck_(carrier_.alarms(), std::move(onStale)) {}

void Clusters::check(const Definition* before, const Definition& after) const {
    if (after.kind == ObjectKind::Topic) {
        topics_.check(before, after);
    } else if (after.kind == ObjectKind::QueueManager && after.is(Attr::PSCLUS, "DISABLED") && !topics_.all().empty()) {
        throw Refusal(Reason::PsclusTopicExists, "PSCLUS cannot be DISABLED while cluster topic {} is known here",
                      topics_.all().front().definition.name);
    } else if (after.kind == ObjectKind::Channel && after.is(Attr::CHLTYPE, "CLUSRCVR")) {
        for (const std::string& cluster : clustersNamedBy(manager_, after)) {
            if (directory_.hasJoined(cluster) && directory_.own(cluster)->channel.name != after.name) {
                throw Refusal(Reason::CommandFailed, "channel {} is already the receiver for cluster {}",
                              directory_.own(cluster)->channel.name, cluster);
            }
        }
    }
}

Member Clusters::describeSelf(const std::string& cluster, const Definition& receiver) const {
    const Definition& own = manager_.objects().queueManager();
    Member member{.name = own.name,
                  .id = std::string(own.text(Attr::QMID)),
                  .isRepository = clustersNamedBy(manager_, own).contains(cluster),
                  .takesTopics = own.is(Attr::PSCLUS, "ENABLED") && manager_.objects().settings().publishSubscribe,
                  .channel = receiver};
    member.channel.attributes.erase(Attr::MCAUSER);
    for (const Definition* topic : manager_.objects().list(ObjectKind::Topic)) {
        if (member.takesTopics && topic->is(Attr::CLUSTER, cluster) && topic->name != "SYSTEM.DEFAULT.TOPIC") {
            member.topics.push_back(*topic);
        }
    }
    return member;
}

void Clusters::advertise() {
    std::set<std::string> joined;
    for (const Definition* receiver : manager_.objects().list(ObjectKind::Channel)) {
        if (!receiver->is(Attr::CHLTYPE, "CLUSRCVR") || isTemplate(*receiver)) {
            continue;
        }
        for (const std::string& cluster : clustersNamedBy(manager_, *receiver)) {
            if (joined.insert(cluster).second) {
                directory_.setOwn(cluster, describeSelf(cluster, *receiver));
            }
        }
    }
    for (const auto& [cluster, members] : directory_.clusters()) {
        if (!joined.contains(cluster) && directory_.hasJoined(cluster)) {
            Member left = *directory_.own(cluster);
            left.standing = Member::Standing::Left;
            left.topics.clear();
            directory_.setOwn(cluster, std::move(left));
            manager_.env().info("{} leaves cluster {}", manager_.name(), cluster);
        }
    }
}

bool Clusters::forgetLeftClusters() {
    std::vector<Neighbour> done;
    bool isAnyLeft = false;
    for (const auto& [cluster, members] : directory_.clusters()) {
        for (const auto& [name, member] : members) {
            if (directory_.hasJoined(cluster) || name == manager_.name()) {
                continue;
            }
            const Sender* sender = senders_.senderTo(member, member.isRepository && member.isJoined());
            const bool knows = updates_.hasSentOwnRecord(cluster, member.channel.name);
            if (sender == nullptr || (knows && sender->isDrained() && sender->cause().empty())) {
                done.push_back({cluster, name});
            } else {
                isAnyLeft = true;
            }
        }
    }
    for (const Neighbour& member : done) {
        directory_.forget(member.cluster, member.manager);
    }
    return isAnyLeft || !done.empty();
}

bool Clusters::refresh() {
    advertise();
    const bool haveRoutesChanged = topics_.rebuild(directory_);
    const bool isDraining = senders_.refresh(directory_);
    if (forgetLeftClusters() || isDraining) {
        recheck_.set(carrier_.now() + recheckTime);
    }
    return haveRoutesChanged;
}

bool Clusters::receive(const Origin& origin, const ClusterUpdate& update) {
    if (!isReceiverOf(origin.channel, update.cluster)) {
        // Members send updates for a moment after this queue manager has left.
        if (directory_.own(update.cluster) != nullptr && !directory_.hasJoined(update.cluster)) {
            return false;
        }
        throw Refusal(Reason::CommandFailed, "channel {} on {} is not the receiver for cluster {}", origin.channel.name,
                      manager_.name(), update.cluster);
    }
    if (origin.manager == manager_.name()) {
        throw Refusal(Reason::CommandFailed,
                      "both ends of the channel are called {}; each member of a cluster needs a name of its own",
                      origin.manager);
    }
    bool hasChanged = false;
    for (const Member& member : update.members) {
        hasChanged = directory_.merge(update.cluster, member, member.name == origin.manager) || hasChanged;
    }
    updates_.noteHeld({update.cluster, origin.manager}, update.held);
    return hasChanged;
}

void Clusters::remove(const std::string& cluster, const std::string& name) {
    const Member* member = directory_.find(cluster, name);
    if (member == nullptr || !member->isJoined() || name == manager_.name()) {
        throw Refusal(Reason::UnknownObjectName, "{} is not another member of cluster {}", name, cluster);
    }
    if (directory_.hasJoined(cluster) && !directory_.own(cluster)->isRepository) {
        throw Refusal(Reason::CommandFailed, "only a full repository can remove a member of cluster " + cluster);
    }
    Member removed = *member;
    removed.standing = Member::Standing::Removed;
    removed.topics.clear();
    ++removed.version;
    directory_.store(cluster, std::move(removed));
    manager_.env().warn("{} is removed from cluster {} by command", name, cluster);
}

void Clusters::renew(std::string_view wanted) {
    bool isFound = false;
    for (const auto& [cluster, members] : directory_.clusters()) {
        if ((wanted == "*" || wanted == cluster) && directory_.hasJoined(cluster)) {
            directory_.setOwn(cluster, *directory_.own(cluster), true);
            isFound = true;
        }
    }
    if (!isFound) {
        throw Refusal(Reason::UnknownObjectName, "{} is not in cluster {}", manager_.name(), wanted);
    }
    updates_.sendAllAgain();
}

Neighbours Clusters::neighbours() const {
    Neighbours neighbours;
    for (const auto& [cluster, members] : directory_.clusters()) {
        const Member& own = *directory_.own(cluster);
        for (const auto& [name, member] : members) {
            if (own.isJoined() && own.takesTopics && member.isJoined() && member.takesTopics && name != own.name) {
                neighbours[{cluster, name}] = own.version + member.version;
            }
        }
    }
    return neighbours;
}

bool Clusters::isReceiverOf(const Definition& channel, const std::string& cluster) const {
    return directory_.hasJoined(cluster) && directory_.own(cluster)->channel.name == channel.name;
}

Sender* Clusters::senderTo(const Neighbour& neighbour, bool make) {
    const Member* member = directory_.find(neighbour.cluster, neighbour.manager);
    return member != nullptr ? senders_.senderTo(*member, make) : nullptr;
}

std::shared_ptr<core::Queue> Clusters::queueFor(std::string_view name) {
    for (const auto& [cluster, members] : directory_.clusters()) {
        const Member* member = directory_.hasJoined(cluster) ? directory_.find(cluster, name) : nullptr;
        if (const Sender* sender =
                member != nullptr && member->isJoined() ? senders_.senderTo(*member, true) : nullptr) {
            return manager_.queues().find(sender->definition().text(Attr::XMITQ));
        }
    }
    return nullptr;
}

Facts Clusters::factsOf(const std::string& cluster, const Member& member) {
    const bool isOwn = member.name == manager_.name();
    const Sender* sender = isOwn ? nullptr : senders_.senderTo(member, false);
    const bool isExplicit = sender != nullptr && senders_.targets().at(member.channel.name).isExplicit;
    Facts facts{{"CLUSQMGR", member.name},
                {"CLUSTER", cluster},
                {"CHANNEL", member.channel.name},
                {"CONNAME", std::string(member.channel.text(Attr::CONNAME))},
                {"QMID", member.id},
                {"QMTYPE", member.isRepository ? "REPOS" : "NORMAL"},
                {"DEFTYPE", isOwn        ? "CLUSRCVR"
                            : isExplicit ? "CLUSSDRB"
                                         : "CLUSSDRA"},
                {"STATUS", std::string(sender != nullptr ? sender->statusName() : "INACTIVE")}};
    const std::string cause = isOwn ? "" : sender != nullptr ? sender->cause() : senders_.obstacleTo(member);
    if (!cause.empty()) {
        facts["CAUSE"] = cause;
    }
    return facts;
}

std::vector<Facts> Clusters::status() {
    std::vector<Facts> rows;
    for (const auto& [cluster, members] : directory_.clusters()) {
        for (const auto& [name, member] : members) {
            if (directory_.hasJoined(cluster) && member.isJoined()) {
                rows.push_back(factsOf(cluster, member));
            }
        }
    }
    for (const auto& [channel, target] : senders_.targets()) {
        const Sender* sender = target.member.empty() ? senders_.senderOn(channel, false) : nullptr;
        if (sender == nullptr) {
            continue;
        }
        const std::string address(target.definition.text(Attr::CONNAME));
        const std::string silence =
            "no full repository has answered; see REPOS there, and CONNAME of the CLUSRCVR here";
        for (const std::string& cluster : target.clusters) {
            rows.push_back({{"CLUSQMGR", "SYSTEM.TEMPQMGR." + address},
                            {"CLUSTER", cluster},
                            {"CHANNEL", channel},
                            {"CONNAME", address},
                            {"DEFTYPE", "CLUSSDR"},
                            {"STATUS", std::string(sender->statusName())},
                            {"CAUSE", sender->cause().empty() ? silence : sender->cause()}});
        }
    }
    return rows;
}

} // namespace orchard::network
