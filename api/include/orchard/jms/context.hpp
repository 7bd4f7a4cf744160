#pragma once

#include <orchard/jms/connection.hpp>

namespace orchard::jms {

/// A set of options for sending through a context. A value, which needs no close and keeps its context alive.
/// Its setters return it, so keep the result of `createProducer().setPriority(7)` by value, not by reference.
class ORCHARD_API JMSProducer {
public:
    JMSProducer& send(const Destination& destination, OutgoingMessage message);
    /// These make a text, bytes or map message.
    JMSProducer& send(const Destination& destination, std::string text);
    JMSProducer& send(const Destination& destination, const Bytes& bytes);
    JMSProducer& send(const Destination& destination, const ValueMap& entries);

    /// Sends are asynchronous while a listener is set. `{}` removes it.
    JMSProducer& setAsync(CompletionListener listener);
    CompletionListener getAsync() const { return listener_; }

    JMSProducer& setDeliveryMode(DeliveryMode mode);
    DeliveryMode getDeliveryMode() const noexcept { return mode_; }
    JMSProducer& setPriority(int priority);
    int getPriority() const noexcept { return priority_; }
    JMSProducer& setTimeToLive(std::chrono::milliseconds timeToLive);
    std::chrono::milliseconds getTimeToLive() const noexcept { return timeToLive_; }
    JMSProducer& setDeliveryDelay(std::chrono::milliseconds delay);
    std::chrono::milliseconds getDeliveryDelay() const noexcept { return delay_; }
    /// JMS makes these two hints. Messages get an id and a timestamp all the same.
    JMSProducer& setDisableMessageID(bool disable);
    bool getDisableMessageID() const noexcept { return disableMessageId_; }
    JMSProducer& setDisableMessageTimestamp(bool disable);
    bool getDisableMessageTimestamp() const noexcept { return disableTimestamp_; }
    JMSProducer& setPublishOptions(const PublishOptions& options);
    PublishOptions getPublishOptions() const noexcept { return publish_; }

    /// Headers and properties that are set here replace those of each message.
    JMSProducer& setJMSCorrelationID(std::optional<std::string_view> id);
    std::optional<std::string> getJMSCorrelationID() const { return overrides_.getJMSCorrelationID(); }
    JMSProducer& setJMSCorrelationIDAsBytes(ByteView id);
    std::optional<Bytes> getJMSCorrelationIDAsBytes() const { return overrides_.getJMSCorrelationIDAsBytes(); }
    JMSProducer& setJMSReplyTo(std::optional<Destination> destination);
    std::optional<Destination> getJMSReplyTo() const { return overrides_.getJMSReplyTo(); }
    JMSProducer& setJMSType(std::optional<std::string_view> type);
    std::optional<std::string> getJMSType() const { return overrides_.getJMSType(); }

    JMSProducer& setProperty(std::string_view name, Value value);
    JMSProducer& clearProperties();
    bool propertyExists(std::string_view name) const { return overrides_.propertyExists(name); }
    std::vector<std::string> getPropertyNames() const { return overrides_.getPropertyNames(); }
    bool getBooleanProperty(std::string_view name) const { return overrides_.getBooleanProperty(name); }
    std::int8_t getByteProperty(std::string_view name) const { return overrides_.getByteProperty(name); }
    std::int16_t getShortProperty(std::string_view name) const { return overrides_.getShortProperty(name); }
    std::int32_t getIntProperty(std::string_view name) const { return overrides_.getIntProperty(name); }
    std::int64_t getLongProperty(std::string_view name) const { return overrides_.getLongProperty(name); }
    float getFloatProperty(std::string_view name) const { return overrides_.getFloatProperty(name); }
    double getDoubleProperty(std::string_view name) const { return overrides_.getDoubleProperty(name); }
    std::optional<std::string> getStringProperty(std::string_view name) const {
        return overrides_.getStringProperty(name);
    }
    Value getObjectProperty(std::string_view name) const { return overrides_.getObjectProperty(name); }

private:
    friend struct api::HandleAccess;

    std::shared_ptr<api::SessionHandle> handle_;
    Message overrides_;
    CompletionListener listener_;
    DeliveryMode mode_ = Message::defaultDeliveryMode;
    int priority_ = Message::defaultPriority;
    std::chrono::milliseconds timeToLive_{};
    std::chrono::milliseconds delay_{};
    PublishOptions publish_;
    bool disableMessageId_ = false;
    bool disableTimestamp_ = false;
};

/// A consumer that can also receive just a message's body, as a type that Message::getBody takes.
/// Another kind of message gives MessageFormatException. If acknowledgement is automatic or individual, it stays
/// next in line.
class ORCHARD_API JMSConsumer : public MessageConsumer {
public:
    /// Empty when time runs out or the consumer is closed.
    template <class T>
    std::optional<T> receiveBody(Timeout timeout = Timeout::longest) const {
        const auto accepts = [](const Message& message) {
            return message.getBodyType() != BodyType::None && message.isBodyAssignableTo<T>();
        };
        const std::optional<Message> message = receiveIf(accepts, timeout);
        return message ? std::optional<T>{message->getBody<T>()} : std::nullopt;
    }
    template <class T>
    std::optional<T> receiveBodyNoWait() const {
        return receiveBody<T>(std::chrono::seconds{0});
    }
};

/// A connection and one session in one shared handle. The connection closes with the last context that uses it.
/// Like a session, it serves one thread at a time.
class ORCHARD_API JMSContext : public SessionBase {
public:
    /// Closed from the start.
    JMSContext() = default;

    /// Another session on the same connection. Safe from any thread.
    JMSContext createContext(SessionMode mode = SessionMode::AutoAcknowledge) const;
    SessionMode getSessionMode() const;

    JMSProducer createProducer() const;

    /// As Session's. They start the connection unless setAutoStart(false) was called.
    JMSConsumer createConsumer(const Destination& destination, std::string_view selector = {},
                               bool noLocal = false) const;
    JMSConsumer createDurableConsumer(const Topic& topic, std::string_view name, std::string_view selector = {},
                                      bool noLocal = false) const;
    JMSConsumer createSharedConsumer(const Topic& topic, std::string_view name, std::string_view selector = {}) const;
    JMSConsumer createSharedDurableConsumer(const Topic& topic, std::string_view name,
                                            std::string_view selector = {}) const;
    JMSConsumer subscribe(const Topic& topic, const SubscriptionOptions& options) const;
    bool getAutoStart() const;
    void setAutoStart(bool autoStart) const;

    /// As Connection's.
    void start() const;
    void stop() const;
    std::optional<std::string> getClientID() const;
    void setClientID(std::string_view clientId) const;
    ConnectionMetaData getMetaData() const;
    void setExceptionListener(ExceptionListener listener) const&;
    void setExceptionListener(ExceptionListener listener) const&& = delete;
    ExceptionListener getExceptionListener() const;
    void setConnectionListener(ConnectionListener listener) const&;
    void setConnectionListener(ConnectionListener listener) const&& = delete;
    ConnectionCounters getCounters() const;
    void setHooks(Hooks hooks) const;
};

} // namespace orchard::jms
