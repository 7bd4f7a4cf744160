#pragma once

#include <api/provider.hpp>

namespace orchard::mq {

/// The api::Connector of the MQ channel protocol.
std::unique_ptr<api::ProviderConnection> connect(const api::Settings& factory, api::ConnectionEvents& events);

} // namespace orchard::mq
