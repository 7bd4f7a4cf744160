#pragma once

#include "core/sessions/handle.hpp"
#include "core/subscriptions/attachments.hpp"

namespace orchard::core {

/// Opens and closes objects for all sessions: resolves names, checks authority, and makes and deletes dynamic queues.
/// Methods throw Refusal. A handle's consumer takes its messages into `work`.
class Opener {
public:
    Opener(const Environment& env, const Objects& objects, Queues& queues, const Resolver& resolver, TopicTree& topics,
           const TopicObjects& topicObjects, const Subscriptions& subscriptions, const Authorizer& authorizer,
           Attachments& attachments)
        : env_(env), objects_(objects), queues_(queues), resolver_(resolver), topics_(topics),
          topicObjects_(topicObjects), subscriptions_(subscriptions), authorizer_(authorizer),
          attachments_(attachments) {}

    /// Fills in the resolved names, and the name of a dynamic queue.
    Handle open(const Peer& peer, UnitOfWork& work, wire::ObjectName& object, std::int32_t options);
    Handle subscribe(const Peer& peer, SubscribeRequest request);
    Handle openManagedQueue(UnitOfWork& work, Subscription& subscription);
    /// Takes wire::closeOption bits. True if a durable object has changed.
    bool close(const Peer& peer, Handle& handle, std::int32_t options);

private:
    Handle openQueue(const Principal& principal, UnitOfWork& work, wire::ObjectName& object, std::int32_t options);
    Handle openRemote(const Principal& principal, Resolution resolution, wire::ObjectDescriptor& descriptor,
                      std::int32_t options);
    Handle openTopic(const Principal& principal, std::string_view object, std::string_view given, std::int32_t options);
    void authorize(const Principal& principal, const Definition& named, std::int32_t options) const;
    void requireDeletable(const Principal& principal, const Handle& handle, bool purge) const;

    const Environment& env_;
    const Objects& objects_;
    Queues& queues_;
    const Resolver& resolver_;
    TopicTree& topics_;
    const TopicObjects& topicObjects_;
    const Subscriptions& subscriptions_;
    const Authorizer& authorizer_;
    Attachments& attachments_;
};

} // namespace orchard::core
