#pragma once

#include <api/message_data.hpp>
#include <api/settings.hpp>
#include <wire/charset.hpp>
#include <wire/rfh2.hpp>

namespace orchard::mq {

/// The headers that one send assigns, after the destination's PERSISTENCE, PRIORITY and EXPIRY have been applied.
struct SendHeaders {
    api::RawId messageId{};
    /// The time of the send. It is needed even if timestamps are disabled.
    jms::Timestamp timestamp;
    /// Timestamp{} for never.
    jms::Timestamp expiration;
    /// Later than `timestamp` only with a delivery delay.
    jms::Timestamp deliveryTime;
    /// Empty for QDEF.
    std::optional<jms::DeliveryMode> deliveryMode = jms::Message::defaultDeliveryMode;
    /// wire::priority::asDefined for QDEF.
    int priority = jms::Message::defaultPriority;
};

/// A message as MQPUT takes it: its data is an RFH2, if any, and then the body.
struct EncodedMessage {
    /// With MDWRITE, its messageId may differ from the one in SendHeaders.
    wire::Descriptor descriptor;
    /// The RFH2 but for its usr folder, and the text of that. Either may be empty.
    std::string_view header;
    std::string_view properties;
    std::string_view body;
    /// What the message adds to the put's options: retain, setIdentity, setAllContext.
    std::int32_t putOptions = 0;

    std::size_t size() const { return header.size() + wire::folderSize(properties) + body.size(); }
    void appendHeader(std::string& out) const { wire::appendRfh2(out, header, properties); }
    std::string data() const;
};

/// With a standard queue manager, a publication says who has made it, so that noLocal can leave it out.
struct Publisher {
    std::string clientId;
    wire::Id connectionId;
};

/// Maps messages for one destination to MQMD, RFH2 and body. docs/reference/messages.md describes the mapping.
class MessageEncoder {
public:
    /// `factory` gives the anchor of reply topics. Throws JMSException for an unknown CCSID.
    /// `standard` is set for a queue manager that is not Orchard's. Messages are then just as IBM's client makes them.
    MessageEncoder(const api::Settings& factory, const jms::Destination& destination,
                   const std::optional<Publisher>& standard = {});

    /// What MDMSGCTX adds to the options with which the destination is opened.
    std::int32_t openOptions() const;

    /// The result lasts until the next call, or until the message changes. It ignores the message's own values of
    /// the headers in SendHeaders. Throws MessageFormatException or InvalidDestinationException.
    const EncodedMessage& encode(const jms::Message& message, const SendHeaders& headers);

private:
    /// The values of a message's reserved properties.
    struct ReservedValues {
        const std::string* groupId = nullptr;
        std::optional<std::int32_t> groupSequence;
        std::optional<std::int32_t> ccsid;
        std::optional<std::int32_t> encoding;
        std::optional<wire::Chars<8>> format;
        bool hasUserProperties = false;
    };

    /// All that `header_` depends on, for a message without message group, type, reply destination or correlation id.
    struct PlainHeader {
        jms::BodyType type;
        jms::Timestamp timestamp, expiration, deliveryTime;
        std::int32_t priority, persistence, encoding, ccsid;
        wire::Chars<8> format;

        bool operator==(const PlainHeader&) const = default;
    };

    void fillDescriptor(const api::MessageData& data, const SendHeaders& headers);
    void setReplyTo(const jms::Destination& replyTo);
    ReservedValues readProperties(const jms::Message& message);
    void applyProperty(const api::NamedValue& property, ReservedValues& given);
    void applyMqmdFields(const api::MessageData& data, ReservedValues& given);
    void setMessageGroup(const ReservedValues& given);
    void encodeBody(const jms::Message& message, const ReservedValues& given);
    void addHeader(const jms::Message& message, const SendHeaders& headers, const ReservedValues& given);
    void writeUserFolder(const api::MessageData& data);
    void writeHeader(const jms::Message& message, const SendHeaders& headers, const ReservedValues& given);
    void writeJmsFolder(const api::MessageData& data, const SendHeaders& headers, const ReservedValues& given);

    std::string anchor_;
    bool withRfh2_;
    bool writesDescriptor_;
    bool toTemporary_;
    api::MessageContext context_;
    std::int32_t ccsid_;
    std::int32_t encoding_;
    std::string destinationElement_;
    bool isStandard_;
    /// Empty but for a publication on a standard queue manager. They go in the folders jms and usr.
    std::string connectionElement_;
    std::string clientElement_;

    jms::Destination replyTo_;
    std::string replyToElement_;
    wire::Chars<48> replyQueue_;
    wire::Chars<48> replyQueueManager_;
    /// The descriptor that each message starts from. Its put time is that of `prototypeTime_`.
    wire::Descriptor prototype_;
    std::int64_t prototypeTime_ = -1;

    wire::Transcoder transcoder_;
    std::string header_;
    /// Set while `header_` can be reused for a message with these values.
    std::optional<PlainHeader> plainHeader_;
    std::string properties_;
    std::string markup_;
    std::string converted_;
    EncodedMessage encoded_;
};

} // namespace orchard::mq
