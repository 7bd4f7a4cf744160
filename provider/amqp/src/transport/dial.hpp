#pragma once

#include "transport/engine.hpp"

#include <net/address.hpp>

namespace orchard::amqp {

/// Gives `greet` an engine for each address of the host that accepts, until it returns. Throws JMSException.
void dial(const api::Settings& factory, const net::Address& address, const std::string& container, Deadline deadline,
          const std::function<void(std::shared_ptr<Engine>, Deadline)>& greet);

} // namespace orchard::amqp
