#pragma once

#include "core/subscriptions/attachments.hpp"
#include "subscriptions/fixed_attributes.hpp"

namespace orchard::core {

/// Decides what one subscribe call does to a subscription that exists: joins, changes or replaces it, or is refused.
class Attachments::Resumer {
public:
    Resumer(Attachments& owner, const Peer& peer, SubscribeRequest& request);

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
    std::optional<Fixed> compare(const Subscription& existing);
    void takeBack(Subscription& existing, const std::optional<Fixed>& changed);
    void alter(Subscription& existing);
    void requireNoBacklog(Subscription& existing, const Fixed& changed);
    std::shared_ptr<Subscription> supersede(Subscription& existing);
    void absorb(Subscription& duplicate, Subscription& survivor);

    Attachments& owner_;
    const Subscriptions& subscriptions_;
    const Peer& peer_;
    const Principal& principal_;
    SubscribeRequest& request_;
    Definition& wanted_;
    const bool isOwnClient_;
    const Change change_;
    /// Whether this client may change the selector and options.
    const bool mayChange_;
};

} // namespace orchard::core
