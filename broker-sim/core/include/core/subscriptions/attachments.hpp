#pragma once

#include "core/routing/dead_letters.hpp"
#include "core/subscriptions/subscription_lifecycle.hpp"

namespace orchard::core {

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
    /// As in SubscriptionLifecycle::Creation.
    bool marksCopies = false;
    /// For JMS: the start of the name, without the factory's BROKERPUBQ, which clients put at its end.
    std::string jmsName;
};

/// Attaches applications to subscriptions, as MQSUB and MQCLOSE do. Methods throw Refusal.
class Attachments {
public:
    Attachments(Environment& env, const TopicObjects& topicObjects, const Subscriptions& subscriptions,
                const Authorizer& authorizer, DeadLetters& deadLetters, const SubscriptionChecks& checks,
                SubscriptionLifecycle& lifecycle)
        : env_(env), topicObjects_(topicObjects), subscriptions_(subscriptions), authorizer_(authorizer),
          deadLetters_(deadLetters), checks_(checks), lifecycle_(lifecycle) {}

    std::shared_ptr<Subscription> attach(const Peer& peer, SubscribeRequest request);
    /// A subscription that is not durable ends with its last user.
    void detach(const Peer& peer, Subscription& subscription, bool remove);
    /// How many attached clones have asked for another selector or other options than those in force.
    static std::size_t overruledClones(const Subscription& subscription);

private:
    class Resumer;
    /// Gives the subscription the selector and options that an application has asked for.
    void adopt(Subscription& subscription, const Definition& wanted);
    /// After a clone has come or gone: undoes, in a while, a change that no attached clone has asked for.
    void watchRollout(Subscription& subscription);
    /// Ends a subscription in favour of another, and sets its backlog aside.
    void retire(Subscription& former, Subscription& successor);

    Environment& env_;
    const TopicObjects& topicObjects_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    DeadLetters& deadLetters_;
    const SubscriptionChecks& checks_;
    SubscriptionLifecycle& lifecycle_;
};

} // namespace orchard::core
