#pragma once

#include "client/receiver_link.hpp"
#include "mapping/decoder.hpp"

namespace orchard::amqp {

class Session;

class Receiver final : public api::Receiver {
public:
    Receiver(Session& session, Transport& transport, const jms::Destination& source,
             const jms::SubscriptionOptions& options);
    ~Receiver() override;

    bool readsAhead() const override { return readsAhead_; }
    const jms::Message* peek() override;
    jms::Message take() override;
    void request() override;
    void catchUp(Deadline deadline) override;
    void withdraw() override;
    void giveBack() override;
    int requestPublications() override { refuse(link_(transport_.lock()).terms().attempt, "requestPublications"); }
    void close() override;

    // For the session.

    const std::string& linkName(const Lock& lock) const { return link_(lock).terms().name; }
    void beginWithdrawal(const Lock& lock);
    /// Returns early if the socket is lost.
    void awaitDrain(Lock& lock) {
        completes([&] { link_(lock).awaitDrain(lock); });
    }
    void releaseUnseen(const Lock& lock);

private:
    Session& session_;
    Transport& transport_;
    const bool readsAhead_;
    Decoder decoder_;
    LockedLink<ReceiverLink> link_{transport_};
    /// Whether credit is kept up as messages are taken.
    bool flowing_ = false;
    /// The first arrival, decoded, and the link's generation at the time.
    std::optional<jms::Message> next_;
    std::uint64_t nextGeneration_ = 0;
};

} // namespace orchard::amqp
