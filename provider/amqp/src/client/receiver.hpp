#pragma once

#include "client/inlet.hpp"
#include "mapping/decoder.hpp"

namespace orchard::amqp {

class Session;

class Receiver final : public api::Receiver {
public:
    Receiver(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options);
    ~Receiver() override;

    bool readsAhead() const override { return readsAhead_; }
    const jms::Message* peek() override;
    jms::Message take() override;
    void request() override;
    void catchUp(Deadline deadline) override;
    void withdraw() override;
    void giveBack() override;
    int requestPublications() override;
    void close() override;

    // For the session, under the lock.

    const std::string& linkName() const { return inlet_->terms().name; }
    void beginWithdrawal();
    /// Returns early if the socket is lost.
    void awaitDrain(Lock& lock);
    void releaseUnseen();

private:
    void throwFault();

    Session& session_;
    Transport& transport_;
    const bool readsAhead_;
    Decoder decoder_;
    std::unique_ptr<Inlet> inlet_;
    /// Whether credit is kept up as messages are taken.
    bool flowing_ = false;
    /// The first arrival, decoded, and the inlet's generation at the time.
    std::optional<jms::Message> next_;
    std::uint64_t nextGeneration_ = 0;
};

} // namespace orchard::amqp
