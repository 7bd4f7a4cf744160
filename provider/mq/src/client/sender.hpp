#pragma once

#include "client/outbox.hpp"

namespace orchard::mq {

class Session;

class Sender final : public api::Sender {
public:
    Sender(Session& session, const jms::Destination& destination);

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;

private:
    friend class GroupSender;

    wire::PutOptions optionsFor(const EncodedMessage& message, const jms::PublishOptions& publish) const;
    bool isReady(Lock& lock);
    bool mayStream(const wire::Descriptor& descriptor) const;

    Session& session_;
    Conversation& conversation_;
    MessageEncoder encoder_;
    const std::shared_ptr<Target> target_;
    const api::Allowed asynchronous_;
    const std::int32_t putOptions_;
};

} // namespace orchard::mq
