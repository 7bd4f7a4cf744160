#pragma once

#include "client/objects.hpp"
#include "orchard/delivery_buffer.hpp"
#include "orchard/read_ahead_window.hpp"

namespace orchard::mq {

class Session;

/// The protocol side of a receiver. It opens the queue or subscription, again after each reconnection, asks for
/// deliveries, and reports how far the application has got. Made and destroyed without the connection's lock.
class Consumer {
public:
    /// Taken with a batch of deliveries, to tell later whether the queue manager has taken them back.
    struct Stamp {
        std::uint64_t generation = 0;
        std::uint64_t yields = 0;
    };

    /// `listener` is as in wire::extension::Terms.
    Consumer(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options,
             std::uint64_t listener);
    ~Consumer();

    // These need no lock.

    const jms::Destination& source() const { return source_; }
    const jms::SubscriptionOptions& options() const { return options_; }
    std::uint64_t listener() const { return listener_; }
    const std::string& attempt() const { return attempt_; }
    bool readsAhead() const { return readsAhead_; }
    /// It has asked, and nothing has happened since. A session checks this for all its listeners on each wake-up.
    bool isIdle() const { return idle_; }
    /// False after a rollback, a recall or the loss of the link.
    bool isCurrent(Stamp stamp) const { return stamp.generation == generation_; }
    /// Reserves a delivery for the application. False if yield() has given it back first.
    bool claim(Stamp stamp, std::uint32_t index) {
        std::uint64_t before = claimed_.load(std::memory_order_relaxed);
        return before / oneYield == stamp.yields &&
               claimed_.compare_exchange_strong(before, stamp.yields * oneYield + index);
    }

    // For its receiver.

    /// Swaps an empty batch for the deliveries that have arrived.
    Stamp takeArrived(const Lock&, DeliveryBuffer& batch);
    /// Returns the message's tag, if the session acknowledges individually.
    std::shared_ptr<api::DeliveryTag> noteTaken(Lock& lock, Stamp stamp, const DeliveryBuffer::Head& head);
    void reportExpired(const Lock& lock, Stamp stamp, std::uint32_t lastIndex, std::uint32_t count);
    void startAskingAhead(const Lock&);
    void request(Lock& lock);
    void catchUp(Lock& lock, Deadline deadline);
    bool fetch(Lock& lock, std::size_t most, Deadline deadline);
    /// Waits until all deliveries that are on their way have arrived, or the link is lost. True if the queue manager
    /// has said that it has no more.
    bool fence(Lock& lock, wire::extension::FenceAction action, Deadline deadline = never, std::int32_t batch = 0);
    int requestPublications(Lock& lock);
    void close(Lock& lock);

    // For its session, which reaches its consumers only under the lock.

    /// The queue's handle; 0 while it is not open.
    std::int32_t handle() const { return handle_; }
    void add(const wire::Delivery& delivery);
    /// Throws wire::WireError.
    void add(const wire::extension::DeliveryFrame& first, const wire::Frame& frame);
    void setFault(const wire::extension::ConsumerFault& fault);
    /// Answers Reclaim: gives back the deliveries that the application has not reached.
    void yield();
    bool hasUsedHalfItsWindow() const;
    /// Acknowledges what the application has seen. reportAcknowledged() tells the queue manager.
    void acknowledgeSeen(const Lock& lock);
    void reportAcknowledged();
    void reportSeen();
    bool hasUnreported() const { return seen_ != reported_; }
    /// Whether it is in the session's list of consumers with something to report.
    bool isListed = false;
    /// Gives back what the application has not seen.
    void recall(Lock& lock);
    /// The queue manager has taken back all that is not seen, and has dropped the request.
    void forgetUnseen();
    void linkLost();
    /// Keeps an automatic acknowledgement, to repeat it after a reconnection. If the message came over an earlier
    /// link, the receipt is sent at once, because its delivery index means nothing on this one.
    void keepReceipt(const wire::extension::Receipt& receipt, bool current);
    /// Opens it again. A failure is kept for the receiver's next call. Throws Interrupted.
    void restore(Lock& lock);

private:
    static constexpr std::uint64_t oneYield = std::uint64_t{1} << 32;

    void open(Lock& lock);
    /// Returns the SUBID of a subscription.
    wire::Id openHandles(Lock& lock, std::int32_t& queue, std::int32_t& subscription);
    /// Makes the call ask for the subscription that this consumer had before its link was lost.
    void prepareResubscribe(wire::SubscribeCall& call) const;
    void sendReceipts(std::span<const wire::extension::Receipt> receipts);
    void noteArrival();
    void throwFault();
    void report(wire::extension::Progress progress);

    Session& session_;
    Conversation& conversation_;
    const jms::Destination source_;
    const jms::SubscriptionOptions options_;
    const std::uint64_t listener_;
    const std::string attempt_;
    const std::int32_t quiesceOption_;
    std::atomic<bool> readsAhead_ = false;
    std::atomic<bool> idle_ = false;
    std::atomic<std::uint64_t> generation_ = 0;
    /// The number of yields in the high half, and the index of the last claimed delivery in the low half. As they are
    /// one word, a delivery is either claimed or given back, without a lock.
    std::atomic<std::uint64_t> claimed_ = 0;

    std::int32_t handle_ = 0;
    std::int32_t subscription_ = 0;
    /// As in wire::extension::Consume.
    std::uint64_t id_ = 0;
    /// When it was first opened. Only that may make or replace a durable subscription; a reconnection may not.
    std::optional<Deadline> openedAt_;
    /// These two differ until the application is told that its subscription is a new one.
    wire::Id subscriptionId_;
    wire::Id expectedId_;
    bool requested_ = false;
    bool asksAhead_ = false;
    std::exception_ptr fault_;
    DeliveryBuffer arrived_;
    /// Delivery indexes: how far the application is, and how far the queue manager knows it to be.
    std::uint32_t seen_ = 0;
    std::uint32_t reported_ = 0;
    std::optional<std::uint32_t> acknowledgementDue_;
    std::size_t unreportedBytes_ = 0;
    ReadAheadWindow window_;
    /// The latest automatic acknowledgements, in a ring.
    std::vector<wire::extension::Receipt> receipts_;
    std::size_t receiptCount_ = 0;
};

} // namespace orchard::mq
