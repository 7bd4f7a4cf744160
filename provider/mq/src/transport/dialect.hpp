#pragma once

#include "transport/common.hpp"

#include <api/provider.hpp>
#include <wire/calls.hpp>
#include <wire/handshake.hpp>

namespace orchard::mq {

class Conversation;

/// How a connection speaks: with Orchard's extensions, or as IBM's JMS client does. The first handshake decides.
class Dialect {
public:
    virtual ~Dialect() = default;

    virtual std::unique_ptr<api::ProviderSession> openSession(jms::SessionMode mode, api::FailureSink sendFailed) = 0;

    // The rest is called under the connection's lock.

    virtual void prepareConnect(const Conversation&, wire::ConnectCall&) {}
    /// Completes a login. Throws JMSException or Interrupted.
    virtual void afterConnect(Lock& lock, Conversation& conversation) = 0;
    /// Follows the login, and a change of the client id.
    virtual void identify(Conversation&) {}
    /// All that the connection had open is open again.
    virtual void afterRestore(Conversation&) {}

    /// The open that makes a temporary queue, but for the names.
    virtual wire::OpenCall temporaryQueueCall() const = 0;
    /// Adds the properties that a new temporary queue needs. Throws JMSException or Interrupted.
    virtual void describeTemporaryQueue(Lock&, Conversation&, std::int32_t /*handle*/, api::Settings&) {}
    /// Whether a temporary queue that has outlived its link will go on doing so. Throws likewise.
    virtual bool isPermanent(Lock&, Conversation&, std::int32_t /*handle*/) { return true; }
};

} // namespace orchard::mq
