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
    /// Its keys are views into the definitions.
    using ById = std::map<std::string_view, std::shared_ptr<Subscription>>;
    /// The name, which may be empty, and SUBID.
    using NameAndId = std::pair<std::string_view, std::string_view>;

    Subscriptions(const Environment& env, const Objects& objects, const Resolver& resolver)
        : env_(env), objects_(objects), resolver_(resolver) {}

    /// By SUBID, in upper-case hexadecimal.
    const ById& all() const { return byId_; }
    Subscription* find(std::string_view name) const;
    /// The same, or else the one that has taken that one's place under another name.
    Subscription* findSuccessor(std::string_view name) const;
    std::vector<Subscription*> withPrefix(std::string_view start) const;
    /// The next in the order of a display, or null, for a walk that pauses.
    const Subscription* after(NameAndId last) const;
    /// Of those with this TOPICOBJ, the one with the next address, or null, for a walk that pauses.
    Subscription* nextAnchoredAt(std::string_view object, std::uintptr_t address) const;
    /// The first `most` of those with this DEST.
    std::vector<Subscription*> feeding(std::string_view queue, std::size_t most = SIZE_MAX) const {
        return lookUp(byQueue_, queue, most);
    }

    /// Null if its queue does not exist, or no route leads there.
    Queue* destinationOf(Subscription& subscription) const;
    /// The same for a display. It changes nothing, so it may not know the route to another queue manager.
    const Queue* queueOf(const Subscription& subscription) const;
    /// Null unless its queue is its own, and exists.
    Queue* managedQueueOf(Subscription& subscription) const;

    /// The subscription's definition must not change between these two. It takes the name from any other that has it.
    void add(Subscription& subscription);
    void remove(Subscription& subscription);

    /// What it takes here.
    static std::size_t indexBytesOf(const Definition& definition);

    /// Tells of each add(), and with `false` of each remove().
    Signal<const Subscription&, bool> listed;
    /// Tells of one that is replaced, before its backlog is set aside.
    Signal<const Subscription&> retiring;
    /// Told which ones a publication's topic and fields have selected. The move of an anchor revises that.
    Signal<const Content&, const match::Fields&, std::vector<Subscription*>&> selected;
    /// Set by the network. Of the proxy subscriptions that match a publication, it chooses those that get a copy.
    std::function<std::vector<ProxyCopy>(std::span<Subscription* const>, const OutboundPublication&)> chooseProxyCopies;

private:
    // The indexes keep no keys, because they would take more than the rest.
    struct ByName {
        using is_transparent = void;
        bool operator()(const Subscription* one, const Subscription* other) const;
        bool operator()(NameAndId key, const Subscription* other) const;
        bool operator()(const Subscription* one, NameAndId key) const;
    };
    struct ByValue {
        using is_transparent = void;
        using Key = std::pair<std::string_view, std::uintptr_t>;
        Key keyOf(Key key) const { return key; }
        Key keyOf(const Subscription* each) const {
            return {each->definition().text(attribute), reinterpret_cast<std::uintptr_t>(each)};
        }
        bool operator()(const auto& one, const auto& other) const { return keyOf(one) < keyOf(other); }

        Attr attribute;
    };
    using Index = std::set<Subscription*, ByValue>;
    static std::vector<Subscription*> lookUp(const Index& index, std::string_view value, std::size_t most = SIZE_MAX);

    const Environment& env_;
    const Objects& objects_;
    const Resolver& resolver_;
    ById byId_;
    std::set<Subscription*, ByName> byName_;
    std::set<std::pair<std::int64_t, Subscription*>> byFormerName_;
    Index byAnchor_{ByValue{Attr::TOPICOBJ}};
    Index byQueue_{ByValue{Attr::DEST}};
};

} // namespace orchard::core
