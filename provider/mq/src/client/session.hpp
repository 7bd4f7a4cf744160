#pragma once

#include "client/outbox.hpp"
#include "groups/groups.hpp"
#include "mapping/decoder.hpp"

#include <unordered_map>

namespace orchard::mq {

class Receiver;

/// A JMS session: one conversation, and the state of its unit of work.
class Session final : public api::ProviderSession, Conversation::Owner {
public:
    Session(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed);
    ~Session() override { close(); }

    std::unique_ptr<api::Sender> openSender(const jms::Destination& destination) override;
    std::unique_ptr<api::Receiver> openReceiver(const jms::Destination& source,
                                                const jms::SubscriptionOptions& options) override;
    std::unique_ptr<api::Scan> openScan(const jms::Queue& queue, const std::string& selector) override;
    void unsubscribe(const std::string& name) override;

    void acknowledgeTaken() override;
    void commit() override;
    void rollback() override;
    std::optional<std::exception_ptr> takeOutcome() override;
    void settleSends() override;
    void close() override;

    void requireWorking() const override { transport_.requireWorking(); }
    std::uint64_t activity() const noexcept override { return conversation_.activity(); }
    void awaitActivity(std::uint64_t mark, Deadline deadline) override;
    void wake() override;
    void beginHurry() override;
    void endHurry() override;

    // For its senders and receivers.

    const api::Settings& factory() const { return transport_.factory(); }
    Conversation& conversation() { return conversation_; }
    bool isTransacted() const { return mode_ == jms::SessionMode::Transacted; }
    api::RawId newMessageId() { return messageIds_.next(); }
    Groups& groups() { return groups_; }
    const std::shared_ptr<MessageDecoder::Caches>& decoderCaches() const { return decoderCaches_; }

    // The same, under the connection's lock.

    Outbox& outbox() { return outbox_; }
    void add(Receiver& receiver) { receivers_.push_back(&receiver); }
    void remove(Lock& lock, const Receiver& receiver);
    bool isAutomatic() const { return !isTransacted() && mode_ != jms::SessionMode::ClientAcknowledge; }
    bool hasSeveralReceivers() const { return receivers_.size() > 1; }
    void noteSend() { hasWork_ = hasWork_ || isTransacted(); }
    /// The application has been given a message, which is not `current` if it came over a link that is lost.
    void noteTaken(Receiver& receiver, bool current, const wire::extension::Receipt& receipt);
    /// The receiver has something for the next reportProgress().
    void noteProgress(Receiver& receiver);
    /// Writes what the queue manager has not yet heard of acknowledgements and of messages seen.
    void reportProgress();
    /// In AutoAcknowledge mode, sees the acknowledgements so far out of this process, so that they survive its death.
    void sendAcknowledgements(Lock& lock);

private:
    /// A message that is to be acknowledged automatically.
    struct InHand {
        /// Null once that is closed.
        Receiver* receiver;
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

    Receiver* find(std::int32_t handle);
    void acknowledgeSeen(Receiver& receiver);
    void backOut(Lock& lock);

    Transport& transport_;
    const jms::SessionMode mode_;
    Conversation conversation_{transport_, *this};
    Groups groups_;
    Outbox outbox_;
    MessageIds messageIds_;
    const std::shared_ptr<MessageDecoder::Caches> decoderCaches_ = MessageDecoder::makeCaches();

    bool closed_ = false;
    std::vector<Receiver*> receivers_;
    /// Those that may have something to report. Each idle consumer asks for a report, so it must not visit them all.
    std::vector<Receiver*> progressed_;
    std::vector<InHand> inHand_;
    /// Filled by find().
    std::unordered_map<std::int32_t, Receiver*> byHandle_;
    /// An automatic acknowledgement may not have left the process yet.
    bool owesAcknowledgement_ = false;
    /// A commit or explicit acknowledgement would cover something.
    bool hasWork_ = false;
    /// Some of that was lost with a link, so the rest must not take effect.
    bool workIsLost_ = false;
};

} // namespace orchard::mq
