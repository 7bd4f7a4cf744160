#pragma once

#include "client/definition.hpp"
#include "transport/link.hpp"

/// JMS's consumers, browsers and subscriptions, as AMQP's links describe them. Under the transport's lock.
namespace orchard::amqp {

/// Throws JMSException, which names the property, if one that is set cannot be mapped.
void requireMappable(const api::Settings& settings, const std::string& attempt);
/// Throws JMSException for something that the broker lacks.
[[noreturn]] void refuse(const std::string& attempt, const std::string& what);

struct SourceKind {
    NodeKind kind = NodeKind::Queue;
    bool shared = false;
    bool durable = false;
};

void describeSource(pn_terminus_t* source, const Transport& transport, const Definition& definition,
                    const SourceKind& kind);

// These throw JMSException for what cannot be mapped.

Definition definitionOf(Transport& transport, const jms::Destination& source, const jms::SubscriptionOptions& options);
Link::Terms consumerTerms(Transport& transport, const jms::Destination& source,
                          const jms::SubscriptionOptions& options);
Link::Terms browserTerms(Transport& transport, const jms::Queue& queue, const std::string& selector);

/// Deletes a durable subscription of the transport's client id.
void unsubscribe(Lock& lock, Channel& channel, const std::string& name);

} // namespace orchard::amqp
