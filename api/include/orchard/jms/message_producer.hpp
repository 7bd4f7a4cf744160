#pragma once

#include <orchard/jms/listeners.hpp>
#include <orchard/jms/options.hpp>

namespace orchard::api {
struct HandleAccess;
struct ProducerHandle;
} // namespace orchard::api

namespace orchard::jms {

/// A parameter that takes any message. A send fills in the headers of one that is not const.
class OutgoingMessage {
public:
    OutgoingMessage(Message& message) noexcept : original_{&message} {}
    OutgoingMessage(Message&& message) noexcept : original_{&message} {}
    OutgoingMessage(const Message& message) noexcept : copy_{message} {}

    Message& get() noexcept { return original_ != nullptr ? *original_ : copy_; }

private:
    Message* original_ = nullptr;
    Message copy_;
};

/// Sends messages. A shared handle: the last copy closes it, and it keeps its session alive.
/// It belongs to the thread that uses its session. Copies share its settings.
class ORCHARD_API MessageProducer {
public:
    /// Closed from the start.
    MessageProducer() = default;

    /// For a producer that has a destination; else UnsupportedOperationException.
    /// A persistent send outside a transaction returns once the message is on the broker's disk.
    void send(OutgoingMessage message) const;
    void send(OutgoingMessage message, DeliveryMode mode, int priority, std::chrono::milliseconds timeToLive) const;
    /// For a producer that has none.
    void send(const Destination& destination, OutgoingMessage message) const;
    void send(const Destination& destination, OutgoingMessage message, DeliveryMode mode, int priority,
              std::chrono::milliseconds timeToLive) const;

    /// The same without waiting: the listener is called, with a copy of the message, when the outcome is known.
    void send(OutgoingMessage message, CompletionListener listener) const;
    void send(OutgoingMessage message, DeliveryMode mode, int priority, std::chrono::milliseconds timeToLive,
              CompletionListener listener) const;
    void send(const Destination& destination, OutgoingMessage message, CompletionListener listener) const;
    void send(const Destination& destination, OutgoingMessage message, DeliveryMode mode, int priority,
              std::chrono::milliseconds timeToLive, CompletionListener listener) const;

    std::optional<Destination> getDestination() const;
    DeliveryMode getDeliveryMode() const;
    void setDeliveryMode(DeliveryMode mode) const;
    int getPriority() const;
    /// 0 to 9; the default is 4.
    void setPriority(int priority) const;
    /// Zero, the default, never expires.
    std::chrono::milliseconds getTimeToLive() const;
    void setTimeToLive(std::chrono::milliseconds timeToLive) const;
    /// The broker holds each message back for this long. Zero is the default.
    std::chrono::milliseconds getDeliveryDelay() const;
    void setDeliveryDelay(std::chrono::milliseconds delay) const;
    /// JMS makes these two hints. Messages get an id and a timestamp all the same.
    bool getDisableMessageID() const;
    void setDisableMessageID(bool disable) const;
    bool getDisableMessageTimestamp() const;
    void setDisableMessageTimestamp(bool disable) const;
    PublishOptions getPublishOptions() const;
    void setPublishOptions(const PublishOptions& options) const;

    /// Waits for outstanding sends, and throws if one failed that nobody was told of. Safe from any thread.
    void close() const;
    bool isClosed() const noexcept;

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::ProducerHandle> handle_;
};

} // namespace orchard::jms
