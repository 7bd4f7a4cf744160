#pragma once

#include "client/inbox.hpp"
#include "client/objects.hpp"
#include "client/pace.hpp"
#include "mapping/decoder.hpp"

namespace orchard::mq {

class Session;

/// A consumer of a queue or subscription.
class Receiver final : public api::Receiver {
public:
    /// `listener` is as in wire::extension::Terms.
    Receiver(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options,
             std::uint64_t listener = 0);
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

    // For its session, under the connection's lock.

    /// Of the queue; 0 while it is not open.
    std::int32_t handle() const { return handle_; }
    void add(const wire::Delivery& delivery);
    void setFault(const wire::extension::ConsumerFault& fault);
    /// Answers Reclaim, while the application may be busy with a message.
    void yield();
    bool hasUsedHalfItsWindow() const;
    /// What the application has seen is acknowledged, which reportAcknowledged() tells the queue manager.
    void acknowledgeSeen();
    void reportAcknowledged();
    void reportSeen();
    bool hasUnreported() const { return seen_ != reported_; }
    /// Its session has it among those with something to report.
    bool isListed = false;
    /// The queue manager has taken back all that is not seen, and withdrawn the request. For the session's caller.
    void forgetUnseen();
    void linkLost();
    /// Keeps an automatic acknowledgement, to repeat it after a reconnection. One for a message that is not `current`
    /// can be made in no other way.
    void keepReceipt(const wire::extension::Receipt& receipt, bool current);
    /// A failure to open it again is kept for its caller. Throws Interrupted.
    void restore(Lock& lock);

private:
    friend class GroupReceiver;

    void open(Lock& lock);
    /// Returns the SUBID of a subscription.
    wire::Id openHandles(Lock& lock, std::int32_t& queue, std::int32_t& subscription);
    /// Makes the call ask for the subscription that this consumer had before its link was lost.
    void prepareReturn(wire::SubscribeCall& call) const;
    void sendReceipts(std::span<const wire::extension::Receipt> receipts);
    void throwFault();
    bool refill();
    bool claim(std::uint32_t index);
    void reportExpired(std::uint32_t lastIndex, std::uint32_t count);
    void report(wire::extension::Progress progress);
    void markSeen();
    /// False if it could not be done, for want of a link or of time.
    bool fence(Lock& lock, wire::extension::FenceAction action, Deadline deadline = never);

    Session& session_;
    Conversation& conversation_;
    const jms::Destination source_;
    const jms::SubscriptionOptions options_;
    const std::uint64_t listener_;
    const std::string attempt_;
    const std::int32_t quiesceOption_;
    std::atomic<bool> readsAhead_ = false;
    /// It has asked, and nothing has happened since. A session looks at all its idle listeners on each wake-up, so
    /// this needs no lock.
    std::atomic<bool> idle_ = false;
    /// The number of yields in the high half, and in the low half the index of the last delivery that peek() has come
    /// to. As they are one word, a delivery is either claimed by peek() or given back by yield(), without a lock.
    std::atomic<std::uint64_t> claimed_ = 0;

    // Under the connection's lock.

    std::int32_t handle_ = 0;
    std::int32_t subscription_ = 0;
    /// When it was first opened. Only that may make or replace a durable subscription; a reconnection may not.
    std::optional<Deadline> openedAt_;
    /// These two differ until the application is told that its subscription is a new one.
    wire::Id subscriptionId_;
    wire::Id expectedId_;
    bool requested_ = false;
    std::exception_ptr fault_;
    Inbox arrived_;
    /// Delivery indexes: how far the application is, and how far the queue manager knows it to be.
    std::uint32_t seen_ = 0;
    std::uint32_t reported_ = 0;
    std::optional<std::uint32_t> acknowledgementDue_;
    std::size_t unreportedBytes_ = 0;
    Pace pace_;
    /// The latest, in a ring.
    std::vector<wire::extension::Receipt> receipts_;
    std::size_t receiptCount_ = 0;

    // For the session's caller alone.

    std::optional<MessageDecoder> decoder_;
    Inbox batch_;
    std::uint64_t batchEpoch_ = 0;
    /// The high half of `claimed_` when the batch was filled.
    std::uint64_t batchYields_ = 0;
    Inbox::Head head_{};
    std::optional<jms::Message> next_;
};

} // namespace orchard::mq
