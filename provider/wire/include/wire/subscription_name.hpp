#pragma once

#include <string>
#include <string_view>

namespace orchard::wire {

/// The queue manager's name for a JMS subscription, spelt as IBM's client spells it so that the two can share one.
std::string jmsSubscriptionName(std::string_view queueManager, std::string_view clientId, std::string_view name,
                                bool durable);

} // namespace orchard::wire
