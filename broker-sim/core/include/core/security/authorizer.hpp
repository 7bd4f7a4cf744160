#pragma once

#include "core/security/authority.hpp"
#include "core/topics/topic_tree.hpp"

namespace orchard::core {

/// The checks that every operation passes through. The methods that require something throw Refusal.
class Authorizer {
public:
    Authorizer(const Environment& env, TopicTree& topics) : env_(env), topics_(topics) {}

    /// Without one, everybody may do everything.
    void setAuthority(const Authority* authority) { authority_ = authority; }
    void require(const Principal& principal, Right right, ObjectKind kind, std::string_view name) const;
    /// A grant on any topic object at or above the topic is enough.
    bool allowsTopic(const Principal& principal, Right right, std::string_view topic) const;
    void requireTopic(const Principal& principal, Right right, std::string_view topic) const;
    /// Authority over a subscription is authority on its topic, or on the level above its first wildcard.
    void requireSubscription(const Principal& principal, Right right, const SubscriptionSettings& subscription) const;
    /// Checks the topic string and the authority to publish there, and gives the topic's node.
    TopicNode& reachForPublishing(const Principal& principal, const std::string& topic) const;

private:
    const Environment& env_;
    TopicTree& topics_;
    const Authority* authority_ = nullptr;
};

} // namespace orchard::core
