#pragma once

#include <orchard/jms/destination.hpp>

#include <chrono>
#include <optional>
#include <string>

/// What MQ's publish/subscribe offers beyond JMS. Each member has an initializer, or g++ would warn where a program
/// leaves it out.
namespace orchard::jms {

/// For Session::subscribe, as in `session.subscribe(prices, {.name = "audit", .durable = true, .level = 5})`.
struct SubscriptionOptions {
    /// Needed by a durable or shared subscription, and refused by any other.
    std::string name{};
    bool durable = false;
    bool shared = false;
    std::string selector{};
    /// Leaves out what this connection publishes or, if durable, this client id. Not for a shared subscription.
    bool noLocal = false;
    /// Publications go to this existing queue instead of one that the broker manages. The consumer reads all of it.
    std::optional<Queue> queue{};
    /// Subscriptions with the same queue and group (up to 24 bytes) get one copy of a publication between them.
    std::string group{};
    /// Skips the retained publications that a new subscription is otherwise given.
    bool newPublicationsOnly = false;
    /// Nothing arrives until MessageConsumer::requestPublications() asks for the retained publications.
    bool publicationsOnRequest = false;
    /// 0 to 9. A publication goes only to the matching subscriptions of the highest level not above its own.
    int level = 1;
    /// Takes only what is published on this queue manager.
    bool queueManagerScope = false;
    /// `*` and `?` are the wildcards instead of `#` and `+`, whatever WILDCARDFORMAT says.
    bool characterWildcards = false;
    /// Kept with the subscription, and given with each publication.
    std::string userData{};
    /// Only the user who makes the subscription may resume it.
    bool fixedUser = false;
    /// The subscription ends this long after it was made, in use or not, and a managed queue's backlog with it.
    /// Zero is never. It is rounded up to a tenth of a second.
    std::chrono::milliseconds expiry{0};
    /// 0 to 9. Its publications get this priority instead of the publisher's.
    std::optional<int> priority{};
    /// These three replace the fields of each publication's descriptor: up to 24, 32 and 32 bytes. A group is a
    /// correlation id too, so a subscription cannot have both.
    std::string correlationId{};
    std::string applicationIdentity{};
    std::string accountingToken{};
};

/// For a producer's sends to topics, as in `session.createProducer(prices, {.retain = true})`.
struct PublishOptions {
    /// The broker keeps the topic's latest such publication for subscribers that come later.
    bool retain = false;
    /// 0 to 9. An interceptor republishes one level below that of its own subscription.
    int level = 9;
    /// Reaches only the subscriptions of this queue manager.
    bool queueManagerScope = false;

    bool operator==(const PublishOptions&) const = default;
};

} // namespace orchard::jms
