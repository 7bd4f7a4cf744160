#pragma once

#include "client/outbox.hpp"

namespace orchard::amqp {

class Session;

class Sender final : public api::Sender {
public:
    Sender(Session& session, Transport& transport, const jms::Destination& destination);

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;

private:
    void checkOptions(const Lock&, const api::Envelope& envelope) const;
    bool isReady(Lock& lock);

    Session& session_;
    Transport& transport_;
    const jms::Destination destination_;
    const std::string attempt_;
    const bool mayStream_;
    const std::int64_t checkCount_;
    std::int64_t streamed_ = 0;
    /// A temporary queue's address changes at a reconnection.
    std::string address_;
    LockedLink<SenderLink> link_{transport_};
};

} // namespace orchard::amqp
