#pragma once

#include "core/topics/subscribers.hpp"

#include <set>

namespace orchard::core {

/// The resolved attributes that are read for every publication.
struct TopicSettings {
    enum class Need { Nobody, Durable, Everybody };
    enum class Multicast { Disabled, Enabled, Only };
    bool canPublish = true;
    bool persistentByDefault = false;
    std::int32_t defaultPriority = 0;
    /// Who must get a publication for it to succeed.
    Need persistentNeeds = Need::Durable;
    Need nonPersistentNeeds = Need::Nobody;
    bool usesDeadLetterQueue = true;
    /// PUBSCOPE and SUBSCOPE.
    bool sendsOut = true;
    bool takesIn = true;
    Multicast multicast = Multicast::Disabled;
};

class TopicNode {
public:
    /// The whole topic string.
    std::string topic() const;

    TopicNode* parent = nullptr;
    std::map<std::string, std::unique_ptr<TopicNode>, std::less<>> children;
    /// The topic object that sets attributes here. On the root, only SYSTEM.BASE.TOPIC does.
    const Definition* object = nullptr;
    /// Subscriptions to just this topic, and wildcard ones whose stem ends here.
    std::set<Subscription*> exact;
    std::set<Subscription*> wild;
    std::size_t publishers = 0;
    /// On SYSTEM.RETAINED.PUB.QUEUE, unless it has expired or been taken since.
    std::optional<EntryKey> retained;

private:
    friend class TopicTree;
    friend struct CloseTopic;
    struct Cache {
        std::uint64_t generation;
        TopicSettings settings;
        Subscribers subscribers;
    };
    std::string_view level_;
    std::unique_ptr<Cache> cache_;
    Millis lastUsed_ = 0;
};

/// Ends a publisher's use of a node.
struct CloseTopic {
    const Clock* clock;
    void operator()(TopicNode* node) const;
};
using OpenTopic = std::unique_ptr<TopicNode, CloseTopic>;

class TopicTree {
public:
    struct Resolved {
        std::string_view value;
        /// The topic object that it comes from; empty for a built-in value.
        std::string_view source;
    };

    explicit TopicTree(const Clock& clock) : clock_(clock) {}

    TopicNode& root() { return root_; }
    /// Makes the node if need be.
    TopicNode& reach(std::string_view topic);
    TopicNode* find(std::string_view topic);
    /// The node itself, or else the deepest one above it that exists.
    TopicNode& nearest(std::string_view topic);
    /// Keeps the node from being pruned, and counts in PUBCOUNT.
    OpenTopic open(TopicNode& node);
    /// Visits the nodes whose topics match, parents first. Only a pattern that starts with `$SYS/MQ` sees into it.
    void forEachMatch(const match::TopicPattern& pattern,
                      const std::function<void(TopicNode&, const std::string& topic)>& visit);

    /// Follows ASPARENT and blank values upwards.
    static Resolved resolve(const TopicNode& node, Attr attribute);
    const TopicSettings& settings(TopicNode& node) { return cacheOf(node).settings; }
    /// The subscriptions that match the node's topic.
    const Subscribers& subscribers(TopicNode& node) { return cacheOf(node).subscribers; }

    /// Null takes the object away.
    void setObject(std::string_view topic, const Definition* object);
    /// Counts those calls.
    std::uint64_t objectChanges() const { return objectChanges_; }
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    /// Removes the nodes that nothing holds and that were last used before `time`.
    void prune(Millis time) { pruneBelow(root_, time); }

private:
    TopicNode& child(TopicNode& parent, std::string_view level);
    /// Also drops the cached lists of subscribers that the subscription can be part of.
    TopicNode& homeOf(const Subscription& subscription);
    TopicNode::Cache& cacheOf(TopicNode& node);
    static void pruneBelow(TopicNode& node, Millis time);

    const Clock& clock_;
    TopicNode root_;
    /// Rises with each change that can affect more than one node.
    std::uint64_t generation_ = 0;
    std::uint64_t objectChanges_ = 0;
};

constexpr std::string_view adminTopicRoot = "$SYS/MQ";

using match::isWithin;
/// Throws Refusal for a string that is empty, too long, too deep or not UTF-8.
void requireValidTopic(std::string_view topic);

/// The same, and for one that only the queue manager may publish to.
void requireOpenToPublishers(std::string_view topic);
/// A topic object's string, a slash and the given string. Throws Refusal.
std::string joinTopic(std::string_view anchor, std::string_view given);

} // namespace orchard::core
