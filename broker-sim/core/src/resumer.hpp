#pragma once

#include "core/session.hpp"

namespace orchard::core {

struct Fixed;

/// Decides what one subscribe call does to a subscription that exists: joins, changes or replaces it, or is refused.
class Resumer {
public:
    Resumer(QueueManager& manager, const Session& session, SubscribeRequest& request);

    /// Null if there is none, and the call may create it. Throws Refusal.
    std::shared_ptr<Subscription> resume();
    /// Afterwards: the caller, as the subscription will know it.
    SubscriptionUser userOf(const Subscription& joined) const;

private:
    using Change = wire::extension::Change;

    Subscription* findUnderOtherAnchor();
    Subscription* findUnsuffixed() const;
    std::shared_ptr<Subscription> rejoin(Subscription& existing);
    void requireMayJoin(const Subscription& existing) const;
    void requireMayResume(const Subscription& existing) const;
    void requireSameQueue(const Subscription& existing) const;
    /// Completes what is wanted, and returns the first fixed attribute in which it differs.
    const Fixed* compare(const Subscription& existing);
    void takeBack(Subscription& existing, const Fixed* changed);
    void alter(Subscription& existing);
    void requireNoBacklog(Subscription& existing, const Fixed& changed);
    std::shared_ptr<Subscription> supersede(Subscription& existing);
    void absorb(Subscription& twin, Subscription& survivor);
    /// Ends a subscription in favour of another, and sets its backlog aside.
    void retire(Subscription& former, Subscription& successor);

    QueueManager& manager_;
    Subscriptions& subscriptions_;
    const Session& session_;
    const Principal& principal_;
    SubscribeRequest& request_;
    Definition& wanted_;
    const bool isOwnClient_;
    const Change change_;
    const bool hasSay_;
};

} // namespace orchard::core
