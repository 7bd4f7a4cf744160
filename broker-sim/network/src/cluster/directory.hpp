#pragma once

#include "core/queue_manager.hpp"

namespace orchard::network {

/// What a queue manager says of itself in one cluster. Only it raises the version, so the highest version wins.
struct Member {
    enum class Standing : std::int32_t { Joined, Left, Removed };

    std::string name;
    std::string id;
    std::int64_t version = 0;
    Standing standing = Standing::Joined;
    bool isRepository = false;
    /// Neither PSCLUS nor PSMODE is DISABLED.
    bool takesTopics = true;
    /// Its cluster receiver, from which the others make their senders.
    core::Definition channel{core::ObjectKind::Channel, {}, {}};
    std::vector<core::Definition> topics;

    bool isJoined() const { return standing == Standing::Joined; }
    void fields(auto f) { f(name, id, version, standing, isRepository, takesTopics, channel, topics); }
};

/// The members that this queue manager knows of, itself included, as they are stored.
class Directory {
public:
    using Members = std::map<std::string, Member, std::less<>>;
    using ByCluster = std::map<std::string, Members, std::less<>>;

    explicit Directory(core::QueueManager& manager);

    const ByCluster& clusters() const { return clusters_; }
    const Member* find(std::string_view cluster, std::string_view name) const;
    const Member* own(std::string_view cluster) const { return find(cluster, manager_.name()); }
    bool hasJoined(std::string_view cluster) const { return own(cluster) != nullptr && own(cluster)->isJoined(); }

    /// Takes the next version if anything differs, or with `always`.
    void setOwn(const std::string& cluster, Member member, bool always = false);
    /// Takes the record if it is newer, and says whether anything changed. Throws wire::WireError for a malformed one.
    bool merge(const std::string& cluster, Member member, bool isFromItself);
    void store(const std::string& cluster, Member member);
    void forget(const std::string& cluster, const std::string& name);

private:
    core::QueueManager& manager_;
    ByCluster clusters_;
};

} // namespace orchard::network
