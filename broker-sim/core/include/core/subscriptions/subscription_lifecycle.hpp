#pragma once

#include "core/routing/retained_publications.hpp"
#include "core/subscriptions/subscription_checks.hpp"

namespace orchard::core {

/// Creates, changes, stores and ends subscriptions, with their managed queues. It checks no authority.
class SubscriptionLifecycle {
public:
    SubscriptionLifecycle(Environment& env, Journal& journal, const Objects& objects, Queues& queues, TopicTree& topics,
                          Subscriptions& subscriptions, const SubscriptionChecks& checks,
                          RetainedPublications& retained)
        : env_(env), journal_(journal), objects_(objects), queues_(queues), topics_(topics),
          subscriptions_(subscriptions), checks_(checks), retained_(retained) {}

    struct Creation {
        bool sendsRetained = false;
        /// Its SUBID becomes the CorrelId of its copies, unless it has a DESTCORL.
        bool marksCopies = false;
    };
    /// Takes a definition that has been prepared. Throws Refusal.
    std::shared_ptr<Subscription> create(Definition definition, Creation how);
    void redefine(Subscription& subscription, Definition definition);
    /// Its anchor has moved.
    void moveTo(Subscription& subscription, const std::string& topic);
    void rename(Subscription& subscription, const std::string& name);
    /// Its first consumer has come, or its last has gone, which stops or starts its IDLETIME.
    void noteUse(Subscription& subscription);
    /// With its managed queue, unless that was retired. Returns how many messages went.
    std::size_t erase(Subscription& subscription);
    /// Takes up the recovered subscriptions.
    void restore();

    std::uint64_t removedAsIdle() const { return removedAsIdle_; }

private:
    std::shared_ptr<Queue> createManagedQueue(const SubscriptionSettings& settings);
    std::shared_ptr<Subscription> install(Definition definition);
    void requireRoomFor(const Definition& definition);
    Allowance& allowanceFor(const Definition& definition);
    void list(Subscription& subscription);
    void unlist(Subscription& subscription);
    void save(Subscription& subscription);
    void cancelTimeout(Subscription& subscription);
    void setTimeout(Subscription& subscription);
    void handleTimeouts();
    void onTimeout(Subscription& subscription);

    Environment& env_;
    Journal& journal_;
    const Objects& objects_;
    Queues& queues_;
    TopicTree& topics_;
    Subscriptions& subscriptions_;
    const SubscriptionChecks& checks_;
    RetainedPublications& retained_;
    /// Apart, so that too many of one kind do not keep out the other.
    Allowance durable_{env_, "durable subscriptions", "delete some"};
    Allowance nonDurable_{env_, "non-durable subscriptions", "close some consumers"};
    /// For EXPIRY and IDLETIME.
    std::set<std::pair<Millis, Subscription*>> timeouts_;
    Alarm timingOut_{env_.clock.alarms, [this] { handleTimeouts(); }};
    BatchNumber lastSlice_ = nothingToSync;
    std::uint64_t removedAsIdle_ = 0;
};

} // namespace orchard::core
