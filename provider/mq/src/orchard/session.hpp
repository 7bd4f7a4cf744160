#pragma once

#include "mapping/decoder.hpp"
#include "orchard/outbox.hpp"

#include <unordered_map>

namespace orchard::mq {

class Consumer;

/// A JMS session: one conversation, and the state of its unit of work.
class Session final : public api::ProviderSession, Conversation::Owner {
public:
    /// Lets a class that wraps the session follow its conversation. Called under the lock, so it must not wait.
    class Observer {
    public:
        virtual ~Observer() = default;
        /// Gets the notices that the session does not handle itself.
        virtual void noticed(Conversation&, wire::extension::Verb, std::int32_t handle, wire::Reader&) = 0;
        virtual void linkLost() = 0;
    };

    Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed, Observer& observer);
    ~Session() override { close(); }

    std::unique_ptr<api::Sender> openSender(const jms::Destination& destination) override;
    std::unique_ptr<api::Receiver> openReceiver(const jms::Destination& source,
                                                const jms::SubscriptionOptions& options) override;
    std::unique_ptr<api::Scan> openScan(const jms::Queue& queue, const std::string& selector) override;
    void unsubscribe(const std::string& name) override;

    void acknowledgeTaken() override;
    void commit() override;
    Confirmation settle(api::DeliveryTag& tag, api::Settlement settlement) override;
    void rollback() override;
    std::optional<std::exception_ptr> takeOutcome() override { return outbox(lock()).takeOutcome(); }
    void settleSends() override;
    void close() override;

    void requireWorking() const override { transport_.requireWorking(); }
    std::uint64_t activity() const noexcept override { return conversation_.activity(); }
    void awaitActivity(std::uint64_t mark, Deadline deadline) override;
    void wake() override { conversation(lock()).makeActivity(); }
    void limitWaits() override { conversation(lock()).beginClosing(); }
    void unlimitWaits() override { conversation(lock()).endClosing(); }
    Deadline closeDeadline(Deadline since) override { return conversation(lock()).closeDeadline(since); }

    // For its senders and receivers.

    Lock lock() const { return transport_.lock(); }
    const api::Settings& factory() const { return transport_.factory(); }
    bool isTransacted() const { return mode_ == jms::SessionMode::Transacted; }
    bool isAutomatic() const { return api::isAutomatic(mode_); }
    bool isIndividual() const { return mode_ == jms::SessionMode::IndividualAcknowledge; }
    api::RawId newMessageId() { return messageIds_.next(); }
    const std::shared_ptr<MessageDecoder::Caches>& decoderCaches() const { return decoderCaches_; }
    std::string queueManagerName() { return conversation(lock()).transport().peer().queueManager.str(); }

    Conversation& conversation(const Lock&) { return conversation_; }
    Outbox& outbox(const Lock&) { return outbox_; }
    void add(const Lock&, Consumer& consumer) { consumers_.push_back(&consumer); }
    void remove(Lock& lock, const Consumer& consumer);
    bool hasSeveralConsumers(const Lock&) const { return consumers_.size() > 1; }
    void noteSend(const Lock&) { hasWork_ = hasWork_ || isTransacted(); }
    /// The application has been given a message, which is not `current` if it came over a link that is lost.
    void noteTaken(const Lock&, Consumer& consumer, bool current, const wire::extension::Receipt& receipt);
    std::shared_ptr<api::DeliveryTag> tagFor(const Lock&, bool current, std::int32_t handle,
                                             wire::extension::Settle delivery) const;
    /// The consumer has something for the next reportProgress().
    void noteProgress(const Lock&, Consumer& consumer);
    /// Writes the acknowledgements and the seen positions that the queue manager does not have yet.
    void reportProgress(const Lock&);
    /// In AutoAcknowledge mode, waits until the socket has taken the acknowledgements, so that they survive a crash.
    void sendAcknowledgements(Lock& lock);

private:
    /// A message that is to be acknowledged automatically.
    struct Unacknowledged {
        /// Null once the consumer is closed.
        Consumer* consumer;
        bool current;
        wire::extension::Receipt receipt;
    };

    void delivered(const wire::Delivery& delivery) override;
    void noticed(wire::extension::Verb verb, std::int32_t handle, wire::Reader& reader) override;
    void sendDeferred() override;
    void linkLost() override;
    void failed() override { outbox_.abandon(); }
    void restore(Lock& lock) override;
    void resend(Lock& lock) override { outbox_.resend(lock); }

    Consumer* find(std::int32_t handle);
    void acknowledgeSeen(const Lock& lock, Consumer& consumer);
    void backOut(Lock& lock);

    Transport& transport_;
    const jms::SessionMode mode_;
    Observer& observer_;
    Conversation conversation_{transport_, *this};
    Outbox outbox_;
    MessageIds messageIds_;
    const std::shared_ptr<MessageDecoder::Caches> decoderCaches_ = MessageDecoder::makeCaches();

    bool closed_ = false;
    std::vector<Consumer*> consumers_;
    /// The consumers that may have something to report, so that a report need not visit every consumer.
    std::vector<Consumer*> progressed_;
    std::vector<Unacknowledged> unacknowledged_;
    /// A cache for find().
    std::unordered_map<std::int32_t, Consumer*> byHandle_;
    /// An automatic acknowledgement may not have left the process yet.
    bool owesAcknowledgement_ = false;
    /// A commit or explicit acknowledgement would cover something.
    bool hasWork_ = false;
    /// Some of that work was lost with a link, so the rest must not take effect.
    bool workIsLost_ = false;
    /// Rises whenever the queue manager takes back all that is unacknowledged.
    std::uint64_t round_ = 1;
};

} // namespace orchard::mq
