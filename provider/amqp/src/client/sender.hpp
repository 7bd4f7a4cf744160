#pragma once

#include "client/outbox.hpp"

namespace orchard::amqp {

class Session;

class Sender final : public api::Sender {
public:
    Sender(Session& session, const jms::Destination& destination);
    ~Sender() override;

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;

private:
    void checkOptions(const api::Envelope& envelope) const;
    bool isReady(Lock& lock);

    Session& session_;
    Transport& transport_;
    const jms::Destination destination_;
    const std::string attempt_;
    const bool mayStream_;
    const std::int64_t checkCount_;
    std::int64_t streamed_ = 0;
    /// That of a temporary queue can change.
    std::string address_;
    std::unique_ptr<Outlet> outlet_;
};

} // namespace orchard::amqp
