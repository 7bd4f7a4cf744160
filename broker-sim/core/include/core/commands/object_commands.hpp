#pragma once

#include "core/sessions/session.hpp"

namespace orchard::core {

/// DEFINE, ALTER and DELETE of named objects. Methods throw Refusal. Attribute values are taken as checked; what is
/// checked here is authority, and how objects relate to each other and to what is open.
class ObjectCommands {
public:
    ObjectCommands(const Environment& env, Objects& objects, Queues& queues, TopicTree& topics,
                   TopicObjects& topicObjects, const Subscriptions& subscriptions, const Authorizer& authorizer,
                   SubscriptionLifecycle& lifecycle, const std::set<Session*>& sessions)
        : env_(env), objects_(objects), queues_(queues), topics_(topics), topicObjects_(topicObjects),
          subscriptions_(subscriptions), authorizer_(authorizer), lifecycle_(lifecycle), sessions_(sessions) {}

    /// Creates the object, or with `replace` gives it this whole new definition. Messages stay.
    void define(const Principal& principal, Definition definition, bool replace);
    /// A local queue must be closed, and empty unless `purge` is given.
    void remove(const Principal& principal, ObjectKind kind, std::string_view name, bool purge);
    /// Replaces the topic objects that other members of a cluster share.
    void shareTopics(const std::vector<Definition>& topics);

    /// The last check of a change, for modules beside the core, which may throw Refusal. It gives the definitions
    /// before and after, and either may be null.
    Signal<const Principal&, const Definition*, const Definition*> changing;

private:
    void authorizeReferences(const Principal& principal, const Definition& definition,
                             const Definition* existing) const;
    void requireFit(const Definition& definition, const Definition* existing) const;

    const Environment& env_;
    Objects& objects_;
    Queues& queues_;
    TopicTree& topics_;
    TopicObjects& topicObjects_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    SubscriptionLifecycle& lifecycle_;
    const std::set<Session*>& sessions_;
};

} // namespace orchard::core
