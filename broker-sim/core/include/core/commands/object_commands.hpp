#pragma once

#include "core/commands/progress.hpp"
#include "core/queues/long_jobs.hpp"
#include "core/sessions/session.hpp"

namespace orchard::core {

/// DEFINE, ALTER and DELETE of named objects. Methods throw Refusal. Attribute values are taken as checked; what is
/// checked here is authority, and how objects relate to each other and to what is open.
class ObjectCommands {
public:
    ObjectCommands(const Environment& env, Objects& objects, Queues& queues, TopicTree& topics,
                   TopicObjects& topicObjects, Subscriptions& subscriptions, const Authorizer& authorizer,
                   const SubscriptionChecks& checks, SubscriptionLifecycle& lifecycle, SessionServices& sessions)
        : env_(env), objects_(objects), queues_(queues), topics_(topics), topicObjects_(topicObjects),
          subscriptions_(subscriptions), authorizer_(authorizer), checks_(checks), lifecycle_(lifecycle),
          sessions_(sessions) {}

    /// Creates the object, or with `replace` gives it this whole new definition. Messages stay. Returns null if that is
    /// done. A new topic object may take longer, since the subscriptions that name it move to its string.
    std::shared_ptr<const Progress> define(const Principal& principal, Definition definition, bool replace,
                                           Pace pace = Pace::AtOnce);
    /// A local queue must be closed, and empty unless `purge` is given.
    void remove(const Principal& principal, ObjectKind kind, std::string_view name, bool purge);
    /// Replaces the topic objects that other members of a cluster share.
    void shareTopics(const std::vector<Definition>& topics);
    /// Whether some subscriptions that name the topic object may be on their way to its string.
    bool isMoving(std::string_view topicObject) const { return movingAnchors_.contains(topicObject); }
    /// Takes up the moves of anchors that the last run did not finish.
    void restore();

    /// The last check of a change, for modules beside the core, which may throw Refusal. It gives the definitions
    /// before and after, and either may be null.
    Signal<const Principal&, const Definition*, const Definition*> changing;

private:
    class AnchorMove;

    /// Returns the definition that it would replace, or null.
    const Definition* requireDefinable(const Principal& principal, const Definition& definition, bool replace) const;
    void install(const Principal& principal, Definition definition, const Definition* existing);
    void authorizeReferences(const Principal& principal, const Definition& definition,
                             const Definition* existing) const;
    void requireFit(const Definition& definition, const Definition* existing) const;

    const Environment& env_;
    Objects& objects_;
    Queues& queues_;
    TopicTree& topics_;
    TopicObjects& topicObjects_;
    Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    const SubscriptionChecks& checks_;
    SubscriptionLifecycle& lifecycle_;
    SessionServices& sessions_;
    std::set<std::string, std::less<>> movingAnchors_;
    LongJobs jobs_{queues_.services()};
};

} // namespace orchard::core
