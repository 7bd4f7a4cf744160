#pragma once

#include "mapping/encoder.hpp"
#include "standard/session.hpp"

namespace orchard::mq::standard {

class Sender final : public api::Sender {
public:
    /// An occasional sender keeps nothing open if it can help it, and so uses MQPUT1.
    enum class Use { Steady, Occasional };

    Sender(Session& session, const jms::Destination& destination, Use use);
    ~Sender() override { session_.remove(session_.lock(), *this); }

    bool trySend(const jms::Message& message, api::Envelope& envelope) override;
    void close() override;
    void close(Lock& lock);

private:
    void open(Lock& lock);
    /// False while the connection is down.
    bool prepare(Lock& lock, const EncodedMessage& message, bool isDelayed);
    bool mayStream(const Lock& lock, const wire::Descriptor& descriptor) const;
    void stream(Lock& lock, const EncodedMessage& message, wire::PutOptions options);
    /// Returns the descriptor as the queue manager completed it.
    wire::Descriptor put(Lock& lock, const EncodedMessage& message, wire::PutOptions options, std::int32_t delayMillis);

    Session& session_;
    MessageEncoder encoder_;
    Target target_;
    const api::Allowed asynchronous_;
    const bool keepsOpen_;
};

} // namespace orchard::mq::standard
