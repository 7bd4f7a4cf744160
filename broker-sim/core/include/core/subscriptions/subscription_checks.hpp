#pragma once

#include "core/queues/resolver.hpp"
#include "core/security/authorizer.hpp"
#include "core/topics/topic_objects.hpp"

namespace orchard::core {

/// Completes and checks the definition of a subscription before anything is changed. Methods throw Refusal.
class SubscriptionChecks {
public:
    SubscriptionChecks(const Environment& env, const Objects& objects, const Queues& queues, const Resolver& resolver,
                       TopicTree& topics, const TopicObjects& topicObjects, const Authorizer& authorizer)
        : env_(env), objects_(objects), queues_(queues), resolver_(resolver), topics_(topics),
          topicObjects_(topicObjects), authorizer_(authorizer) {}

    /// All that a new subscription needs.
    void prepare(const Principal& principal, Definition& definition) const;
    /// Sets its whole topic, and the topics that are hidden from it, by TOPICOBJ and TOPICSTR.
    void locate(Definition& definition) const;
    /// The same for a given whole topic.
    void place(Definition& definition, const std::string& topic) const;
    void requireDestination(const Principal& principal, const Definition& definition) const;
    void requireBackoutQueue(const Principal& principal, const Definition& definition, const Definition* before) const;

private:
    void requireServed(const SubscriptionSettings& settings) const;

    const Environment& env_;
    const Objects& objects_;
    const Queues& queues_;
    const Resolver& resolver_;
    TopicTree& topics_;
    const TopicObjects& topicObjects_;
    const Authorizer& authorizer_;
};

/// Throws Refusal for the name of a proxy subscription.
void requireNoProxy(std::string_view name);

} // namespace orchard::core
