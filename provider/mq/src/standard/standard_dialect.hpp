#pragma once

#include "transport/conversation.hpp"

/// The client's side towards a queue manager that is not Orchard's. No such queue manager can be tried here, so it
/// makes the calls that IBM's JMS client makes, one at a time. tests/interop compares the two.
namespace orchard::mq::standard {

/// What the sessions of a connection share.
struct Facts {
    /// It is known once the first conversation has logged in.
    std::int32_t commandLevel = 0;
    /// Marks the connection's publications, for noLocal. It stays the same across reconnections.
    wire::Id connectionId;
};

/// Throws, with the reason 2298.
[[noreturn]] void refuse(const std::string& attempt, std::string_view what);
/// Refuses the properties of a factory or destination that only Orchard's queue manager can honour.
void requireStandard(const api::Settings& settings, const std::string& attempt);

class StandardDialect final : public Dialect {
public:
    /// Throws JMSException.
    explicit StandardDialect(Transport& transport);

    std::unique_ptr<api::ProviderSession> openSession(jms::SessionMode mode, api::FailureSink sendFailed) override;
    void prepareConnect(const Conversation& conversation, wire::ConnectCall& call) override;
    void afterConnect(Lock& lock, Conversation& conversation) override;
    void afterRestore(Conversation& conversation) override;
    wire::OpenCall temporaryQueueCall() const override;
    void describeTemporaryQueue(Lock& lock, Conversation& conversation, std::int32_t handle,
                                api::Settings& settings) override;
    bool isPermanent(Lock& lock, Conversation& conversation, std::int32_t handle) override;

private:
    Transport& transport_;
    Facts facts_;
    const Conversation* first_ = nullptr;
};

} // namespace orchard::mq::standard
