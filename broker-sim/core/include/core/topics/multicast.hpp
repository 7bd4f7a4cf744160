#pragma once

#include "core/messages/put.hpp"
#include "core/topics/topic_tree.hpp"
#include "wire/multicast.hpp"

/// What the core knows of multicast. A zone is the topics from one topic object down to the next ones.
namespace orchard::core {

/// The string of the nearest topic object at or above the node.
std::string_view zoneOf(const TopicNode& node);

/// Throws Refusal for a topic string of more than 255 characters.
void requireMulticastLength(std::string_view topic);
/// Throws the Refusal for MCAST(ONLY). `users` says which kind of use the topic does take.
[[noreturn]] void refuseAsMulticastOnly(const TopicNode& node, std::string_view users);

/// How a handle takes part, as far as its client has said. It ends with the handle.
struct MulticastUse {
    virtual ~MulticastUse() = default;
    /// Its producer has followed its anchor to another topic.
    virtual void noteMoved() {}

    /// The zones that its client receives by multicast, so that its subscription needs no copies from there.
    std::set<std::string, std::less<>> zones;
    /// Absent until the client reports.
    std::optional<wire::extension::MulticastReport> totals;
    /// The percentage of messages that arrived, in the latest interval and in all.
    int recentReliability = 100;
    int reliability = 100;
};

/// Sends ordinary publications on by multicast.
class Bridge {
public:
    virtual ~Bridge() = default;
    /// Null unless the zone's publications are to be carried.
    virtual std::shared_ptr<Queue> queueFor(std::string_view zone) = 0;
    /// That queue could not take a publication.
    virtual void noteMissed(std::string_view zone, const std::string& why) = 0;
};

/// Applies a multicast topic's rules to an ordinary publication. It throws Refusal for one that the topic does not
/// take, and removes from `chosen` the subscriptions that receive it by multicast. True if the bridge is to get a copy.
bool routeByMulticast(Bridge* bridge, const TopicNode& node, const TopicSettings& settings, std::string_view topic,
                      const Put& put, std::vector<Subscription*>& chosen);
void stageForBridge(Bridge& bridge, UnitOfWork& work, const TopicNode& node, const TopicSettings& settings,
                    const Entry& published, const Put& put);

} // namespace orchard::core
