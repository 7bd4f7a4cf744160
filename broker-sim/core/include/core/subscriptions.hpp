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
    std::uint64_t removedAsIdle() const { return removedAsIdle_; }

    /// DEFINE SUB. With `replace`, one that exists is altered.
    void define(const Principal& principal, Definition definition, bool replace);
    /// ALTER SUB, with the whole new definition. Topic, selector, level and class cannot change.
    void alter(const Principal& principal, Subscription& subscription, Definition definition);
    /// DELETE SUB. Refused while it is open.
    void remove(const Principal& principal, Subscription& subscription);

    std::shared_ptr<Subscription> open(Session& session, SubscribeRequest request);
    /// One that is not durable ends with its last user.
    void close(const Session& session, Subscription& subscription, bool remove);

    /// For the network alone: no command or application can change a proxy.
    Subscription& addProxy(const Principal& principal, Definition definition);
    void removeProxy(Subscription& proxy) { erase(proxy); }

    /// Null if its queue does not exist, or no route leads there.
    Queue* destinationOf(Subscription& subscription);
    void restore(Definition definition);

private:
    friend class queued::Registrations;
    std::shared_ptr<Subscription> create(Definition definition, bool sendRetained);
    std::shared_ptr<Queue> createManagedQueue(const SubscriptionSettings& settings);
    void prepare(const Principal& principal, Definition& definition);
    void locate(Definition& definition);
    void requireDestination(const Principal& principal, const Definition& definition);
    std::shared_ptr<Subscription> rejoin(Session& session, Subscription& existing, SubscribeRequest& request);
    std::shared_ptr<Subscription> supersede(const Principal& principal, Subscription& existing,
                                            SubscribeRequest& request);
    void requireMayResume(const Principal& principal, const Subscription& existing);
    void requireAvailable(const Subscription& existing, Sharing sharing) const;
    std::shared_ptr<Subscription> install(Definition definition);
    void redefine(Subscription& subscription, Definition definition);
    void setListed(Subscription& subscription, bool listed);
    void save(Subscription& subscription);
    void erase(Subscription& subscription);
    void setTimeout(Subscription& subscription);
    void onTimeout(Subscription& subscription);

    QueueManager& manager_;
    ById byId_;
    std::map<std::string, Subscription*, std::less<>> byName_;
    std::uint64_t removedAsIdle_ = 0;
};

} // namespace orchard::core
