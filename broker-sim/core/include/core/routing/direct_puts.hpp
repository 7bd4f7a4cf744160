#pragma once

#include "core/routing/publisher.hpp"
#include "core/security/authorizer.hpp"
#include "core/topics/topic_objects.hpp"

namespace orchard::core {

/// Puts messages that come with their destination's name and no session: those from channels, and the queue manager's
/// own. Nobody sees one until every change before it is synced. Methods throw Refusal.
class DirectPuts {
public:
    DirectPuts(Environment& env, const Objects& objects, const Resolver& resolver, const TopicObjects& topicObjects,
               const Authorizer& authorizer, Router& router)
        : env_(env), objects_(objects), resolver_(resolver), topicObjects_(topicObjects), authorizer_(authorizer),
          router_(router) {}

    /// Puts, publishes or passes on a message, with its descriptor as it is. Only with a `publisher` may a
    /// publication go on in slices.
    void stage(UnitOfWork& work, const Principal& principal, const Remote& destination, Put put,
               Publisher* publisher = nullptr);
    /// Completes the descriptor as the queue manager's own, and puts the message on a local queue.
    void putOwn(const Principal& onBehalfOf, Queue& queue, wire::Descriptor descriptor, std::string_view data,
                Router::Purpose purpose = Router::Purpose::Ordinary);
    void putEvent(Event& event);

private:
    Environment& env_;
    const Objects& objects_;
    const Resolver& resolver_;
    const TopicObjects& topicObjects_;
    const Authorizer& authorizer_;
    Router& router_;
};

} // namespace orchard::core
