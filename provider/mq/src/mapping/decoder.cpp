#include "mapping/decoder.hpp"

#include "mapping/addresses.hpp"
#include "mapping/bodies.hpp"
#include "mapping/reserved.hpp"

#include <wire/charset.hpp>
#include <wire/set_aside.hpp>

#include <limits>

namespace orchard::mq {
namespace {

using api::DestinationAccess;
using api::MessageAccess;
using api::Property;
using jms::BodyType;
using SharedProperties = std::shared_ptr<const std::vector<api::NamedValue>>;

jms::Timestamp atMillis(std::int64_t millis) {
    return jms::Timestamp{std::chrono::milliseconds{millis}};
}

/// Most of what propertiesOfHeaders() gives is the same for a run of messages, which then share one list.
class HeaderPropertyCache {
public:
    const SharedProperties& find(const wire::Descriptor& from, const wire::MessageParts& parts,
                                 std::string_view publication) {
        const Key key{from.report, from.type,    from.feedback,    from.flags, from.applicationType, parts.encoding,
                      parts.ccsid, parts.format, from.application, from.user,  from.putDate,         from.putTime};
        const std::size_t hash = std::hash<std::string_view>{}(publication) + static_cast<std::size_t>(key.user.raw[0]);
        Slot& slot = slots_[hash % slots_.size()];
        if (!slot.properties || std::memcmp(&slot.key, &key, sizeof key) != 0 || slot.publication != publication) {
            slot.properties = std::make_shared<const std::vector<api::NamedValue>>(
                propertiesOfHeaders(from, parts, publication, false));
            slot.key = key;
            slot.publication = publication;
        }
        return slot.properties;
    }

private:
    struct Key {
        std::int32_t report, type, feedback, flags, applicationType, encoding, ccsid;
        wire::Chars<8> format;
        wire::Chars<28> application;
        wire::Chars<12> user;
        wire::Chars<8> putDate, putTime;
    };
    static_assert(std::has_unique_object_representations_v<Key>);
    struct Slot {
        Key key{};
        std::string publication;
        SharedProperties properties;
    };
    std::array<Slot, 16> slots_;
};

void readDelivery(const wire::Descriptor& descriptor, const JmsFolder& folder, api::MessageData& data) {
    data.messageId = std::bit_cast<api::RawId>(descriptor.messageId);
    if (folder.correlationId.isSet()) {
        data.correlationId = folder.correlationId;
    } else if (!descriptor.correlationId.isZero()) {
        data.correlationId = std::bit_cast<api::RawId>(descriptor.correlationId);
    }
    data.timestamp = atMillis(folder.timestamp ? *folder.timestamp : descriptor.putTimeMillis().value_or(0));
    data.deliveryTime = data.timestamp;
    if (folder.expiration) {
        data.expiration = atMillis(*folder.expiration);
    } else if (descriptor.expiry > 0) {
        data.expiration = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()) +
                          std::chrono::milliseconds{100} * descriptor.expiry;
    }
    data.deliveryMode = folder.deliveryMode.value_or(descriptor.persistence == wire::persistence::yes
                                                         ? jms::DeliveryMode::Persistent
                                                         : jms::DeliveryMode::NonPersistent);
    data.priority = std::clamp(descriptor.priority, 0, wire::priority::highest);
    data.redelivered = descriptor.backoutCount > 0;
    data.deliveryCount = std::clamp(descriptor.backoutCount, 0, std::numeric_limits<std::int32_t>::max() - 1) + 1;
}

void readMessageGroup(const wire::Descriptor& descriptor, const JmsFolder& folder, api::MessageData& data) {
    const bool onlyInDescriptor = !folder.groupId && descriptor.version > 1 && !descriptor.groupId.isZero();
    if (folder.groupId || onlyInDescriptor) {
        data.setProperty(reserved::groupId,
                         folder.groupId ? *folder.groupId : "ID:" + wire::toHex(descriptor.groupId.view(), false));
    }
    if (folder.groupSequence || onlyInDescriptor) {
        data.setProperty(reserved::groupSequence, folder.groupSequence.value_or(descriptor.sequenceNumber));
    }
}

void readDeliveryTime(std::string_view extension, api::MessageData& data) {
    if (const auto time = api::parseInteger(findElement(extension, "Dtm").value_or(""))) {
        data.deliveryTime = atMillis(*time);
    }
}

} // namespace

/// The folders of an RFH2 that mean something to JMS, but for usr, of which there may be several.
struct MessageDecoder::FolderTexts {
    std::string_view content, jms, extension, publication, temporary;

    FolderTexts(wire::Folders folders, std::vector<api::NamedValue>& properties) {
        std::string_view firstUser;
        std::string allUser;
        while (const std::optional<std::string_view> text = folders.next()) {
            const std::string_view name = nameOf(*text);
            if (name == "usr" && firstUser.empty()) {
                firstUser = *text;
            } else if (name == "usr") {
                allUser.append(contentOf(*text));
            } else if (std::string_view* place = placeOf(name)) {
                *place = *text;
            }
        }
        if (!allUser.empty()) {
            readUserFolder("<usr>" + std::string(contentOf(firstUser)) + allUser + "</usr>", properties);
        } else if (!firstUser.empty()) {
            readUserFolder(firstUser, properties);
        }
    }

private:
    static std::string_view nameOf(std::string_view folder) {
        return folder.size() > 4 && folder[0] == '<' && folder[4] == '>' ? folder.substr(1, 3)
                                                                         : wire::FolderReader(folder).name();
    }
    static std::string_view contentOf(std::string_view folder) {
        folder.remove_prefix(folder.find('>') + 1);
        return folder.substr(0, folder.rfind('<'));
    }
    std::string_view* placeOf(std::string_view name) {
        return name == "mcd"             ? &content
               : name == "jms"           ? &jms
               : name == "mqps"          ? &publication
               : name == "mqext"         ? &extension
               : name == temporaryFolder ? &temporary
                                         : nullptr;
    }
};

struct MessageDecoder::Caches {
    FolderCache<ContentFolder> contentFolder;
    FolderCache<JmsFolder> jmsFolder;
    DestinationCache destinations;
    DestinationCache replyDestinations;
    HeaderPropertyCache headerProperties;
    wire::Transcoder transcoder;
    std::string converted;
};

std::shared_ptr<MessageDecoder::Caches> MessageDecoder::makeCaches() {
    return std::make_shared<Caches>();
}

MessageDecoder::MessageDecoder(const api::Settings& factory, const jms::Destination& source,
                               std::string_view queueManager, std::shared_ptr<Caches> caches)
    : caches_{std::move(caches)}, queueManager_{queueManager} {
    const api::Settings& settings = DestinationAccess::data(source).settings;
    if (source.is<jms::Queue>()) {
        queue_ = source;
    }
    replyToStyle_ = settings.choice<api::ReplyToStyle>(Property::ReplyToStyle);
    matchesTargetClient_ = factory.flag(Property::TargClientMatching);
    showsDescriptor_ = settings.flag(Property::MdRead);
    keepsHeadersInBody_ = settings.choice<api::MessageBody>(Property::MsgBody) == api::MessageBody::Mq;
}

jms::Message MessageDecoder::decodeAs(const wire::Descriptor& descriptor, std::string_view bytes, Attempt attempt) {
    const wire::MessageParts parts = attempt == Attempt::AllAsBytes || keepsHeadersInBody_
                                         ? wire::MessageParts::whole(descriptor, bytes)
                                         : wire::takeAllApart(descriptor, bytes);
    std::vector<api::NamedValue> properties;
    const FolderTexts texts(parts.folders, properties);
    const ContentFolder& content = caches_->contentFolder.read(texts.content);
    const JmsFolder& folder = caches_->jmsFolder.read(texts.jms);
    BodyType type = BodyType::Bytes;
    if (attempt == Attempt::AsSent) {
        type = content.bodyType ? *content.bodyType : parts.format.view() == wire::format::text ? BodyType::Text : type;
    }

    jms::Message message = MessageAccess::received(type);
    api::MessageData& data = MessageAccess::edit(message);
    readBody(parts, type, data);
    data.bodySet = type == BodyType::Text ? !content.bodyIsNull : !data.body.empty();
    if (type == BodyType::Bytes) {
        data.encoding = {parts.encoding};
    }
    data.type = content.type;
    data.properties = std::move(properties);
    readDelivery(descriptor, folder, data);
    readMessageGroup(descriptor, folder, data);
    readDestination(texts, folder, data);
    readReplyTo(descriptor, texts, folder, parts.hasRfh2, data);
    if (!texts.extension.empty()) {
        readDeliveryTime(texts.extension, data);
    }
    if (showsDescriptor_ || parts.deadLetter) {
        // These become the message's own properties, so that they are kept if it is sent to a destination with MDWRITE.
        for (api::NamedValue& property : propertiesOfHeaders(descriptor, parts, texts.publication, showsDescriptor_)) {
            data.properties.push_back(std::move(property));
        }
    } else {
        data.providerProperties = caches_->headerProperties.find(descriptor, parts, texts.publication);
    }
    return message;
}

jms::Message MessageDecoder::decodeLeniently(const wire::Descriptor& descriptor, std::string_view bytes) {
    for (const Attempt attempt : {Attempt::AsSent, Attempt::BodyAsBytes}) {
        try {
            return decodeAs(descriptor, bytes, attempt);
        } catch (const wire::WireError&) { // The next attempt decodes less of the message.
        } catch (const jms::JMSException&) {
        }
    }
    return decodeAs(descriptor, bytes, Attempt::AllAsBytes);
}

void MessageDecoder::readBody(const wire::MessageParts& parts, BodyType type, api::MessageData& data) {
    if (type == BodyType::None && !parts.body.empty()) {
        throw wire::WireError("a message without a body has one");
    }
    std::string_view body = parts.body;
    if (type == BodyType::Text || type == BodyType::Map || type == BodyType::Stream) {
        // 0 stands for the queue manager's own character set.
        if (parts.ccsid != wire::utf8 && parts.ccsid != 0) {
            caches_->transcoder.toUtf8(body, parts.ccsid, parts.encoding, caches_->converted);
            body = caches_->converted;
        } else if (api::findInvalidUtf8(body) != std::string_view::npos) {
            throw wire::WireError("the text is not UTF-8");
        }
    }
    if (type == BodyType::Map) {
        readMap(body, data);
    } else if (type == BodyType::Stream) {
        readStream(body, data);
    } else {
        data.body = body;
    }
}

void MessageDecoder::readDestination(const FolderTexts& texts, const JmsFolder& folder, api::MessageData& data) {
    if (!folder.destination.empty()) {
        const bool marked = !texts.temporary.empty() && findElement(texts.temporary, "Dst");
        data.destination = caches_->destinations.find(folder.destination, marked ? UriMark::Temporary : UriMark::None);
    }
    if (!data.destination) {
        std::optional<std::string> topic = findElement(texts.publication, "Top");
        data.destination = topic ? absoluteTopic(std::move(*topic)) : queue_;
    }
}

void MessageDecoder::readReplyTo(const wire::Descriptor& descriptor, const FolderTexts& texts, const JmsFolder& folder,
                                 bool hasRfh2, api::MessageData& data) {
    if (!folder.replyTo.empty()) {
        const auto has = [&](const char* name) {
            return !texts.temporary.empty() && findElement(texts.temporary, name);
        };
        const UriMark mark = has("Rto") ? UriMark::Temporary : has("Abs") ? UriMark::Absolute : UriMark::None;
        data.replyTo = caches_->replyDestinations.find(folder.replyTo, mark);
    }
    if (descriptor.replyToQueue.raw[0] == ' ' || descriptor.replyToQueue.raw[0] == '\0') {
        return;
    }
    const std::string_view name = descriptor.replyToQueue.view();
    const std::string_view owner = descriptor.replyToQueueManager.view();
    if (api::findInvalidUtf8(name) != std::string_view::npos || api::findInvalidUtf8(owner) != std::string_view::npos) {
        return; // No queue has such a name, and it would corrupt the RFH2 of a forwarded message.
    }
    // By default the descriptor is used only to add a remote queue manager that the URI does not name.
    const bool isElsewhere = !owner.empty() && owner != queueManager_ && folder.replyTo.starts_with("queue:///");
    if (data.replyTo &&
        (replyToStyle_ == api::ReplyToStyle::Rfh2 || (replyToStyle_ == api::ReplyToStyle::Default && !isElsewhere))) {
        return;
    }
    try {
        if (data.replyTo && data.replyTo->is<jms::Queue>() && DestinationAccess::data(*data.replyTo).name == name) {
            data.replyTo->setProperty("QMANAGER", owner);
        } else {
            data.replyTo = replyQueue(name, owner, matchesTargetClient_ && !hasRfh2);
        }
    } catch (const jms::JMSException&) { // The message is still of use, though no reply can reach such a name.
        data.replyTo.reset();
    }
}

jms::Message MessageDecoder::decode(const wire::Descriptor& descriptor, std::string_view data) {
    static const wire::Chars<8> setAside = wire::SetAside::format;
    if (descriptor.format != setAside) {
        return decodeLeniently(descriptor, data);
    }
    wire::Descriptor own = descriptor;
    const std::optional<wire::SetAside> aside = wire::SetAside::takeHeader(own, data);
    jms::Message message = decodeLeniently(own, data);
    if (aside) {
        aside->properties([&message](std::string_view name, const auto& value) {
            MessageAccess::edit(message).setProperty(name, value);
        });
    }
    return message;
}

} // namespace orchard::mq
