#pragma once

#include "transport/conversation.hpp"

#include <wire/calls.hpp>

/// JMS's destinations and subscriptions, as MQ's calls name and open them.
namespace orchard::mq {

using Tenths = std::chrono::duration<std::int32_t, std::deci>;

/// The option bit of FAILIFQUIESCE, which is the same in every call.
std::int32_t quiesceOption(const api::Settings& factory, const jms::Destination& destination);

wire::OpenCall openCallFor(const api::Settings& factory, const jms::Destination& destination, std::int32_t options);
/// Without the subscription's name.
wire::SubscribeCall subscribeCallFor(const api::Settings& factory, const jms::Destination& topic,
                                     const jms::SubscriptionOptions& options);
/// The factory's BROKERPUBQ; empty for none.
std::string factoryAnchor(const api::Settings& factory);
/// As with IBM's client, it ends with the factory's anchor.
std::string subscriptionName(const Transport& transport, std::string_view name, bool durable);
void addPublishOptions(wire::PutOptions& options, const jms::PublishOptions& publish);

// These throw JMSException, whose text starts with `attempt`, or Interrupted.

struct Opened {
    std::int32_t handle = 0;
    wire::OpenCall reply;
};
Opened openObject(Lock& lock, Conversation& conversation, const wire::OpenCall& call, const std::string& attempt);

/// A destination that is open for output. Its puts keep it for as long as they are under way.
struct Target {
    wire::OpenCall call;
    /// As in "cannot send to X".
    std::string attempt;
    std::int32_t handle = 0;
    /// The conversation's epoch in which the handle was opened.
    std::uint64_t epoch = 0;
    wire::ObjectDefaults defaults;

    void open(Lock& lock, Conversation& conversation);
};

struct Subscribed {
    std::int32_t subscription = 0;
    /// Positive only for a managed subscription, whose queue the queue manager provides.
    std::int32_t queue = 0;
    wire::Id id;
};
Subscribed subscribe(Lock& lock, Conversation& conversation, const wire::SubscribeCall& call,
                     std::int32_t providedQueue, const std::string& attempt);

/// MQSUBRQ. Returns how many retained publications are on their way.
int requestPublications(Lock& lock, Conversation& conversation, std::int32_t subscription,
                        const jms::Destination& topic);

/// Closes in this order, and skips what is not a handle. Nothing is left to close on a lost link, so it never throws.
void closeHandles(Lock& lock, Conversation& conversation, std::initializer_list<std::int32_t> handles);

} // namespace orchard::mq
