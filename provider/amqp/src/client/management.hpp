#pragma once

#include "transport/channel.hpp"

namespace orchard::amqp {

/// Facts about a queue that AMQP cannot ask for, but Artemis's management can.
struct QueueStatus {
    std::string address;
    /// With those that are delayed, or delivered and not acknowledged.
    std::int64_t messages = 0;
    std::int64_t consumers = 0;
};

/// Asks Artemis's management address, under the transport's lock. Throws JMSException or Interrupted.
QueueStatus inquireQueue(Lock& lock, Channel& channel, const std::string& queue);

} // namespace orchard::amqp
