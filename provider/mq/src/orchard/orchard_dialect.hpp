#pragma once

#include "multicast/switch.hpp"
#include "transport/conversation.hpp"

namespace orchard::mq {

/// Towards Orchard's queue manager, which has the verbs of wire/extension.hpp.
class OrchardDialect final : public Dialect {
public:
    explicit OrchardDialect(Transport& transport) : transport_{transport} {}

    std::unique_ptr<api::ProviderSession> openSession(jms::SessionMode mode, api::FailureSink sendFailed) override {
        return openSessionWithMulticast(transport_, mode, std::move(sendFailed));
    }

    void afterConnect(Lock& lock, Conversation& conversation) override {
        if (transport_.reconnects()) {
            conversation.resume(lock);
        }
    }

    void identify(Conversation& conversation) override { conversation.tell(0, transport_.identity()); }

    wire::OpenCall temporaryQueueCall() const override { return {.options = wire::openOption::inquire}; }

private:
    Transport& transport_;
};

} // namespace orchard::mq
