#pragma once

#include "transport/transport.hpp"

namespace orchard::mq {

/// An ordinary session behind a switch. The queue manager may grant multicast at any time, even to an open handle.
/// Its first grant makes the MulticastSession, and only then are senders and receivers of topics wrapped.
std::unique_ptr<api::ProviderSession> openSessionWithMulticast(Transport& transport, jms::SessionMode mode,
                                                               api::FailureSink sendFailed);

} // namespace orchard::mq
