#include "cluster/directory.hpp"

#include "core/objects/attributes.hpp"
#include "packing.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::ValueType;

bool saysTheSame(Member left, const Member& right) {
    left.version = right.version;
    return pack(left) == pack(right);
}

bool fits(const core::Domain& domain, const Definition& definition, Attr name) {
    const std::string value(definition.text(name));
    const bool isKeyword =
        !value.empty() && (' ' + std::string(domain.keywords) + ' ').find(' ' + value + ' ') != std::string::npos;
    switch (domain.type) {
    case ValueType::Keyword:
        return isKeyword;
    case ValueType::Number:
        return isKeyword || (std::to_string(definition.number(name)) == value &&
                             definition.number(name) >= domain.least && definition.number(name) <= domain.most);
    case ValueType::Name:
        return value.empty() || core::isValidObjectName(value);
    default:
        return true;
    }
}

/// The core trusts attribute values, so those that come from another queue manager are checked here.
bool isSound(const Definition& definition, core::ObjectKind kind) {
    return definition.kind == kind && core::isValidObjectName(definition.name) &&
           std::ranges::all_of(definition.attributes, [&](const auto& item) {
               const core::Attribute* attribute = core::findAttribute(kind, item.first);
               return attribute == nullptr || fits(attribute->domain, definition, item.first);
           });
}

void requireSound(const Member& member) {
    constexpr std::size_t longestChannelName = 20;
    constexpr std::int64_t highestVersion = std::int64_t{1} << 62;
    const auto isSoundTopic = [](const Definition& topic) { return isSound(topic, core::ObjectKind::Topic); };
    if (!core::isValidObjectName(member.name) || member.version > highestVersion ||
        !isSound(member.channel, core::ObjectKind::Channel) || member.channel.name.size() > longestChannelName ||
        !std::ranges::all_of(member.topics, isSoundTopic)) {
        throw wire::WireError("the record of a cluster member is malformed");
    }
}

} // namespace

Directory::Directory(core::QueueManager& manager) : manager_(manager) {
    for (const core::Record& record : manager.journal().takeRecovered(core::record::clusterMember)) {
        const auto member = unpack<Member>(record.value);
        clusters_[record.key.substr(0, record.key.find(' '))][member.name] = member;
    }
}

const Member* Directory::find(std::string_view cluster, std::string_view name) const {
    const auto members = clusters_.find(cluster);
    if (members == clusters_.end()) {
        return nullptr;
    }
    return api::findIn(members->second, name);
}

void Directory::store(const std::string& cluster, Member member) {
    manager_.journal().write(core::record::clusterMember, cluster + ' ' + member.name, pack(member));
    Member& place = clusters_[cluster][member.name];
    place = std::move(member);
}

void Directory::forget(const std::string& cluster, const std::string& name) {
    manager_.journal().erase(core::record::clusterMember, cluster + ' ' + name);
    clusters_[cluster].erase(name);
}

void Directory::setOwn(const std::string& cluster, Member member, bool always) {
    const Member* held = own(cluster);
    if (held == nullptr || always || !saysTheSame(member, *held)) {
        member.version = (held != nullptr ? held->version : 0) + 1;
        store(cluster, std::move(member));
    }
}

bool Directory::merge(const std::string& cluster, Member member, bool isFromItself) {
    requireSound(member);
    const Member* held = find(cluster, member.name);
    if (member.name == manager_.name()) {
        // The cluster has an old record or a removal under this name, so the present record needs a higher version.
        const bool isSame = saysTheSame(member, *held);
        if (member.version < held->version || (member.version == held->version && isSame)) {
            return false;
        }
        Member raised = *held;
        raised.version = member.version + (isSame ? 0 : 1);
        store(cluster, std::move(raised));
        return true;
    }
    if (held != nullptr && isFromItself && (held->id != member.id || held->standing == Member::Standing::Removed)) {
        if (held->id != member.id && held->isJoined()) {
            manager_.env().warn("in cluster {}, queue manager {} takes the place of {}; if both are "
                                "running, one needs another name",
                                cluster, member.id, held->id);
        }
        member.version = std::max(member.version, held->version + 1);
    }
    if (held != nullptr && member.version <= held->version) {
        return false;
    }
    store(cluster, std::move(member));
    return true;
}

} // namespace orchard::network
