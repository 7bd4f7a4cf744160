#include "handles/handles.hpp"

namespace orchard::jms {
namespace {

using api::SendSettings;

void applyOverrides(const Message& overrides, Message& message) {
    const api::MessageData& given = api::MessageAccess::data(overrides);
    for (const api::NamedValue& property : given.properties) {
        message.setObjectProperty(property.name, property.value);
    }
    if (given.correlationId.isSet()) {
        api::MessageAccess::edit(message).correlationId = given.correlationId;
    }
    if (given.replyTo) {
        message.setJMSReplyTo(given.replyTo);
    }
    if (given.type) {
        message.setJMSType(*given.type);
    }
}

} // namespace

JMSProducer& JMSProducer::send(const Destination& destination, OutgoingMessage message) {
    api::ProducerCore& core = *api::checked(handle_)->contextProducer;
    api::SessionLock lock = core.enter();
    applyOverrides(overrides_, message.get());
    core.send(lock, &destination, message.get(), {mode_, priority_, timeToLive_, delay_, publish_},
              listener_ ? &listener_ : nullptr);
    return *this;
}

JMSProducer& JMSProducer::send(const Destination& destination, std::string text) {
    return send(destination, TextMessage{std::move(text)});
}

JMSProducer& JMSProducer::send(const Destination& destination, const Bytes& bytes) {
    return send(destination, BytesMessage{bytes});
}

JMSProducer& JMSProducer::send(const Destination& destination, const ValueMap& entries) {
    return send(destination, MapMessage{entries});
}

JMSProducer& JMSProducer::setAsync(CompletionListener listener) {
    listener_ = std::move(listener);
    return *this;
}

JMSProducer& JMSProducer::setDeliveryMode(DeliveryMode mode) {
    SendSettings{.mode = mode}.validate();
    mode_ = mode;
    return *this;
}

JMSProducer& JMSProducer::setPriority(int priority) {
    SendSettings{.priority = priority}.validate();
    priority_ = priority;
    return *this;
}

JMSProducer& JMSProducer::setTimeToLive(std::chrono::milliseconds timeToLive) {
    SendSettings{.timeToLive = timeToLive}.validate();
    timeToLive_ = timeToLive;
    return *this;
}

JMSProducer& JMSProducer::setDeliveryDelay(std::chrono::milliseconds delay) {
    SendSettings{.delay = delay}.validate();
    delay_ = delay;
    return *this;
}

JMSProducer& JMSProducer::setPublishOptions(const PublishOptions& options) {
    SendSettings{.publish = options}.validate();
    publish_ = options;
    return *this;
}

JMSProducer& JMSProducer::setDisableMessageID(bool disable) {
    disableMessageId_ = disable;
    return *this;
}

JMSProducer& JMSProducer::setDisableMessageTimestamp(bool disable) {
    disableTimestamp_ = disable;
    return *this;
}

JMSProducer& JMSProducer::setJMSCorrelationID(std::optional<std::string_view> id) {
    overrides_.setJMSCorrelationID(id);
    return *this;
}

JMSProducer& JMSProducer::setJMSCorrelationIDAsBytes(ByteView id) {
    overrides_.setJMSCorrelationIDAsBytes(id);
    return *this;
}

JMSProducer& JMSProducer::setJMSReplyTo(std::optional<Destination> destination) {
    overrides_.setJMSReplyTo(std::move(destination));
    return *this;
}

JMSProducer& JMSProducer::setJMSType(std::optional<std::string_view> type) {
    overrides_.setJMSType(type);
    return *this;
}

JMSProducer& JMSProducer::setProperty(std::string_view name, Value value) {
    overrides_.setObjectProperty(name, std::move(value));
    return *this;
}

JMSProducer& JMSProducer::clearProperties() {
    overrides_.clearProperties();
    return *this;
}

} // namespace orchard::jms
