#include "cluster/cluster_senders.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::ObjectKind;

constexpr std::string_view queuePrefix = "SYSTEM.CLUSTER.TRANSMIT.";
constexpr std::string_view modelQueue = "SYSTEM.CLUSTER.TRANSMIT.MODEL.QUEUE";

Definition asSender(Definition channel) {
    channel.set(Attr::CHLTYPE, "CLUSSDR");
    channel.set(Attr::XMITQ, std::string(queuePrefix) + channel.name);
    return channel;
}

void provideQueue(core::QueueManager& manager, std::string_view name) {
    if (manager.objects().find(ObjectKind::LocalQueue, name) == nullptr) {
        const Definition* model = manager.objects().find(ObjectKind::ModelQueue, modelQueue);
        Definition queue =
            model != nullptr ? *model : *std::ranges::find(core::systemObjects(), modelQueue, &Definition::name);
        queue.set(Attr::USAGE, "XMITQ");
        queue.state.isManaged = true;
        manager.queues().createDynamic(queue, name, false);
    }
}

} // namespace

std::set<std::string> clustersNamedBy(core::QueueManager& manager, const Definition& definition) {
    const bool isManager = definition.kind == ObjectKind::QueueManager;
    const Definition* list =
        manager.objects().find(ObjectKind::Namelist, definition.text(isManager ? Attr::REPOSNL : Attr::CLUSNL));
    const std::vector<std::string> listed = core::itemsOf(list != nullptr ? list->text(Attr::NAMES) : "");
    std::set<std::string> names(listed.begin(), listed.end());
    names.emplace(definition.text(isManager ? Attr::REPOS : Attr::CLUSTER));
    names.erase("");
    return names;
}

std::string ClusterSenders::obstacleTo(const Member& member) const {
    const std::string& name = member.channel.name;
    const Definition* local = manager_.objects().find(ObjectKind::Channel, name);
    if (local != nullptr && !local->is(Attr::CHLTYPE, "CLUSSDR")) {
        return fmt::format("its receiver {} has the name of a channel of {}", name, manager_.name());
    }
    const auto target = targets_.find(name);
    if (target != targets_.end() && !target->second.member.empty() && target->second.member != member.name) {
        return fmt::format("its receiver {} has the same name as that of {}", name, target->second.member);
    }
    return {};
}

void ClusterSenders::addMember(const std::string& cluster, const Member& member) {
    if (const std::string obstacle = obstacleTo(member); !obstacle.empty()) {
        const std::string text =
            fmt::format("no channel can lead to {} in cluster {}: {}", member.name, cluster, obstacle);
        if (loggedObstacles_.insert(text).second) {
            manager_.env().log(core::Severity::Error, text);
        }
        return;
    }
    Target& target = targets_[member.channel.name];
    target.definition = asSender(member.channel);
    target.member = member.name;
    target.clusters.insert(cluster);
}

bool ClusterSenders::refresh(const Directory& directory) {
    targets_.clear();
    for (const Definition* channel : manager_.objects().list(ObjectKind::Channel)) {
        if (channel->is(Attr::CHLTYPE, "CLUSSDR") && !isTemplate(*channel)) {
            std::set<std::string> clusters = clustersNamedBy(manager_, *channel);
            std::erase_if(clusters, [&](const std::string& cluster) { return !directory.hasJoined(cluster); });
            if (!clusters.empty()) {
                targets_[channel->name] = {asSender(*channel), "", std::move(clusters), true};
            }
        }
    }
    for (const auto& [cluster, members] : directory.clusters()) {
        for (const auto& [name, member] : members) {
            if (name != manager_.name() && member.isJoined()) {
                addMember(cluster, member);
            }
        }
    }
    for (const auto& [channel, target] : targets_) {
        if (Sender* sender = senderOn(channel, target.isExplicit)) {
            sender->redefine(target.definition);
            sender->expect(target.member);
        }
    }
    return retireUnneeded(directory);
}

bool ClusterSenders::retireUnneeded(const Directory& directory) {
    // What was put for a member before it left is still taken there.
    for (const auto& [cluster, members] : directory.clusters()) {
        for (const auto& [name, member] : members) {
            Sender* sender = channels_.findSender(member.channel.name);
            if (sender != nullptr && sender->isForCluster() && !member.isJoined() &&
                !targets_.contains(sender->name())) {
                sender->redefine(asSender(member.channel));
                sender->expect(name);
            }
        }
    }
    std::vector<std::string> retired;
    bool areSomeLeft = false;
    for (const auto& [name, sender] : channels_.senders()) {
        if (sender.isForCluster() && !targets_.contains(name)) {
            if (sender.isDrained()) {
                retired.push_back(name);
            } else {
                areSomeLeft = true;
            }
        }
    }
    for (const std::string& name : retired) {
        channels_.removeSender(name);
        if (const std::shared_ptr<core::Queue> queue = manager_.queues().find(std::string(queuePrefix) + name)) {
            manager_.queues().discard(*queue);
        }
    }
    return areSomeLeft;
}

Sender* ClusterSenders::senderOn(const std::string& channel, bool make) {
    Sender* sender = channels_.findSender(channel);
    if (sender == nullptr && make) {
        const Target& target = targets_.at(channel);
        provideQueue(manager_, target.definition.text(Attr::XMITQ));
        sender = &channels_.provideSender(target.definition);
        sender->expect(target.member);
        sender->enable();
    }
    return sender;
}

Sender* ClusterSenders::senderTo(const Member& member, bool make) {
    const auto target = targets_.find(member.channel.name);
    return target != targets_.end() && target->second.member == member.name ? senderOn(target->first, make) : nullptr;
}

} // namespace orchard::network
