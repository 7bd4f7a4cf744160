#pragma once

#include <api/provider.hpp>

namespace orchard::amqp {

/// The provider for AMQP 1.0 brokers.
std::unique_ptr<api::ProviderConnection> connect(const api::Settings& factory, api::ConnectionEvents& events);

} // namespace orchard::amqp
