#include "messages/message_json.hpp"
#include "messages/typed_value.hpp"

#include <api/json.hpp>
#include <api/text.hpp>

namespace orchard::cli {
namespace {

using jms::BodyType;

constexpr std::string_view descriptorPrefix = "JMS_IBM_MQMD_";

using Spelling = std::string (*)(const jms::Value&);

std::string typeToJson(const jms::Value& value) {
    return api::jsonString(typeNameOf(value));
}

std::string objectOf(const jms::ValueMap& values, Spelling spell) {
    std::vector<std::string> members;
    for (const auto& [name, value] : values) {
        members.push_back(api::jsonString(name) + ":" + spell(value));
    }
    return "{" + api::joined(members, ",") + "}";
}

std::string arrayOf(jms::StreamMessage stream, Spelling spell) {
    std::vector<std::string> elements;
    stream.reset();
    try {
        for (;;) {
            elements.push_back(spell(stream.readObject()));
        }
    } catch (const jms::MessageEOFException&) { // JMS has no other way to find the end.
    }
    return "[" + api::joined(elements, ",") + "]";
}

bool isStructured(const jms::Message& message) {
    return message.is<jms::MapMessage>() || message.is<jms::StreamMessage>();
}

std::string structureOf(const jms::Message& message, Spelling spell) {
    return message.is<jms::MapMessage>() ? objectOf(message.getBody<jms::ValueMap>(), spell)
                                         : arrayOf(message.as<jms::StreamMessage>(), spell);
}

std::string textOrNull(const std::optional<std::string>& text) {
    return text ? api::jsonString(*text) : "null";
}

std::string uriOrNull(const std::optional<jms::Destination>& destination) {
    return destination ? api::jsonString(destination->toString()) : "null";
}

std::string bodyToJson(const jms::Message& message) {
    switch (message.getBodyType()) {
    case BodyType::None:
        return "null";
    case BodyType::Text:
        return textOrNull(message.getBody<std::optional<std::string>>());
    case BodyType::Bytes:
    case BodyType::Object:
        return toJson(message.getBody<jms::Bytes>());
    default:
        return structureOf(message, toJson);
    }
}

} // namespace

std::string toJsonLine(const jms::Message& message) {
    std::string line;
    const auto add = [&line](std::string_view name, std::string_view json) {
        line.append(line.empty() ? "{\"" : ",\"").append(name).append("\":").append(json);
    };
    add("body", bodyToJson(message));
    add("bodyType", api::jsonString(bodyTypeNames[static_cast<std::size_t>(message.getBodyType())]));
    if (isStructured(message)) {
        add("bodyValueTypes", structureOf(message, typeToJson));
    }
    add("messageId", api::jsonString(message.getJMSMessageID()));
    add("correlationId", textOrNull(message.getJMSCorrelationID()));
    add("destination", uriOrNull(message.getJMSDestination()));
    add("replyTo", uriOrNull(message.getJMSReplyTo()));
    add("type", textOrNull(message.getJMSType()));
    add("persistent", toJson(message.getJMSDeliveryMode() == jms::DeliveryMode::Persistent));
    add("priority", std::to_string(message.getJMSPriority()));
    add("timestamp", std::to_string(message.getJMSTimestamp().time_since_epoch().count()));
    // A time before 1970 can only be another sender's way to say never.
    add("expiration",
        std::to_string(std::max(message.getJMSExpiration(), jms::Timestamp{}).time_since_epoch().count()));
    add("redelivered", toJson(message.getJMSRedelivered()));
    const jms::ValueMap properties = propertiesOf(message);
    add("properties", objectOf(properties, toJson));
    add("propertyTypes", objectOf(properties, typeToJson));
    if (const jms::ValueMap descriptor = descriptorOf(message); !descriptor.empty()) {
        add("descriptor", objectOf(descriptor, toJson));
    }
    return line + "}";
}

std::string plainBody(const jms::Message& message) {
    if (isStructured(message)) {
        return structureOf(message, toJson);
    }
    if (message.is<jms::TextMessage>()) {
        return message.getBody<std::string>();
    }
    const auto bytes = message.getBody<std::vector<char>>();
    return {bytes.begin(), bytes.end()};
}

jms::ValueMap descriptorOf(const jms::Message& message) {
    jms::ValueMap fields;
    for (const std::string& name : message.getPropertyNames()) {
        if (!name.starts_with(descriptorPrefix)) {
            continue;
        }
        jms::Value value = message.getObjectProperty(name);
        if (const auto* bytes = std::get_if<jms::Bytes>(&value)) {
            std::string hex;
            for (const std::uint8_t byte : *bytes) {
                api::appendHex(hex, byte);
            }
            value = hex;
        }
        fields.emplace(name.substr(descriptorPrefix.size()), std::move(value));
    }
    return fields;
}

jms::ValueMap propertiesOf(const jms::Message& message) {
    jms::ValueMap properties;
    for (const std::string& name : message.getPropertyNames()) {
        if (!name.starts_with(descriptorPrefix)) {
            properties.emplace(name, message.getObjectProperty(name));
        }
    }
    return properties;
}

} // namespace orchard::cli
