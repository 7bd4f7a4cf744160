#include "json/json.hpp"
#include "json/parse.hpp"

#include <api/text.hpp>
#include <core/base/limits.hpp>
#include <orchard/jms/foreign_property.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace orchard::cli {
namespace {

using jms::BodyType;
using Kind = JsonNode::Kind;

/// As many as a queue manager takes, plus room for those that the provider adds to a received message.
constexpr std::size_t maxProperties = core::limits::properties + 100;

[[noreturn]] void refuse(const std::string& why) {
    throw std::runtime_error{why};
}

JsonNode parseObject(std::string_view line) try {
    JsonNode root = parseJson(line);
    if (root.kind != Kind::Object) {
        refuse("the JSON is not an object");
    }
    return root;
} catch (const std::runtime_error& error) {
    refuse(fmt::format(R"({}; write each message as one JSON object on one line, such as {{"body": "text"}})",
                       error.what()));
}

void checkMemberNames(const JsonNode& root) {
    static const std::vector<std::string> known{"body", "bodyType", "bodyValueTypes", "correlationId", "replyTo",
                                                "type", "persistent", "priority", "expiration", "properties",
                                                "propertyTypes",
                                                // These describe an earlier delivery. Sending sets them anew.
                                                "messageId", "destination", "timestamp", "redelivered", "descriptor"};
    std::set<std::string> seen;
    for (const JsonNode& member : root.children) {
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

/// Ignores letter case. Returns null if the member is missing or null.
const JsonNode* member(const JsonNode& root, std::string_view name) {
    const auto found = std::ranges::find_if(
        root.children, [&](const JsonNode& child) { return api::equalsIgnoringCase(api::trimmed(child.key), name); });
    return found != root.children.end() && found->kind != Kind::Null ? &*found : nullptr;
}

const JsonNode& require(const JsonNode& value, Kind kind, const std::string& form) {
    if (value.kind != kind) {
        refuse(api::quote(value.key) + " must be " + form);
    }
    return value;
}

std::string impliedType(const JsonNode& value) {
    if (value.kind != Kind::Number) {
        return value.kind == Kind::Boolean ? "boolean" : "string";
    }
    if (value.text.find_first_of(".eE") != std::string::npos) {
        return "double";
    }
    const auto number = api::parseInteger(value.text);
    return number && std::in_range<std::int32_t>(*number) ? "int" : "long";
}

jms::Value readValue(const std::string& name, const JsonNode& value, const JsonNode* type) {
    if (value.kind == Kind::Null) {
        return {};
    }
    if (!value.isScalar()) {
        refuse(api::quote(name) + " must be a string, a number, true, false or null");
    }
    return parseValue(name, type != nullptr ? type->text : impliedType(value), value.text);
}

jms::ValueMap readNamedValues(const JsonNode& values, const JsonNode* types) {
    std::map<std::string_view, const JsonNode*> typeOf;
    if (types != nullptr) {
        for (const JsonNode& type : require(*types, Kind::Object, "an object").children) {
            typeOf[type.key] = &type;
        }
    }
    jms::ValueMap read;
    for (const JsonNode& value : require(values, Kind::Object, "an object").children) {
        if (!read.emplace(value.key, readValue(value.key, value, typeOf[value.key])).second) {
            refuse(api::quote(value.key) + " is given twice");
        }
    }
    return read;
}

jms::StreamMessage readStream(const JsonNode& values, const JsonNode* types) {
    const std::size_t count = require(values, Kind::Array, "an array").children.size();
    if (types != nullptr && require(*types, Kind::Array, "an array").children.size() != count) {
        refuse("bodyValueTypes must have one type for each value of the body");
    }
    jms::StreamMessage stream;
    for (std::size_t i = 0; i < count; ++i) {
        stream.writeObject(readValue(fmt::format("body[{}]", i), values.children[i],
                                     types != nullptr ? &types->children[i] : nullptr));
    }
    return stream;
}

BodyType readBodyType(const JsonNode& root) {
    const JsonNode* type = member(root, "bodyType");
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

jms::Message readBody(const JsonNode& root) {
    const JsonNode* body = member(root, "body");
    const JsonNode* types = member(root, "bodyValueTypes");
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
std::optional<T> header(const JsonNode& root, const std::string& name) {
    const JsonNode* value = member(root, name);
    if (value == nullptr) {
        return std::nullopt;
    }
    if (!value->isScalar()) {
        refuse(api::quote(name) + " must be a single value");
    }
    return std::get<T>(parseValue(name, typeNameOf(T{}), value->text));
}

void readHeaders(const JsonNode& root, jms::Message& message) {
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

jms::Message messageFromJson(std::string_view line) {
    const JsonNode root = parseObject(line);
    checkMemberNames(root);
    jms::Message message = readBody(root);
    readHeaders(root, message);
    if (const JsonNode* properties = member(root, "properties")) {
        if (properties->children.size() > maxProperties) {
            refuse(fmt::format("there are more than the limit of {} properties", maxProperties));
        }
        for (auto& [name, value] : readNamedValues(*properties, member(root, "propertyTypes"))) {
            jms::setForeignProperty(message, name, std::move(value));
        }
    }
    return message;
}

} // namespace orchard::cli
