#pragma once

#include "mapping/decoder.hpp"
#include "standard/standard_dialect.hpp"
#include "standard/work.hpp"

namespace orchard::mq::standard {

class Receiver;
class Sender;

/// A JMS session: one conversation, and its parts.
class Session final : public api::ProviderSession, Conversation::Owner {
public:
    Session(Transport& transport, const Facts& facts, jms::SessionMode mode, api::FailureSink sendFailed);
    ~Session() override { close(); }

    std::unique_ptr<api::Sender> openSender(const jms::Destination& destination) override;
    std::unique_ptr<api::Sender> openOccasionalSender(const jms::Destination& destination) override;
    std::unique_ptr<api::Receiver> openReceiver(const jms::Destination& source,
                                                const jms::SubscriptionOptions& options) override;
    std::unique_ptr<api::Scan> openScan(const jms::Queue& queue, const std::string& selector) override;
    void unsubscribe(const std::string& name) override;

    void acknowledgeTaken() override;
    void commit() override;
    Confirmation settle(api::DeliveryTag&, api::Settlement) override;
    void rollback() override;
    std::optional<std::exception_ptr> takeOutcome() override;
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
    const Transport& transport(const Lock&) const { return transport_; }
    const Facts& facts(const Lock&) const { return facts_; }
    Conversation& conversation(const Lock&) { return conversation_; }
    Calls& calls(const Lock&) { return calls_; }
    Inbox& inbox(const Lock&) { return inbox_; }
    Work& work(const Lock&) { return work_; }
    api::RawId newMessageId() { return messageIds_.next(); }
    MessageDecoder decoderFor(const jms::Destination& source);

    /// Runs calls once the connection is up, and again whenever they are interrupted. Throws JMSException.
    auto retrying(Lock& lock, auto step) {
        return conversation_.retrying(lock, [&] {
            inbox_.beforeCall(lock);
            return step();
        });
    }
    /// Closes a handle of that epoch, unless it has gone with its link.
    void closeHandle(Lock& lock, std::uint64_t epoch, std::int32_t handle, std::uint32_t deliveries = 0);
    /// Refuses what came with JMS 2.0 on a queue manager that is older.
    void requireJms2(const Lock& lock, const std::string& attempt, std::string_view what) const;

    void add(const Lock&, Receiver& receiver) { receivers_.push_back(&receiver); }
    void remove(Lock& lock, const Receiver& receiver);
    void add(const Lock&, Sender& sender) { senders_.push_back(&sender); }
    void remove(const Lock&, const Sender& sender) { std::erase(senders_, &sender); }
    /// The result of a send with a completion listener.
    void addOutcome(const Lock&, std::exception_ptr outcome);
    /// Counts an asynchronous put outside a transaction, and now and then asks how those have fared.
    void noteUnconfirmedPut(Lock& lock);
    void reportLoss(std::exception_ptr failure) const { sendFailed_(std::move(failure)); }

private:
    void delivered(const wire::Delivery& delivery) override { inbox_.delivered(delivery); }
    void notified(const wire::Notification& notification) override { inbox_.notified(notification); }
    void linkLost() override;
    void restore(Lock& lock) override;
    void checkPuts(Lock& lock);

    Transport& transport_;
    const Facts& facts_;
    const api::FailureSink sendFailed_;
    const std::int64_t checkCount_;
    Conversation conversation_{transport_, *this};
    Calls calls_{conversation_};
    Inbox inbox_{conversation_, calls_};
    Work work_;
    MessageIds messageIds_;
    const std::shared_ptr<MessageDecoder::Caches> decoderCaches_ = MessageDecoder::makeCaches();

    bool closed_ = false;
    std::vector<Receiver*> receivers_;
    std::vector<Sender*> senders_;
    std::deque<std::exception_ptr> outcomes_;
    std::int64_t uncheckedPuts_ = 0;
};

} // namespace orchard::mq::standard
