#include "messages/message_json.hpp"
#include "messages/typed_value.hpp"

#include <api/json.hpp>
#include <api/text.hpp>
#include <core/limits.hpp>
#include <orchard/jms/foreign_property.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace orchard::cli {
namespace {

using api::Json;
using jms::BodyType;
using Kind = Json::Type;

/// All that a queue manager takes, and room for those that a receiver is shown besides.
constexpr std::size_t maxProperties = core::limits::properties + 100;

[[noreturn]] void refuse(const std::string& why) {
    throw std::runtime_error{why};
}

Json parseObject(std::string_view line) {
    const std::string advice = "write each message as one JSON object on one line";
    Json root;
    try {
        root = api::parseJson(line, {});
    } catch (const jms::JMSException& error) {
        const std::string text = error.what(); // The caller knows the place better than the parser.
        refuse(text.substr(text.find(": ") + 2) + "; " + advice);
    }
    if (!root.isObject()) {
        refuse(advice + R"(, such as {"body": "text"})");
    }
    return root;
}

void checkMemberNames(const Json& root) {
    static const std::vector<std::string> known{"body", "bodyType", "bodyValueTypes", "correlationId", "replyTo",
                                                "type", "persistent", "priority", "expiration", "properties",
                                                "propertyTypes",
                                                // These describe an earlier delivery. Sending sets them anew.
                                                "messageId", "destination", "timestamp", "redelivered", "descriptor"};
    std::set<std::string> seen;
    for (const Json& member : root.children) {
        const std::string_view name = api::trimmed(member.key);
        if (std::ranges::none_of(known, [&](const std::string& one) { return api::equalsIgnoringCase(one, name); })) {
            const std::string nearest = api::nearest(name, known);
            refuse("a message has no member " + api::quote(name) + "; " +
                   (nearest.empty() ? R"(put content in "body" or "properties")" : "the nearest is " + nearest));
        }
        if (!seen.insert(api::upperCased(name)).second) {
            refuse(api::quote(name) + " is given twice");
        }
    }
}

/// Null if the member is missing or null.
const Json* member(const Json& root, std::string_view name) {
    const Json* found = root.find(name);
    return found != nullptr && found->type != Kind::Null ? found : nullptr;
}

const Json& require(const Json& value, Kind kind, const std::string& form) {
    if (value.type != kind) {
        refuse(api::quote(value.key) + " must be " + form);
    }
    return value;
}

std::string impliedType(const Json& value) {
    if (value.type != Kind::Number) {
        return value.type == Kind::Boolean ? "boolean" : "string";
    }
    if (value.text.find_first_of(".eE") != std::string::npos) {
        return "double";
    }
    const auto number = api::parseInteger(value.text);
    return number && std::in_range<std::int32_t>(*number) ? "int" : "long";
}

jms::Value readValue(const std::string& name, const Json& value, const Json* type) {
    if (value.type == Kind::Null) {
        return {};
    }
    if (!value.isScalar()) {
        refuse(api::quote(name) + " must be a string, a number, true, false or null");
    }
    return parseValue(name, type != nullptr ? type->text : impliedType(value), value.text);
}

jms::ValueMap readNamedValues(const Json& values, const Json* types) {
    std::map<std::string_view, const Json*> typeOf;
    if (types != nullptr) {
        for (const Json& type : require(*types, Kind::Object, "an object").children) {
            typeOf[type.key] = &type;
        }
    }
    jms::ValueMap read;
    for (const Json& value : require(values, Kind::Object, "an object").children) {
        if (!read.emplace(value.key, readValue(value.key, value, typeOf[value.key])).second) {
            refuse(api::quote(value.key) + " is given twice");
        }
    }
    return read;
}

jms::StreamMessage readStream(const Json& values, const Json* types) {
    const std::size_t count = require(values, Kind::Array, "an array").children.size();
    if (types != nullptr && require(*types, Kind::Array, "an array").children.size() != count) {
        refuse("bodyValueTypes must have one type for each value of the body");
    }
    jms::StreamMessage stream;
    for (std::size_t i = 0; i < count; ++i) {
        stream.writeObject(readValue("body[" + std::to_string(i) + "]", values.children[i],
                                     types != nullptr ? &types->children[i] : nullptr));
    }
    return stream;
}

BodyType readBodyType(const Json& root) {
    const Json* type = member(root, "bodyType");
    if (type == nullptr) {
        return member(root, "body") != nullptr ? BodyType::Text : BodyType::None;
    }
    const auto* found = std::ranges::find_if(
        bodyTypeNames, [&](std::string_view name) { return api::equalsIgnoringCase(name, api::trimmed(type->text)); });
    if (found == std::end(bodyTypeNames)) {
        refuse("bodyType is " + api::quote(type->text) + "; use one of " +
               api::joined({std::begin(bodyTypeNames), std::end(bodyTypeNames)}, ", "));
    }
    return static_cast<BodyType>(found - std::begin(bodyTypeNames));
}

jms::Message readBody(const Json& root) {
    const Json* body = member(root, "body");
    const Json* types = member(root, "bodyValueTypes");
    const auto bytes = [body] {
        const std::string& text = require(*body, Kind::String, "base64 in double quotes").text;
        return std::get<jms::Bytes>(parseValue("body", "bytes", text));
    };
    switch (readBodyType(root)) {
    case BodyType::Text:
        return body == nullptr
                   ? jms::TextMessage{}
                   : jms::TextMessage{require(*body, Kind::String, "in double quotes, or have a bodyType").text};
    case BodyType::Bytes:
        return body == nullptr ? jms::BytesMessage{} : jms::BytesMessage{bytes()};
    case BodyType::Object:
        return body == nullptr ? jms::ObjectMessage{} : jms::ObjectMessage{bytes()};
    case BodyType::Map:
        return body == nullptr ? jms::MapMessage{} : jms::MapMessage{readNamedValues(*body, types)};
    case BodyType::Stream:
        return body == nullptr ? jms::StreamMessage{} : readStream(*body, types);
    default:
        if (body != nullptr) {
            refuse("the bodyType is none, but there is a body");
        }
        return {};
    }
}

template <class T>
std::optional<T> header(const Json& root, const std::string& name) {
    const Json* value = member(root, name);
    if (value == nullptr) {
        return std::nullopt;
    }
    if (!value->isScalar()) {
        refuse(api::quote(name) + " must be a single value");
    }
    return std::get<T>(parseValue(name, typeNameOf(T{}), value->text));
}

void readHeaders(const Json& root, jms::Message& message) {
    message.setJMSCorrelationID(header<std::string>(root, "correlationId"));
    message.setJMSType(header<std::string>(root, "type"));
    if (const auto uri = header<std::string>(root, "replyTo")) {
        message.setJMSReplyTo(jms::Destination{*uri});
    }
    message.setJMSDeliveryMode(header<bool>(root, "persistent").value_or(true) ? jms::DeliveryMode::Persistent
                                                                               : jms::DeliveryMode::NonPersistent);
    message.setJMSPriority(header<std::int32_t>(root, "priority").value_or(jms::Message::defaultPriority));
    const std::int64_t expiration = header<std::int64_t>(root, "expiration").value_or(0);
    if (expiration < 0) {
        refuse("expiration must be 0 for never, or milliseconds since 1970");
    }
    message.setJMSExpiration(jms::Timestamp{std::chrono::milliseconds{expiration}});
}

} // namespace

jms::Message fromJsonLine(std::string_view line) {
    const Json root = parseObject(line);
    checkMemberNames(root);
    jms::Message message = readBody(root);
    readHeaders(root, message);
    if (const Json* properties = member(root, "properties")) {
        if (properties->children.size() > maxProperties) {
            refuse("there are more than the limit of " + std::to_string(maxProperties) + " properties");
        }
        for (auto& [name, value] : readNamedValues(*properties, member(root, "propertyTypes"))) {
            jms::setForeignProperty(message, name, std::move(value));
        }
    }
    return message;
}

} // namespace orchard::cli
