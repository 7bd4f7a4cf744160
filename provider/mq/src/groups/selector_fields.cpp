#include "groups/selector_fields.hpp"

namespace orchard::mq {
namespace {

match::Value valueOf(const api::Identifier& id, std::optional<std::string>& text) {
    if (!id.isSet()) {
        return {};
    }
    return std::string_view(text ? *text : text.emplace(id.text()));
}

match::Value valueOf(jms::Timestamp time) {
    return time != jms::Timestamp{} ? match::Value(std::int64_t{time.time_since_epoch().count()}) : match::Value();
}

template <class T>
match::Value propertyValue(const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        return std::string_view(value);
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, char16_t>) {
        return value;
    } else {
        return {};
    }
}

} // namespace

std::optional<match::Value> SelectorFields::findHeader(std::string_view identifier) const {
    if (identifier == "JMSPriority") {
        return data_.priority;
    }
    if (identifier == "JMSDeliveryMode") {
        return std::string_view(data_.deliveryMode == jms::DeliveryMode::Persistent ? "PERSISTENT" : "NON_PERSISTENT");
    }
    if (identifier == "JMSMessageID") {
        return valueOf(data_.messageId, messageId_);
    }
    if (identifier == "JMSCorrelationID") {
        return valueOf(data_.correlationId, correlationId_);
    }
    if (identifier == "JMSType") {
        return data_.type ? match::Value(std::string_view(*data_.type)) : match::Value();
    }
    if (identifier == "JMSTimestamp") {
        return valueOf(data_.timestamp);
    }
    if (identifier == "JMSExpiration") {
        return valueOf(data_.expiration);
    }
    if (identifier == "JMSDeliveryTime") {
        return data_.deliveryTime > data_.timestamp ? valueOf(data_.deliveryTime) : match::Value();
    }
    if (identifier == "JMSRedelivered") {
        return data_.redelivered;
    }
    return identifier == "JMSXDeliveryCount" ? std::optional<match::Value>(data_.deliveryCount) : std::nullopt;
}

match::Value SelectorFields::lookup(std::string_view identifier) const {
    if (identifier == "MQTopicString") {
        return topic_;
    }
    if (const auto header = identifier.starts_with("JMS") ? findHeader(identifier) : std::nullopt) {
        return *header;
    }
    const jms::Value* value = data_.findProperty(identifier);
    return value != nullptr ? std::visit([](const auto& each) { return propertyValue(each); }, *value) : match::Value();
}

} // namespace orchard::mq
