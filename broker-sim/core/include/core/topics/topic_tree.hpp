#pragma once

#include "core/topics/allowance.hpp"
#include "core/topics/subscribers.hpp"

#include <limits>
#include <list>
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
    /// CAPEXPRY, or 0.
    Millis longestLife = 0;
};

class TopicNode {
public:
    /// The whole topic string.
    std::string topic() const;
    std::string_view level() const { return level_ != nullptr ? *level_ : std::string_view(); }
    /// Whether anything keeps it from being pruned.
    bool isHeld() const;

    TopicNode* parent = nullptr;
    std::map<std::string, std::unique_ptr<TopicNode>, std::less<>> children;
    /// The topic object that sets attributes here. On the root, only SYSTEM.BASE.TOPIC does.
    const Definition* object = nullptr;
    /// Subscriptions to just this topic, and wildcard ones whose stem ends here.
    Audiences exact;
    Audiences wild;
    std::uint32_t publishers = 0;
    /// Which retained queue the key is for. One that is defined again uses the same keys.
    std::uint32_t retainedEpoch = 0;
    /// On SYSTEM.RETAINED.PUB.QUEUE, unless it has expired or been taken since.
    std::optional<EntryKey> retained;

private:
    friend class TopicTree;
    struct Cache {
        TopicNode* node;
        /// The tree's generation when it was last found to hold.
        std::uint64_t generation;
        TopicSettings settings;
        Subscribers subscribers;
    };

    bool isInLine() const { return newer_ != this; }
    void leaveLine();
    void lineUpAfter(TopicNode& older);

    const std::string* level_ = nullptr;
    /// Its cache, or the end of the tree's list.
    std::list<Cache>::iterator cache_;
    /// The generation of the latest change here that can affect the nodes below.
    std::uint64_t changedAt_ = 0;
    /// Nodes wait for pruning in a ring through the root, by their last use. One that is held when its turn comes
    /// leaves the ring until it is released, so pruning never searches.
    TopicNode* older_ = this;
    TopicNode* newer_ = this;
    Millis lastUsed_ = 0;
};

class TopicTree;

/// Ends a publisher's use of a node.
struct CloseTopic {
    TopicTree* tree;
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

    /// The most nodes that are pruned or swept in one turn.
    static constexpr std::size_t sliceSteps = 2000;

    explicit TopicTree(Environment& env) : env_(env) { root_.cache_ = caches_.end(); }

    TopicNode& root() { return root_; }
    /// Makes the node if need be.
    TopicNode& reach(std::string_view topic);
    TopicNode* find(std::string_view topic);
    /// The node itself, or else the deepest one above it that exists.
    TopicNode& nearest(std::string_view topic);
    /// Keeps the node from being pruned, and counts in PUBCOUNT.
    OpenTopic open(TopicNode& node);
    /// The same for a client's wish. It may prune other nodes, and throws Refusal if memory is too short to keep this.
    OpenTopic openIfRoom(TopicNode& node);
    /// Visits the nodes whose topics match, parents first. Only a pattern that starts with `$SYS/MQ` sees into it.
    void forEachMatch(const match::TopicPattern& pattern,
                      const std::function<void(TopicNode&, const std::string& topic)>& visit);
    /// Visits a slice of the nodes, from where the last call ended. True when it has come to the end.
    bool sweep(const std::function<void(TopicNode&)>& visit);
    /// The root apart.
    std::size_t size() const { return nodes_.count(); }

    /// Follows ASPARENT and blank values upwards.
    static Resolved resolve(const TopicNode& node, Attr attribute);
    /// These two hold until the tree changes or another node is asked about.
    const TopicSettings& settings(TopicNode& node) { return cacheOf(node).settings; }
    /// The subscriptions that match the node's topic.
    const Subscribers& subscribers(TopicNode& node) { return cacheOf(node).subscribers; }
    /// How often those had to be worked out, and how many wildcard patterns were tried for that.
    std::uint64_t cachesBuilt() const { return cachesBuilt_; }
    std::uint64_t patternsTried() const { return patternsTried_; }

    /// Null takes the object away.
    void setObject(std::string_view topic, const Definition* object);
    /// Counts those calls.
    std::uint64_t objectChanges() const { return objectChanges_; }
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    /// A node that nothing holds is pruned this long after its last use, and sooner when memory is short.
    void setLife(Millis life);
    /// Call it when a node has lost its retained publication.
    void noteReleased(TopicNode& node);
    /// Has pruning start soon if memory is short. True if the nodes take too much of it.
    bool relieve();
    /// Prunes a slice of what is due, and has the rest follow.
    void prune();
    /// The same, and then throws Refusal if there is no room for more nodes.
    void requireRoom();

private:
    friend struct CloseTopic;

    TopicNode& child(TopicNode& parent, std::string_view level);
    TopicNode& homeOf(const Subscription& subscription);
    void noteChange(TopicNode& home, const Subscription& subscription, bool changesAudiences);
    TopicNode::Cache& cacheOf(TopicNode& node) {
        return node.cache_ != caches_.end() && node.cache_->generation == generation_ ? *node.cache_ : refresh(node);
    }
    TopicNode::Cache& refresh(TopicNode& node);
    void dropCache(TopicNode& node);
    void noteUse(TopicNode& node);
    bool isCrowded() const;
    void erase(TopicNode& leaf);

    Environment& env_;
    TopicNode root_;
    Allowance nodes_{env_, "topics", "clear retained publications, close producers or delete subscriptions"};
    /// The oldest first.
    std::list<TopicNode::Cache> caches_;
    Allowance cacheMemory_{env_, "routes", "use fewer topics"};
    std::size_t audienceBytes_ = 0;
    MemoryShare audienceMemory_{env_.memory};
    Millis life_ = 0;
    Alarm pruning_{env_.clock.alarms, [this] { prune(); }};
    /// The next node for sweep(), or null at the end.
    TopicNode* swept_ = &root_;
    /// Rises with each change that can affect more than one node.
    std::uint64_t generation_ = 0;
    std::uint64_t objectChanges_ = 0;
    std::uint64_t cachesBuilt_ = 0;
    std::uint64_t patternsTried_ = 0;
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
