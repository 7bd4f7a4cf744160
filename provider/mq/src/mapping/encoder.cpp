#include "mapping/encoder.hpp"

#include "mapping/addresses.hpp"
#include "mapping/bodies.hpp"
#include "mapping/reserved.hpp"

#include <charconv>
#include <fmt/core.h>
#include <limits>

namespace orchard::mq {
namespace {

using api::DestinationAccess;
using api::MessageAccess;
using api::MessageContext;
using api::Property;
using jms::BodyType;

std::int64_t millis(jms::Timestamp time) {
    return time.time_since_epoch().count();
}

void appendNumber(std::string& out, std::string_view open, std::int64_t number, std::string_view close) {
    std::array<char, 48> text;
    char* end = text.data() + open.copy(text.data(), open.size());
    end = std::to_chars(end, end + 20, number).ptr;
    out.append(text.data(), end + close.copy(end, close.size()));
}

/// The bytes that `ID:` and hex digits stand for. Any other text is cut to 24 bytes.
wire::Id toId(std::string_view text) {
    const std::optional<std::string> bytes = text.starts_with("ID:") ? wire::fromHex(text.substr(3)) : std::nullopt;
    return wire::Id::from(bytes ? *bytes : text);
}

/// Tenths of a second, rounded up. A life too long for the field, nearly seven years, is unlimited.
std::int32_t timeLeft(const SendHeaders& headers) {
    const std::int64_t tenths = (millis(headers.expiration) - millis(headers.timestamp) - 1) / 100 + 1;
    if (headers.expiration == jms::Timestamp{} || tenths > std::numeric_limits<std::int32_t>::max()) {
        return wire::unlimited;
    }
    return static_cast<std::int32_t>(std::max<std::int64_t>(tenths, 1));
}

std::int32_t ccsidOf(const jms::Value& value) {
    if (const auto* name = std::get_if<std::string>(&value)) {
        if (const std::optional<std::int32_t> ccsid = wire::findCcsid(*name)) {
            return *ccsid;
        }
        if (name->find_first_not_of("0123456789") != std::string::npos) {
            throw jms::MessageFormatException(
                fmt::format("The property {} names no known character set. Give its CCSID.", reserved::characterSet));
        }
    }
    return integerOf(reserved::characterSet, value);
}

bool usesRfh2(const api::Settings& settings) {
    const auto body = settings.choice<api::MessageBody>(Property::MsgBody);
    return body == api::MessageBody::Unspecified
               ? settings.choice<api::TargetClient>(Property::TargClient) == api::TargetClient::Jms
               : body == api::MessageBody::Jms;
}

bool isCharacters(BodyType type) {
    return type == BodyType::Text || type == BodyType::Map || type == BodyType::Stream;
}

/// Runs a conversion of text, and throws its CharsetError as a MessageFormatException.
void converting(auto action) try { action(); } catch (const wire::CharsetError& error) {
    throw jms::MessageFormatException(error.what(), static_cast<int>(error.reason()));
}

} // namespace

std::string EncodedMessage::data() const {
    std::string bytes;
    bytes.reserve(size());
    appendHeader(bytes);
    bytes += body;
    return bytes;
}

MessageEncoder::MessageEncoder(const api::Settings& factory, const jms::Destination& destination,
                               const std::optional<Publisher>& standard)
    : isStandard_{standard.has_value()} {
    const api::DestinationData& data = DestinationAccess::data(destination);
    anchor_ = factory.isSet(Property::BrokerPubQ) ? factory.text(Property::BrokerPubQ) : "";
    withRfh2_ = usesRfh2(data.settings);
    writesDescriptor_ = data.settings.flag(Property::MdWrite);
    toTemporary_ = data.temporary;
    context_ = data.settings.choice<MessageContext>(Property::MdMsgCtx);
    ccsid_ = static_cast<std::int32_t>(data.settings.number(Property::Ccsid));
    encoding_ = static_cast<std::int32_t>(data.settings.number(Property::Encoding));
    converting([this] { wire::requireCharset(ccsid_); });
    wire::appendText(destinationElement_, "Dst", destination.toString());
    if (standard && data.kind == api::ObjectKind::Topic) {
        connectionElement_ = "<Uci dt='bin.hex'>" + wire::toHex(standard->connectionId.view()) + "</Uci>";
        wire::appendValue(clientElement_, "XMSC_CLIENT_ID",
                          standard->clientId.empty() ? wire::FolderValue() : wire::FolderValue(standard->clientId));
    }
    if (standard) {
        wire::clearContext(prototype_);
    }
}

std::int32_t MessageEncoder::openOptions() const {
    return context_ == MessageContext::SetAll        ? wire::openOption::setAllContext
           : context_ == MessageContext::SetIdentity ? wire::openOption::setIdentity
                                                     : 0;
}

const EncodedMessage& MessageEncoder::encode(const jms::Message& message, const SendHeaders& headers) {
    const api::MessageData& data = MessageAccess::data(message);
    fillDescriptor(data, headers);
    ReservedValues given = readProperties(message);
    setMessageGroup(given);
    if (writesDescriptor_) {
        applyMqmdFields(data, given);
    }
    encodeBody(message, given);
    if (withRfh2_) {
        addHeader(message, headers, given);
    } else if (headers.deliveryTime > headers.timestamp) {
        throw jms::InvalidDestinationException("A delivery delay travels in the RFH2, which this destination leaves "
                                               "out. Set its TARGCLIENT and MSGBODY to JMS, or send without a delay.");
    }
    return encoded_;
}

void MessageEncoder::fillDescriptor(const api::MessageData& data, const SendHeaders& headers) {
    if (const std::int64_t hundredths = millis(headers.timestamp) / 10;
        hundredths != prototypeTime_ && (!isStandard_ || context_ == MessageContext::SetAll)) {
        prototype_.setPutTime(millis(headers.timestamp));
        prototypeTime_ = hundredths;
    }
    wire::Descriptor& descriptor = encoded_.descriptor = prototype_;
    descriptor.messageId = std::bit_cast<wire::Id>(headers.messageId);
    descriptor.priority = headers.priority;
    descriptor.expiry = timeLeft(headers);
    if (headers.deliveryMode) {
        descriptor.persistence =
            headers.deliveryMode == jms::DeliveryMode::Persistent ? wire::persistence::yes : wire::persistence::no;
    }
    if (const api::RawId* raw = data.correlationId.raw()) {
        descriptor.correlationId = std::bit_cast<wire::Id>(*raw);
    } else if (data.correlationId.isSet()) {
        descriptor.correlationId = toId(data.correlationId.text());
    }
    if (data.replyTo) {
        setReplyTo(*data.replyTo);
    }
    encoded_.putOptions = context_ == MessageContext::SetAll        ? wire::putOption::setAllContext
                          : context_ == MessageContext::SetIdentity ? wire::putOption::setIdentity
                                                                    : 0;
}

void MessageEncoder::setReplyTo(const jms::Destination& replyTo) {
    const api::DestinationData& data = DestinationAccess::data(replyTo);
    if (DestinationAccess::share(replyTo) != DestinationAccess::share(replyTo_)) {
        const std::string uri = replyUri(replyTo, anchor_);
        requireUtf8(uri, "JMSReplyTo");
        replyToElement_.clear();
        wire::appendText(replyToElement_, "Rto", uri);
        replyQueue_ = data.name;
        replyQueueManager_ = data.settings.text(Property::QManager);
        replyTo_ = replyTo;
    }
    if (data.kind == api::ObjectKind::Queue) {
        encoded_.descriptor.type = wire::messageType::request;
        encoded_.descriptor.replyToQueue = replyQueue_;
        encoded_.descriptor.replyToQueueManager = replyQueueManager_;
    } else if (!withRfh2_) {
        throw jms::InvalidDestinationException("A reply topic travels in the RFH2, which this destination leaves out. "
                                               "Set its TARGCLIENT and MSGBODY to JMS, or ask for replies on a queue.");
    }
}

MessageEncoder::ReservedValues MessageEncoder::readProperties(const jms::Message& message) {
    const api::MessageData& data = MessageAccess::data(message);
    ReservedValues given;
    // Bytes that were received are sent on with what described them. Text is encoded anew for its destination.
    if (data.providerProperties && message.getBodyType() == BodyType::Bytes) {
        for (const api::NamedValue& property : *data.providerProperties) {
            if (property.name == reserved::format || property.name == reserved::characterSet ||
                property.name == reserved::encoding) {
                applyProperty(property, given);
            }
        }
    }
    for (const api::NamedValue& property : data.properties) {
        applyProperty(property, given);
    }
    return given;
}

void MessageEncoder::applyProperty(const api::NamedValue& property, ReservedValues& given) {
    const auto& [name, value] = property;
    const ReservedProperty* known = findReserved(name);
    if (known == nullptr) {
        given.hasUserProperties = true;
        return;
    }
    if (std::holds_alternative<std::monostate>(value)) {
        return;
    }
    wire::Descriptor& descriptor = encoded_.descriptor;
    switch (known->role) {
    case Role::GroupId:
        given.groupId = &textOf(name, value);
        break;
    case Role::GroupSequence:
        given.groupSequence = integerOf(name, value);
        break;
    case Role::LastInGroup:
        descriptor.flags |= integerOf(name, value) != 0 ? wire::messageFlag::lastInGroup : 0;
        break;
    case Role::Format:
        given.format = formatOf(value);
        break;
    case Role::CharacterSet:
        given.ccsid = ccsidOf(value);
        break;
    case Role::Encoding:
        given.encoding = integerOf(name, value);
        break;
    case Role::Retain:
        encoded_.putOptions |= integerOf(name, value) != 0 ? wire::putOption::retain : 0;
        break;
    case Role::ReportOption:
        descriptor.report |= integerOf(name, value) & known->mask;
        break;
    case Role::Field:
        writeField(*known, value, descriptor);
        break;
    case Role::Assigned:
    case Role::GuardedField:
        break;
    }
}

void MessageEncoder::setMessageGroup(const ReservedValues& given) {
    wire::Descriptor& descriptor = encoded_.descriptor;
    // IBM MQ refuses a publication whose descriptor names a group.
    if (given.groupId != nullptr && !given.groupId->empty() && connectionElement_.empty()) {
        descriptor.version = 2;
        descriptor.groupId = toId(*given.groupId);
        descriptor.flags |= wire::messageFlag::inGroup;
        descriptor.sequenceNumber = std::max(1, given.groupSequence.value_or(1));
    }
}

void MessageEncoder::applyMqmdFields(const api::MessageData& data, ReservedValues& given) {
    wire::Descriptor& descriptor = encoded_.descriptor;
    descriptor.version = 2;
    for (const auto& [name, value] : data.properties) {
        const ReservedProperty* field = findReserved(name);
        if (field == nullptr || field->role != Role::GuardedField ||
            static_cast<MessageContext>(field->context) > context_ || std::holds_alternative<std::monostate>(value)) {
            continue;
        }
        writeField(*field, value, descriptor);
        // These three describe the body. Under an RFH2 they move there, and a copied "MQHRF2" describes no body.
        if (field->offset == offsetof(wire::Descriptor, ccsid)) {
            given.ccsid = descriptor.ccsid;
        } else if (field->offset == offsetof(wire::Descriptor, encoding)) {
            given.encoding = descriptor.encoding;
        } else if (field->offset == offsetof(wire::Descriptor, format) &&
                   !(withRfh2_ && descriptor.format.view() == wire::format::rfh2)) {
            given.format = descriptor.format;
        }
    }
}

void MessageEncoder::encodeBody(const jms::Message& message, const ReservedValues& given) {
    static const wire::Chars<8> textFormat{wire::format::text};
    const api::MessageData& data = MessageAccess::data(message);
    const BodyType type = message.getBodyType();
    wire::Descriptor& descriptor = encoded_.descriptor;
    descriptor.ccsid = given.ccsid.value_or(ccsid_);
    descriptor.encoding =
        given.encoding.value_or(data.encoding.word != api::NumberEncoding::normal ? data.encoding.word : encoding_);
    descriptor.format = given.format.value_or(isCharacters(type) ? textFormat : wire::Chars<8>{});
    encoded_.body = data.body;
    if (type == BodyType::Text) {
        requireUtf8(data.body, "The message's text");
    } else if (isCharacters(type)) {
        markup_.clear();
        type == BodyType::Map ? writeMap(markup_, data) : writeStream(markup_, data);
        encoded_.body = markup_;
    } else if (!data.numbers.empty() && descriptor.encoding != api::NumberEncoding::normal) {
        writeNumbers(converted_, data, {descriptor.encoding});
        encoded_.body = converted_;
    }
    // 0 stands for the queue manager's own character set.
    if (isCharacters(type) && descriptor.ccsid != wire::utf8 && descriptor.ccsid != 0) {
        converting([&] { transcoder_.fromUtf8(encoded_.body, descriptor.ccsid, descriptor.encoding, converted_); });
        encoded_.body = converted_;
    }
}

void MessageEncoder::addHeader(const jms::Message& message, const SendHeaders& headers, const ReservedValues& given) {
    static const wire::Chars<8> rfh2Format{wire::format::rfh2};
    const api::MessageData& data = MessageAccess::data(message);
    wire::Descriptor& descriptor = encoded_.descriptor;
    const bool isPlain = given.groupId == nullptr && !given.groupSequence && !data.type && !data.replyTo &&
                         !data.correlationId.isSet() && !data.body.empty();
    const PlainHeader plain{message.getBodyType(), headers.timestamp,   headers.expiration,
                            headers.deliveryTime,  descriptor.priority, descriptor.persistence,
                            descriptor.encoding,   descriptor.ccsid,    descriptor.format};
    if (!isPlain || plain != plainHeader_) {
        plainHeader_.reset();
        writeHeader(message, headers, given);
        plainHeader_ = isPlain ? std::optional(plain) : std::nullopt;
    }
    descriptor.encoding = wire::bigEndianEncoding;
    descriptor.ccsid = wire::utf8;
    descriptor.format = rfh2Format;
    properties_.clear();
    if (given.hasUserProperties || !clientElement_.empty()) {
        writeUserFolder(data);
    }
    encoded_.header = header_;
    encoded_.properties = properties_;
}

void MessageEncoder::writeUserFolder(const api::MessageData& data) {
    properties_.append("<usr>").append(clientElement_);
    for (const api::NamedValue& property : data.properties) {
        if (findReserved(property.name) == nullptr) {
            writeProperty(properties_, property);
        }
    }
    properties_ += "</usr>";
}

void MessageEncoder::writeHeader(const jms::Message& message, const SendHeaders& headers, const ReservedValues& given) {
    const api::MessageData& data = MessageAccess::data(message);
    const wire::Descriptor& descriptor = encoded_.descriptor;
    header_.clear();
    wire::Rfh2Writer writer(header_, wire::ByteOrder::Big,
                            {.encoding = descriptor.encoding, .ccsid = descriptor.ccsid, .format = descriptor.format});

    writer.beginFolder("mcd");
    header_.append("<Msd>").append(wire::bodyDomains[static_cast<std::size_t>(message.getBodyType())]).append("</Msd>");
    if (data.type) {
        requireUtf8(*data.type, "JMSType");
        wire::appendText(header_, "Type", *data.type);
    }
    if (message.getBodyType() == BodyType::Text && data.body.empty() && !data.bodySet) {
        header_ += "<msgbody xsi:nil=\"true\"></msgbody>";
    }
    writer.endFolder("mcd");

    writer.beginFolder("jms");
    writeJmsFolder(data, headers, given);
    writer.endFolder("jms");

    if (headers.deliveryTime > headers.timestamp) {
        writer.beginFolder("mqext");
        appendNumber(header_, "<Dly>", millis(headers.deliveryTime) - millis(headers.timestamp), "</Dly>");
        appendNumber(header_, "<Dtm>", millis(headers.deliveryTime), "</Dtm>");
        writer.endFolder("mqext");
    }
    if (const UriMark reply = data.replyTo ? replyMark(*data.replyTo, anchor_) : UriMark::None;
        !isStandard_ && (toTemporary_ || reply != UriMark::None)) {
        writer.beginFolder(temporaryFolder);
        header_ += toTemporary_ ? "<Dst>1</Dst>" : "";
        header_ += reply == UriMark::Temporary ? "<Rto>1</Rto>" : reply == UriMark::Absolute ? "<Abs>1</Abs>" : "";
        writer.endFolder(temporaryFolder);
    }
}

void MessageEncoder::writeJmsFolder(const api::MessageData& data, const SendHeaders& headers,
                                    const ReservedValues& given) {
    const wire::Descriptor& descriptor = encoded_.descriptor;
    header_ += destinationElement_;
    if (data.replyTo) {
        header_ += replyToElement_;
    }
    appendNumber(header_, "<Tms>", millis(headers.timestamp), "</Tms>");
    if (headers.expiration != jms::Timestamp{}) {
        appendNumber(header_, "<Exp>", millis(headers.expiration), "</Exp>");
    }
    // An id of 24 bytes needs only the descriptor, unless it is all zeros, which there means "none".
    if (data.correlationId.isSet() &&
        (isStandard_ || data.correlationId.raw() == nullptr || descriptor.correlationId.isZero())) {
        const std::string text = data.correlationId.text();
        requireUtf8(text, "JMSCorrelationID");
        wire::appendText(header_, "Cid", text);
    }
    if (descriptor.priority >= 0 && descriptor.priority != jms::Message::defaultPriority) {
        appendNumber(header_, "<Pri>", descriptor.priority, "</Pri>");
    }
    if (descriptor.persistence != wire::persistence::asDefined) {
        header_ += descriptor.persistence == wire::persistence::yes ? "<Dlv>2</Dlv>" : "<Dlv>1</Dlv>";
    }
    header_ += connectionElement_;
    if (given.groupId != nullptr) {
        wire::appendText(header_, "Gid", *given.groupId);
    }
    if (given.groupSequence) {
        appendNumber(header_, "<Seq>", *given.groupSequence, "</Seq>");
    }
}

} // namespace orchard::mq
