#pragma once

#include "core/authority.hpp"
#include "core/subscription.hpp"

namespace orchard::core {

class QueueManager;
namespace queued {
class Registrations;
}

/// An application's wish to create, resume or alter a subscription.
struct SubscribeRequest {
    /// Without a name for an anonymous one.
    Definition wanted;
    bool mayCreate = false;
    bool mayResume = false;
    bool mayAlter = false;
    /// Present when the rules of JMS apply: a changed subscription is replaced, and others may share it.
    std::optional<wire::extension::Terms> terms;
    bool newPublicationsOnly = false;
    /// For JMS: the name without the factory's BROKERPUBQ, which clients put at its end.
    std::string jmsName;
};

/// All the subscriptions of a queue manager. Methods throw Refusal.
///
/// Beside MQSC's attributes, a definition has SUBID, SUBTYPE, DURABLE and SUBUSER. Its TOPICSTR is the string that
/// was given; the whole one is in the settings. EXPIRY is in tenths of a second from creation, and IDLETIME in
/// seconds without a consumer.
class Subscriptions {
public:
    static constexpr const char* recordKind = "subscription";
    using ById = std::map<std::string, std::shared_ptr<Subscription>, std::less<>>;

    explicit Subscriptions(QueueManager& manager) : manager_(manager) {}

    /// By SUBID, in upper-case hexadecimal.
    const ById& all() const { return byId_; }
    Subscription* find(std::string_view name) const;
    /// The same, or else the one that has taken that one's place under another name.
    Subscription* findSuccessor(std::string_view name) const;
    std::vector<Subscription*> withPrefix(std::string_view start) const;
    /// By TOPICOBJ, and by DEST.
    std::vector<Subscription*> anchoredAt(std::string_view object) const { return lookUp(byAnchor_, object); }
    std::vector<Subscription*> feeding(std::string_view queue) const { return lookUp(byQueue_, queue); }
    std::uint64_t removedAsIdle() const { return removedAsIdle_; }

    /// DEFINE SUB. With `replace`, one that exists is altered.
    void define(const Principal& principal, Definition definition, bool replace);
    /// ALTER SUB, with the whole new definition. Topic, selector, level and class cannot change.
    void alter(const Principal& principal, Subscription& subscription, Definition definition);
    /// DELETE SUB. Refused while it is open. Returns how many messages went with it.
    std::size_t remove(const Principal& principal, Subscription& subscription);
    /// Its anchor has moved.
    void moveTo(Subscription& subscription, const std::string& topic);

    std::shared_ptr<Subscription> open(Session& session, SubscribeRequest request);
    /// One that is not durable ends with its last user.
    void close(const Session& session, Subscription& subscription, bool remove);

    /// For the network alone: no command or application can change a proxy.
    Subscription& addProxy(const Principal& principal, Definition definition);
    void removeProxy(Subscription& proxy) { erase(proxy); }

    /// Null if its queue does not exist, or no route leads there.
    Queue* destinationOf(Subscription& subscription);
    /// The same for a display: it changes nothing, and may not know a way to another queue manager.
    const Queue* queueOf(const Subscription& subscription) const;
    void restore(Definition definition);

private:
    friend class queued::Registrations;
    friend class Resumer;
    /// The texts are views into the definitions.
    using Index = std::set<std::pair<std::string_view, Subscription*>>;

    static std::vector<Subscription*> lookUp(const Index& index, std::string_view key);
    std::shared_ptr<Subscription> create(Definition definition, bool sendRetained);
    std::shared_ptr<Queue> createManagedQueue(const SubscriptionSettings& settings);
    void prepare(const Principal& principal, Definition& definition);
    void locate(Definition& definition);
    void requireDestination(const Principal& principal, const Definition& definition);
    void place(Definition& definition, const std::string& topic);
    void requireBackoutQueue(const Principal& principal, const Definition& definition, const Definition* before);
    /// Gives it the selector and options that an application has asked for.
    void adopt(Subscription& subscription, const Definition& wanted);
    /// After a clone has come or gone: undoes, in a while, a change that no attached clone has asked for.
    void watchRollout(Subscription& subscription);
    void rename(Subscription& subscription, const std::string& name);
    /// Null unless its queue is its own, and exists.
    Queue* managedQueueOf(Subscription& subscription);
    std::shared_ptr<Subscription> install(Definition definition);
    void redefine(Subscription& subscription, Definition definition);
    void setListed(Subscription& subscription, bool listed);
    void save(Subscription& subscription);
    /// With its managed queue, unless that was retired. Returns how many messages went.
    std::size_t erase(Subscription& subscription);
    void setTimeout(Subscription& subscription);
    void onTimeout(Subscription& subscription);

    QueueManager& manager_;
    ById byId_;
    std::map<std::string, Subscription*, std::less<>> byName_;
    Index byAnchor_;
    Index byQueue_;
    std::uint64_t removedAsIdle_ = 0;
};

} // namespace orchard::core
