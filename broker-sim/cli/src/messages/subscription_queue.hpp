#pragma once

#include <orchard/jms/connection_factory.hpp>
#include <orchard/jms/destination.hpp>

namespace orchard::cli {

/// The queue of a subscription, given by its whole name or by the name that a JMS program has for it. The factory's
/// CLIENTID and BROKERPUBQ choose between subscriptions that have the same JMS name.
jms::Queue findSubscriptionQueue(const jms::ConnectionFactory& factory, const std::string& name);

} // namespace orchard::cli
