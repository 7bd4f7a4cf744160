#include "json/json.hpp"

#include <api/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace orchard::cli {
namespace {

using Json = nlohmann::ordered_json;
using jms::BodyType;

constexpr std::string_view descriptorPrefix = "JMS_IBM_MQMD_";

std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Unlike operator[], this does not search the members, which would take quadratic time for a large map.
void append(Json& object, const std::string& name, Json value) {
    object.get_ref<Json::object_t&>().emplace_back(name, std::move(value));
}

Json valueToJson(const jms::Value& value) {
    const auto convert = [&]<class Held>(const Held& held) -> Json {
        if constexpr (std::same_as<Held, std::monostate>) {
            return nullptr;
        } else if constexpr (std::same_as<Held, jms::Bytes>) {
            return toBase64(held);
        } else if constexpr (std::same_as<Held, char16_t>) {
            return toText(value);
        } else if constexpr (std::floating_point<Held>) {
            // A float is widened through its shortest decimal form, or 0.1 would come out as 0.10000000149011612.
            return std::isfinite(held) ? Json(std::strtod(fmt::to_string(held).c_str(), nullptr)) : Json(toText(value));
        } else {
            return held;
        }
    };
    return std::visit(convert, value);
}

Json typeToJson(const jms::Value& value) {
    return typeNameOf(value);
}

using Conversion = Json (*)(const jms::Value&);

Json objectOf(const auto& values, Conversion convert = valueToJson) {
    Json object = Json::object();
    for (const auto& [name, value] : values) {
        append(object, name, convert(value));
    }
    return object;
}

bool isMapOrStream(const jms::Message& message) {
    return message.is<jms::MapMessage>() || message.is<jms::StreamMessage>();
}

Json mapOrStreamOf(const jms::Message& message, Conversion convert) {
    if (message.is<jms::MapMessage>()) {
        return objectOf(message.getBody<jms::ValueMap>(), convert);
    }
    Json array = Json::array();
    auto stream = message.as<jms::StreamMessage>();
    stream.reset();
    try {
        for (;;) {
            array.push_back(convert(stream.readObject()));
        }
    } catch (const jms::MessageEOFException&) { // JMS has no other way to find the end.
        return array;
    }
}

Json textOrNull(std::optional<std::string> text) {
    return text ? Json(std::move(*text)) : Json();
}

Json uriOrNull(const std::optional<jms::Destination>& destination) {
    return destination ? Json(destination->toString()) : Json();
}

Json bodyToJson(const jms::Message& message) {
    switch (message.getBodyType()) {
    case BodyType::None:
        return nullptr;
    case BodyType::Text:
        return textOrNull(message.getBody<std::optional<std::string>>());
    case BodyType::Bytes:
    case BodyType::Object:
        return toBase64(message.getBody<jms::Bytes>());
    default:
        return mapOrStreamOf(message, valueToJson);
    }
}

Json fieldToJson(const admin::Field& field) {
    if (field.type == admin::FieldType::Flag) {
        return field.value == "YES";
    }
    if (field.type == admin::FieldType::List) {
        return api::split(field.value, ",");
    }
    const auto number = field.type == admin::FieldType::Number ? api::parseInteger(field.value) : std::nullopt;
    return number ? Json(*number) : Json(field.value);
}

/// Sorted by name: the properties that stand for MQMD fields, or else all the others.
NamedValues selectProperties(const jms::Message& message, bool ofDescriptor) {
    std::vector<std::string> names = message.getPropertyNames();
    std::ranges::sort(names);
    NamedValues selected;
    for (const std::string& name : names) {
        if (name.starts_with(descriptorPrefix) == ofDescriptor) {
            selected.emplace_back(name, message.getObjectProperty(name));
        }
    }
    return selected;
}

} // namespace

std::string toJson(const jms::Value& value) {
    return dump(valueToJson(value));
}

std::string toJson(const NamedValues& members) {
    return dump(objectOf(members));
}

std::string toJson(const NamedValues& members, const std::string& lastName, const NamedValues& last) {
    Json object = objectOf(members);
    append(object, lastName, objectOf(last));
    return dump(object);
}

std::string toJson(std::string_view command, std::size_t line, const admin::Reply& reply) {
    Json messages = Json::array();
    Json objects = Json::array();
    for (const admin::Record& record : reply.records) {
        if (messages.empty() || messages.back() != record.text) {
            messages.push_back(record.text);
        }
        if (!record.fields.empty()) {
            Json& object = objects.emplace_back(Json::object());
            for (const admin::Field& field : record.fields) {
                append(object, field.name, fieldToJson(field));
            }
        }
    }
    return dump({{"line", line},
                 {"command", command},
                 {"ok", reply.succeeded()},
                 {"reason", static_cast<int>(reply.reason)},
                 {"messages", std::move(messages)},
                 {"objects", std::move(objects)}});
}

std::string messageToJson(const jms::Message& message) {
    constexpr std::size_t mostMembers = 16;
    Json json = Json::object();
    json.get_ref<Json::object_t&>().reserve(mostMembers); // Growing would copy the body.
    json["body"] = bodyToJson(message);
    json["bodyType"] = bodyTypeNames[static_cast<std::size_t>(message.getBodyType())];
    if (isMapOrStream(message)) {
        json["bodyValueTypes"] = mapOrStreamOf(message, typeToJson);
    }
    json["messageId"] = message.getJMSMessageID();
    json["correlationId"] = textOrNull(message.getJMSCorrelationID());
    json["destination"] = uriOrNull(message.getJMSDestination());
    json["replyTo"] = uriOrNull(message.getJMSReplyTo());
    json["type"] = textOrNull(message.getJMSType());
    json["persistent"] = message.getJMSDeliveryMode() == jms::DeliveryMode::Persistent;
    json["priority"] = message.getJMSPriority();
    json["timestamp"] = message.getJMSTimestamp().time_since_epoch().count();
    // Some senders write a time before 1970 to mean "never", which is 0 here.
    json["expiration"] = std::max(message.getJMSExpiration(), jms::Timestamp{}).time_since_epoch().count();
    json["redelivered"] = message.getJMSRedelivered();
    const NamedValues properties = propertiesOf(message);
    json["properties"] = objectOf(properties);
    json["propertyTypes"] = objectOf(properties, typeToJson);
    if (const NamedValues descriptor = descriptorOf(message); !descriptor.empty()) {
        json["descriptor"] = objectOf(descriptor);
    }
    return dump(json);
}

std::string plainBody(const jms::Message& message) {
    if (isMapOrStream(message)) {
        return dump(mapOrStreamOf(message, valueToJson));
    }
    if (message.is<jms::TextMessage>()) {
        return message.getBody<std::string>();
    }
    const auto bytes = message.getBody<std::vector<char>>();
    return {bytes.begin(), bytes.end()};
}

NamedValues descriptorOf(const jms::Message& message) {
    NamedValues fields = selectProperties(message, true);
    for (auto& [name, value] : fields) {
        name.erase(0, descriptorPrefix.size());
        if (const auto* bytes = std::get_if<jms::Bytes>(&value)) {
            value = fmt::format("{:02x}", fmt::join(*bytes, ""));
        }
    }
    return fields;
}

NamedValues propertiesOf(const jms::Message& message) {
    return selectProperties(message, false);
}

} // namespace orchard::cli
