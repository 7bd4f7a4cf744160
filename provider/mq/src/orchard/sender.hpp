#pragma once

#include "orchard/outbox.hpp"

namespace orchard::mq {

class Session;

class Sender final : public api::Sender {
public:
    Sender(Session& session, const jms::Destination& destination);

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;

    // For a class that wraps it.

    const jms::Destination& destination() const { return destination_; }
    const Target& target() const { return *target_; }
    MessageEncoder& encoder() { return encoder_; }
    wire::PutOptions optionsFor(const EncodedMessage& message, const jms::PublishOptions& publish) const;
    /// Opens the destination again after a reconnection. False while the connection is down.
    bool isReady(Lock& lock);

private:
    bool mayStream(const wire::Descriptor& descriptor) const;

    Session& session_;
    const jms::Destination destination_;
    MessageEncoder encoder_;
    const std::shared_ptr<Target> target_;
    const api::Allowed asynchronous_;
    const std::int32_t putOptions_;
};

} // namespace orchard::mq
