#include "mapping/encoder.hpp"

#include "mapping/identifiers.hpp"
#include "mapping/vocabulary.hpp"

#include <api/conversions.hpp>
#include <common/errors.hpp>

#include <algorithm>
#include <limits>

namespace orchard::amqp {
namespace {

using api::MessageData;
using jms::BodyType;

/// Null if it is missing or null.
const jms::Value* findSet(const MessageData& data, std::string_view name) {
    const jms::Value* value = data.findProperty(name);
    return value != nullptr && *value != jms::Value{} ? value : nullptr;
}

void writeHeader(Writer& writer, const api::Envelope& envelope) {
    writer.describe(Descriptor::Header);
    writer.beginList();
    writer.value(envelope.mode == jms::DeliveryMode::Persistent, {});
    writer.unsignedByte(static_cast<std::uint8_t>(envelope.priority.value()));
    // A time to live that does not fit this field is sent only as the expiry time.
    if (const auto life = (envelope.expiration - envelope.timestamp).count();
        life > 0 && life < std::numeric_limits<std::uint32_t>::max()) {
        writer.unsignedInt(static_cast<std::uint32_t>(life));
    }
    writer.end();
}

void writeAnnotations(Writer& writer, BodyType type, const MessageData& data, const Sending& sending) {
    const auto annotate = [&](std::string_view key, auto number) {
        writer.symbol(key);
        writer.value(static_cast<std::int8_t>(number), {});
    };
    writer.describe(Descriptor::MessageAnnotations);
    writer.beginMap();
    annotate(vocabulary::bodyType, std::ranges::find(vocabulary::bodyTypes, type) - vocabulary::bodyTypes.begin());
    annotate(vocabulary::destinationKind, sending.kind);
    if (data.replyTo) {
        annotate(vocabulary::replyKind, kindOf(*data.replyTo));
    }
    if (sending.envelope.deliveryTime > sending.envelope.timestamp) {
        writer.symbol(vocabulary::deliveryTime);
        writer.value(std::int64_t{sending.envelope.deliveryTime.time_since_epoch().count()}, {});
    }
    writer.end();
}

void writeFields(Writer& writer, BodyType type, const MessageData& data, const Sending& sending,
                 const Addresses& addresses) {
    const api::Envelope& envelope = sending.envelope;
    writer.describe(Descriptor::Properties);
    writer.beginList();
    writer.string(envelope.messageId.text(), {});
    writer.null(); // user-id
    writer.string(sending.address, "the destination");
    data.type ? writer.string(*data.type, "JMSType") : writer.null();
    data.replyTo ? writer.string(addresses.target(*data.replyTo), "JMSReplyTo") : writer.null();
    data.correlationId.isSet() ? writeCorrelationId(writer, data.correlationId.text()) : writer.null();
    type == BodyType::Bytes    ? writer.symbol(vocabulary::bytesContent)
    : type == BodyType::Object ? writer.symbol(vocabulary::objectContent)
                               : writer.null();
    writer.null(); // content-encoding
    envelope.expiration != jms::Timestamp{} ? writer.timestamp(envelope.expiration) : writer.null();
    writer.timestamp(envelope.timestamp);
    const jms::Value* group = findSet(data, vocabulary::groupId);
    group != nullptr ? writer.string(*api::valueAsString(*group, vocabulary::groupId), vocabulary::groupId)
                     : writer.null();
    if (const jms::Value* sequence = findSet(data, vocabulary::groupSequence)) {
        writer.unsignedInt(
            static_cast<std::uint32_t>(api::valueAs<std::int32_t>(*sequence, vocabulary::groupSequence)));
    }
    writer.end();
}

/// Whether the property asks a queue manager to do something.
bool isRequest(const api::NamedValue& property) {
    return (property.name == "JMS_IBM_Retain" || property.name.starts_with("JMS_IBM_Report_")) &&
           property.value != jms::Value{} && property.value != jms::Value{0} && property.value != jms::Value{false};
}

void writeProperties(Writer& writer, const MessageData& data, const Sending& sending) {
    writer.describe(Descriptor::ApplicationProperties);
    writer.beginMap();
    for (const api::NamedValue& property : data.properties) {
        const std::string& name = property.name;
        if (isRequest(property)) {
            common::fail(common::Reason::FunctionNotSupported,
                         name + " cannot be mapped: an AMQP broker retains no publications and makes no reports");
        }
        if (name != vocabulary::groupId && name != vocabulary::groupSequence && name != vocabulary::userId) {
            writer.string(name, "a property's name");
            writer.value(property.value, name);
        }
    }
    if (sending.mayBeRepeated && data.findProperty(vocabulary::duplicateId) == nullptr) {
        writer.string(vocabulary::duplicateId, {});
        writer.string(sending.envelope.messageId.text(), {});
    }
    writer.end();
}

void writeBody(Writer& writer, BodyType type, const MessageData& data) {
    if (type == BodyType::Map) {
        writer.describe(Descriptor::Value);
        writer.beginMap();
        for (const auto& [key, value] : data.map) {
            writer.string(key, "a map key");
            writer.value(value, key);
        }
        writer.end();
    } else if (type == BodyType::Stream) {
        writer.describe(Descriptor::Sequence);
        writer.beginList();
        for (const jms::Value& value : data.stream) {
            writer.value(value, "a stream field");
        }
        writer.end();
    } else if (type == BodyType::Bytes || (type == BodyType::Object && (data.bodySet || !data.body.empty()))) {
        writer.describe(Descriptor::Data);
        writer.binary(data.body);
    } else {
        writer.describe(Descriptor::Value);
        type == BodyType::Text && (data.bodySet || !data.body.empty()) ? writer.string(data.body, "the message's text")
                                                                       : writer.null();
    }
}

} // namespace

std::string encode(const jms::Message& message, const Sending& sending, const Addresses& addresses) {
    constexpr std::size_t usualHeaders = 512;
    const MessageData& data = api::MessageAccess::data(message);
    const BodyType type = message.getBodyType();
    std::string bytes;
    bytes.reserve(usualHeaders + data.body.size());
    Writer writer{bytes};
    writeHeader(writer, sending.envelope);
    writeAnnotations(writer, type, data, sending);
    writeFields(writer, type, data, sending, addresses);
    writeProperties(writer, data, sending);
    writeBody(writer, type, data);
    return bytes;
}

} // namespace orchard::amqp
