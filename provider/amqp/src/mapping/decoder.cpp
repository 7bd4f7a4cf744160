#include "mapping/decoder.hpp"

#include "mapping/identifiers.hpp"
#include "mapping/vocabulary.hpp"

#include <api/text.hpp>

#include <algorithm>
#include <limits>
#include <unordered_set>

namespace orchard::amqp {
namespace {

using api::MessageData;
using jms::BodyType;

/// The fields of the properties section, in order.
enum Field {
    MessageId,
    UserId,
    To,
    Subject,
    ReplyTo,
    CorrelationId,
    ContentType,
    ContentEncoding,
    ExpiryTime,
    CreationTime,
    GroupId,
    GroupSequence,
    FieldCount
};

jms::Timestamp timeOf(const Item& item) {
    return jms::Timestamp{std::chrono::milliseconds{item.integer().value_or(0)}};
}

NodeKind kindIn(const Item& annotation, NodeKind otherwise) {
    const std::int64_t number = annotation.integer().value_or(-1);
    return number >= 0 && number <= static_cast<int>(NodeKind::TemporaryTopic) ? static_cast<NodeKind>(number)
                                                                               : otherwise;
}

bool isTextual(std::string_view contentType) {
    const std::string_view media = api::trimmed(contentType.substr(0, contentType.find(';')));
    return media.starts_with("text/") || media.ends_with("/json") || media.ends_with("+json") ||
           media.ends_with("/xml") || media.ends_with("+xml");
}

void readHeader(const Item& header, MessageData& data) {
    Reader fields = header.elements();
    data.deliveryMode =
        fields.next().integer().value_or(0) != 0 ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent;
    data.priority = static_cast<int>(
        std::clamp<std::int64_t>(fields.next().integer().value_or(jms::Message::defaultPriority), 0, 9));
    if (const auto life = static_cast<std::uint32_t>(fields.next().integer().value_or(0)); life > 0) {
        data.expiration = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()) +
                          std::chrono::milliseconds{life};
    }
    fields.next(); // first-acquirer
    const std::int64_t failures = fields.next().integer().value_or(0);
    data.redelivered = failures > 0;
    data.deliveryCount =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(failures, 0, std::numeric_limits<std::int32_t>::max() - 1)) +
        1;
}

void readProperties(const Item& map, MessageData& data) {
    std::unordered_set<std::string_view> names;
    for (Reader entries = map.elements(); !entries.atEnd();) {
        const std::string_view name = entries.next().text();
        const Item value = entries.next();
        // The duplicate id is dropped, because the broker would discard a forwarded message that still had it.
        if (name != vocabulary::duplicateId && names.insert(name).second) {
            data.properties.push_back({std::string{name}, value.value()});
        }
    }
}

} // namespace

struct Decoder::Sections {
    void read(std::string_view bytes);
    BodyType bodyType() const;
    void readBody(BodyType type, MessageData& data) const;

    Item header, properties, statedType, destinationKind, replyKind, deliveryTime;
    std::array<Item, FieldCount> fields;
    /// The first body section, and the bytes from it to the end.
    Item body;
    Reader fromBody{{}};
};

void Decoder::Sections::read(std::string_view bytes) {
    for (Reader reader{bytes}; !reader.atEnd();) {
        const Reader here = reader;
        const Item section = reader.next();
        if (section.descriptor == Descriptor::Header) {
            header = section;
        } else if (section.descriptor == Descriptor::MessageAnnotations) {
            for (Reader entries = section.elements(); !entries.atEnd();) {
                const std::string_view key = entries.next().bytes;
                const Item value = entries.next();
                statedType = key == vocabulary::bodyType ? value : statedType;
                destinationKind = key == vocabulary::destinationKind ? value : destinationKind;
                replyKind = key == vocabulary::replyKind ? value : replyKind;
                deliveryTime = key == vocabulary::deliveryTime ? value : deliveryTime;
            }
        } else if (section.descriptor == Descriptor::Properties) {
            Reader list = section.elements();
            std::ranges::generate(fields, [&] { return list.next(); });
        } else if (section.descriptor == Descriptor::ApplicationProperties) {
            properties = section;
        } else if (section.descriptor < Descriptor::Header || section.descriptor > Descriptor::Footer) {
            throw wire::WireError("a section is of no known kind");
        } else if (section.descriptor >= Descriptor::Data && section.descriptor <= Descriptor::Value &&
                   body.descriptor == Descriptor::None) {
            body = section;
            fromBody = here;
        }
    }
}

BodyType Decoder::Sections::bodyType() const {
    if (const auto stated = static_cast<std::size_t>(statedType.integer().value_or(-1));
        stated < vocabulary::bodyTypes.size()) {
        return vocabulary::bodyTypes[stated];
    }
    if (body.descriptor == Descriptor::Value || body.descriptor == Descriptor::Sequence) {
        return body.isBinary() ? BodyType::Bytes
               : body.isMap()  ? BodyType::Map
               : body.isList() ? BodyType::Stream
                               : BodyType::Text;
    }
    const std::string_view content = fields[ContentType].bytes;
    return content == vocabulary::objectContent ? BodyType::Object
           : isTextual(content)                 ? BodyType::Text
           : body.isNull() && content.empty()   ? BodyType::None
                                                : BodyType::Bytes;
}

void Decoder::Sections::readBody(BodyType type, MessageData& data) const {
    for (Reader reader = fromBody; !reader.atEnd();) {
        const Item part = reader.next();
        if (part.descriptor == Descriptor::Footer || part.isNull()) {
            continue;
        }
        if (type == BodyType::Map && part.isMap()) {
            for (Reader entries = part.elements(); !entries.atEnd();) {
                const std::string_view key = entries.next().text();
                data.map.insert_or_assign(std::string{key}, entries.next().value());
            }
        } else if (type == BodyType::Stream && part.isList()) {
            for (Reader values = part.elements(); !values.atEnd();) {
                data.stream.push_back(values.next().value());
            }
        } else if ((type == BodyType::Text && (part.isText() || part.isBinary())) ||
                   ((type == BodyType::Bytes || type == BodyType::Object) && part.isBinary())) {
            data.body += part.bytes;
            data.bodySet = true;
        } else {
            throw wire::WireError("the body is not of the message's kind");
        }
    }
}

const jms::Destination& Decoder::find(Recent& recent, std::string_view address, NodeKind kind) {
    if (!recent.destination || recent.address != address || recent.kind != kind) {
        recent = {std::string{address}, kind, addresses_.destination(address, kind, source_)};
    }
    return *recent.destination;
}

void Decoder::readFields(const Sections& sections, MessageData& data) {
    const auto& fields = sections.fields;
    const NodeKind ownKind = source_.is<jms::Topic>() ? NodeKind::Topic : NodeKind::Queue;
    data.timestamp = timeOf(fields[CreationTime]);
    data.deliveryTime = sections.deliveryTime.isNull() ? data.timestamp : timeOf(sections.deliveryTime);
    data.expiration = fields[ExpiryTime].isNull() ? data.expiration : timeOf(fields[ExpiryTime]);
    if (!fields[MessageId].isNull()) {
        data.messageId = api::Identifier{idText(fields[MessageId], IdRole::Message)};
    }
    if (!fields[CorrelationId].isNull()) {
        data.correlationId = api::Identifier{idText(fields[CorrelationId], IdRole::Correlation)};
    }
    if (!fields[To].isNull()) {
        data.destination = find(destination_, fields[To].text(), kindIn(sections.destinationKind, ownKind));
    }
    if (!fields[ReplyTo].isNull()) {
        data.replyTo = find(replyTo_, fields[ReplyTo].text(), kindIn(sections.replyKind, ownKind));
    }
    if (!fields[Subject].isNull()) {
        data.type = fields[Subject].text();
    }
    readProperties(sections.properties, data);
    if (!fields[GroupId].isNull()) {
        data.setProperty(vocabulary::groupId, std::string{fields[GroupId].text()});
    }
    if (const auto sequence = fields[GroupSequence].integer()) {
        data.setProperty(vocabulary::groupSequence, static_cast<std::int32_t>(*sequence));
    }
    if (const std::string_view user = fields[UserId].bytes;
        !user.empty() && api::findInvalidUtf8(user) == std::string_view::npos) {
        data.setProperty(vocabulary::userId, std::string{user});
    }
}

jms::Message Decoder::decode(std::string_view bytes) {
    Sections sections;
    MessageData data{.destination = source_, .deliveryMode = jms::DeliveryMode::NonPersistent, .deliveryCount = 1};
    bool understood = true;
    const auto attempt = [&understood](const auto& step) {
        try {
            step();
        } catch (const wire::WireError&) {
            understood = false;
        }
    };
    attempt([&] { sections.read(bytes); });
    attempt([&] { readHeader(sections.header, data); });
    attempt([&] { readFields(sections, data); });
    BodyType type = sections.bodyType();
    attempt([&] { sections.readBody(type, data); });
    if (!understood) {
        data.map.clear();
        data.stream.clear();
        data.body = bytes;
    }
    if (!understood || (type == BodyType::Text && api::findInvalidUtf8(data.body) != std::string::npos)) {
        type = BodyType::Bytes;
    }
    jms::Message message = api::MessageAccess::received(type);
    api::MessageAccess::edit(message) = std::move(data);
    return message;
}

} // namespace orchard::amqp
