#pragma once

#include "orchard/consumer.hpp"
#include "orchard/session.hpp"

namespace orchard::mq {

/// The application's side of a consumer. It takes deliveries in batches, and decodes them without the lock.
class Receiver final : public api::Receiver {
public:
    Receiver(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options,
             std::uint64_t listener = 0)
        : session_{session}, decoder_{session.factory(), source, session.queueManagerName(), session.decoderCaches()},
          consumer_{session, source, options, listener} {}

    bool readsAhead() const override { return consumer_.readsAhead(); }
    const jms::Message* peek() override;
    jms::Message take() override;
    void request() override;
    void catchUp(Deadline deadline) override;
    bool fetch(std::size_t most, Deadline deadline) override;
    void startAskingAhead() override { consumer_.startAskingAhead(session_.lock()); }
    void withdraw() override;
    void giveBack() override;
    int requestPublications() override;
    void close() override;

    // For a class that wraps it.

    const Consumer& consumer() const { return consumer_; }
    MessageDecoder& decoder() { return decoder_; }

private:
    bool refill();

    Session& session_;
    MessageDecoder decoder_;
    Consumer consumer_;
    DeliveryBuffer::Reader batch_{decoder_};
    Consumer::Stamp stamp_;
    std::optional<jms::Message> next_;
};

} // namespace orchard::mq
