#pragma once

#include "core/authority.hpp"
#include "core/filter.hpp"
#include "core/topic_tree.hpp"
#include "core/unit_of_work.hpp"

namespace orchard::core {

class Bridge;

/// The application type of what the queue manager puts itself.
constexpr std::int32_t queueManagerApplication = 7;

/// One message to put or publish. Its descriptor is complete: no priority or persistence is left to a default.
struct Put {
    const wire::Descriptor& descriptor;
    std::string_view data;
    /// wire::putOption bits.
    std::int32_t options = 0;
    std::int32_t level = 9;
    /// Null for the queue manager's own messages.
    const Session* sender = nullptr;
    /// Holds the message back, in place of any delivery time that its folders have.
    Millis delay = 0;
    /// For a put on a transmission queue.
    const Remote* remote = nullptr;
    /// Set for a publication from another queue manager.
    std::string_view journey = {};
    /// It is an earlier retained publication, which that queue manager has sent for a new subscription.
    bool isReplay = false;
    /// Whose authority a channel has brought it with.
    const Principal* channelUser = nullptr;
    /// The queued subscriber who published it with OtherSubsOnly.
    std::string_view sparedIdentity = {};
};

/// A new message, with what its descriptor and folders say of its expiry, group and delivery time.
Entry makeEntry(Context& context, const Put& put, const Content& content);

/// Finds the queues that a message belongs on, and stages it for them. A Refusal leaves the unit of work as it was.
class Router {
public:
    static constexpr const char* retainedQueue = "SYSTEM.RETAINED.PUB.QUEUE";

    explicit Router(QueueManager& manager) : manager_(manager) {}

    void setBridge(Bridge* bridge) { bridge_ = bridge; }

    void put(UnitOfWork& work, Queue& queue, const Put& put);
    /// Returns how many subscriptions matched.
    std::size_t publish(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put);

    /// Gives the subscription the retained publications that it matches, and returns their number.
    std::size_t sendRetained(Subscription& subscription);
    bool hasRetained(const TopicNode& node) const { return retainedEntry(node) != nullptr; }
    const Entry* retainedEntry(const TopicNode& node) const;
    void clearRetained(TopicNode& node);
    /// Frees the nodes, from this one down, whose retained publications have expired or been taken.
    void forgetLostRetained(TopicNode& node);
    /// The entry with this key on the retained queue takes the place of the topic's earlier one.
    void noteRetained(std::string_view topic, EntryKey key);

private:
    Entry copyFor(const Subscription& subscription, const Entry& published, bool retained,
                  std::string_view journey = {});
    void choose(const Audience& audience, const TopicSettings& topic, const Put& put, const Content& content);
    /// For a multicast topic: refuses what it does not take, and leaves out the chosen who hear its group. True if the
    /// publication is for the bridge.
    bool leaveToMulticast(const TopicNode& node, const TopicSettings& settings, std::string_view topic, const Put& put);
    void stageForBridge(UnitOfWork& work, const TopicNode& node, const Entry& published, const TopicSettings& topic,
                        const Put& put);
    /// Returns why the subscription goes without; empty if it has its copy.
    std::string stageCopy(UnitOfWork& work, Subscription& subscription, const Entry& published,
                          const TopicSettings& topic, const Put& put, std::string_view journey = {});
    /// Null unless the subscription's DEST is an alias. Its destination must have been looked up.
    const Definition* aliasOf(const Subscription& subscription) const;
    void stageRetained(UnitOfWork& work, const std::string& topic, const Entry& published, const Put& put);

    QueueManager& manager_;
    Bridge* bridge_ = nullptr;
    /// Reused by every publication.
    std::vector<Subscription*> chosen_;
};

} // namespace orchard::core
