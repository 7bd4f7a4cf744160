#pragma once

#include "client/outbox.hpp"

#include <common/naming.hpp>

namespace orchard::amqp {

class Receiver;

/// A JMS session, on an AMQP session of its own.
///
/// An explicit acknowledgement is a transaction too, because only a commit is answered once it is on disk. And a
/// transaction can hold the messages of a consumer that has closed, which the broker would otherwise take back.
class Session final : public api::ProviderSession {
public:
    Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed);
    ~Session() override;

    std::unique_ptr<api::Sender> openSender(const jms::Destination& destination) override;
    std::unique_ptr<api::Receiver> openReceiver(const jms::Destination& source,
                                                const jms::SubscriptionOptions& options) override;
    std::unique_ptr<api::Scan> openScan(const jms::Queue& queue, const std::string& selector) override;
    void unsubscribe(const std::string& name) override;
    void acknowledgeTaken() override;
    void commit() override;
    Confirmation settle(api::DeliveryTag& tag, api::Settlement settlement) override;
    void rollback() override;
    std::optional<std::exception_ptr> takeOutcome() override { return outbox(transport_.lock()).takeOutcome(); }
    void settleSends() override;
    void close() override;

    void requireWorking() const override { transport_.requireWorking(); }
    std::uint64_t activity() const noexcept override { return channel_.activity(); }
    void awaitActivity(std::uint64_t mark, Deadline deadline) override;
    void wake() override { channel(transport_.lock()).makeActivity(); }
    void limitWaits() override { channel(transport_.lock()).beginClosing(); }
    void unlimitWaits() override { channel(transport_.lock()).endClosing(); }
    Deadline closeDeadline(Deadline since) override { return channel(transport_.lock()).closeDeadline(since); }

    // For its senders and receivers.

    bool isTransacted() const { return mode_ == jms::SessionMode::Transacted; }
    api::RawId newMessageId() { return messageIds_.next(); }

    Channel& channel(const Lock&) { return channel_; }
    Transaction& transaction(const Lock&) { return *transaction_; }
    Outbox& outbox(const Lock&) { return *outbox_; }
    /// Throws if a receiver has a link of this name.
    void requireUnused(const Lock& lock, const std::string& linkName, const std::string& attempt) const;
    void add(const Lock&, Receiver& receiver) { receivers_.push_back(&receiver); }
    void remove(const Lock&, const Receiver& receiver);
    bool hasSeveralReceivers(const Lock&) const { return receivers_.size() > 1; }
    /// Waits for the socket to take the acknowledgements, so that a crash leaves at most one message unacknowledged.
    void awaitAcknowledgementsSent(Lock& lock);
    /// The delivery is null if the broker has taken it back. Returns its tag, if the session acknowledges individually.
    std::shared_ptr<api::DeliveryTag> noteTaken(Lock& lock, const Receiver& receiver, pn_delivery_t* delivery,
                                                bool grouped);
    /// Moves what a receiver has handed over into the transaction, if there is any.
    void keepSeen(Lock& lock, const Receiver& receiver);
    /// The broker has taken back what the receiver had not settled. Its link calls this under the lock.
    void receiverEnded(const Receiver& receiver);

private:
    struct Seen {
        const Receiver* receiver;
        pn_delivery_t* delivery;
    };

    struct Tag final : api::DeliveryTag {
        std::uint64_t number = 0;
    };

    /// A position in the bytes that go to the broker.
    struct Place {
        std::uint64_t epoch;
        std::uint64_t bytes;
    };

    bool isAutomatic() const { return api::isAutomatic(mode_); }
    void noteLoss() { workIsLost_ = !isAutomatic(); }
    void addToWork(Lock& lock, const Receiver& receiver, pn_delivery_t* delivery, bool grouped);
    void reject(Lock& lock, std::uint64_t tagNumber);
    void enlistSeen(Lock& lock);
    void backOut(Lock& lock);

    Transport& transport_;
    const jms::SessionMode mode_;
    Channel channel_;
    /// These two are made and destroyed under the lock.
    std::optional<Transaction> transaction_;
    std::optional<Outbox> outbox_;
    common::MessageIds messageIds_;
    std::vector<Receiver*> receivers_;
    /// Handed over, and neither settled nor in the transaction.
    std::vector<Seen> seen_;
    /// The same in IndividualAcknowledge mode, by the numbers of their tags.
    std::map<std::uint64_t, Seen> tagged_;
    std::uint64_t lastTag_ = 0;
    bool workIsLost_ = false;
    /// Where the last automatic acknowledgement ends, if the socket had no room for it.
    std::optional<Place> owed_;
};

} // namespace orchard::amqp
