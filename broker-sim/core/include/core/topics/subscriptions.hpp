#pragma once

#include "core/queues/resolver.hpp"
#include "core/topics/subscription.hpp"

#include <span>

namespace orchard::core {

/// A publication that may leave for other queue managers.
struct OutboundPublication {
    std::string_view topic;
    /// Empty if it was published here.
    std::string_view provenance;
    bool isRetained = false;
    bool isReplay = false;
};

struct ProxyCopy {
    Subscription* proxy;
    std::string provenance;
};

/// Finds subscriptions, and their queues. SubscriptionLifecycle keeps it up to date.
///
/// Beside MQSC's attributes, a definition has SUBID, SUBTYPE, DURABLE and SUBUSER. Its TOPICSTR is the string that
/// was given; the whole one is in the settings. EXPIRY is in tenths of a second from creation, and IDLETIME in
/// seconds without a consumer.
class Subscriptions {
public:
    using ById = std::map<std::string, std::shared_ptr<Subscription>, std::less<>>;

    Subscriptions(const Environment& env, const Objects& objects, const Resolver& resolver)
        : env_(env), objects_(objects), resolver_(resolver) {}

    /// By SUBID, in upper-case hexadecimal.
    const ById& all() const { return byId_; }
    Subscription* find(std::string_view name) const { return api::valueIn(byName_, name); }
    /// The same, or else the one that has taken that one's place under another name.
    Subscription* findSuccessor(std::string_view name) const;
    std::vector<Subscription*> withPrefix(std::string_view start) const;
    /// By TOPICOBJ, and by DEST.
    std::vector<Subscription*> anchoredAt(std::string_view object) const { return lookUp(byAnchor_, object); }
    std::vector<Subscription*> feeding(std::string_view queue) const { return lookUp(byQueue_, queue); }

    /// Null if its queue does not exist, or no route leads there.
    Queue* destinationOf(Subscription& subscription) const;
    /// The same for a display. It changes nothing, so it may not know the route to another queue manager.
    const Queue* queueOf(const Subscription& subscription) const;
    /// Null unless its queue is its own, and exists.
    Queue* managedQueueOf(Subscription& subscription) const;

    /// The subscription's definition must not change between these two. It takes the name from any other that has it.
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    /// Tells of each add(), and with `false` of each remove().
    Signal<const Subscription&, bool> listed;
    /// Set by the network. Of the proxy subscriptions that match a publication, it chooses those that get a copy.
    std::function<std::vector<ProxyCopy>(std::span<Subscription* const>, const OutboundPublication&)> chooseProxyCopies;

private:
    /// These texts, and the keys of `byName_`, are views into the definitions.
    using Index = std::set<std::pair<std::string_view, Subscription*>>;
    static std::vector<Subscription*> lookUp(const Index& index, std::string_view key);

    const Environment& env_;
    const Objects& objects_;
    const Resolver& resolver_;
    ById byId_;
    std::map<std::string_view, Subscription*> byName_;
    Index byAnchor_;
    Index byQueue_;
};

} // namespace orchard::core
