#pragma once

#include "mapping/charset.hpp"

#include <api/message_data.hpp>
#include <api/settings.hpp>
#include <wire/rfh2.hpp>

namespace orchard::mq {

/// The headers that one send assigns, after the destination's PERSISTENCE, PRIORITY and EXPIRY have had their say.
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

/// A message as MQPUT takes it: its data is `header` and then `body`.
struct EncodedMessage {
    /// With MDWRITE, its messageId may differ from the one in SendHeaders.
    wire::Descriptor descriptor;
    /// The RFH2, or nothing.
    std::string_view header;
    std::string_view body;
    /// What the message adds to the put's options: retain, setIdentity, setAllContext.
    std::int32_t putOptions = 0;
};

/// Maps messages for one destination to MQMD, RFH2 and body. docs/messages.md describes the mapping.
class MessageEncoder {
public:
    /// `factory` gives the anchor of reply topics. Throws JMSException for an unknown CCSID.
    MessageEncoder(const api::Settings& factory, const jms::Destination& destination);

    /// What MDMSGCTX adds to the options with which the destination is opened.
    std::int32_t openOptions() const;

    /// The result lasts until the next call, or until the message changes. It ignores the message's own values of
    /// the headers in SendHeaders. Throws MessageFormatException or InvalidDestinationException.
    const EncodedMessage& encode(const jms::Message& message, const SendHeaders& headers);

private:
    /// What a message's reserved properties ask for.
    struct Requests {
        const std::string* groupId = nullptr;
        std::optional<std::int32_t> groupSequence;
        std::optional<std::int32_t> ccsid;
        std::optional<std::int32_t> encoding;
        std::optional<wire::Chars<8>> format;
        bool hasUserProperties = false;
    };

    /// All that the RFH2 of a message depends on, if it has nothing of its own to say there.
    struct PlainHeader {
        jms::BodyType type;
        jms::Timestamp timestamp, expiration, deliveryTime;
        std::int32_t priority, persistence, encoding, ccsid;
        wire::Chars<8> format;

        bool operator==(const PlainHeader&) const = default;
    };

    void describe(const api::MessageData& data, const SendHeaders& headers);
    void describeReplyTo(const jms::Destination& replyTo);
    Requests readProperties(const jms::Message& message);
    void obey(const api::NamedValue& property, Requests& requests);
    void obeyGuardedFields(const api::MessageData& data, Requests& requests);
    void describeGroup(const Requests& requests);
    void encodeBody(const jms::Message& message, const Requests& requests);
    void addHeader(const jms::Message& message, const SendHeaders& headers, const Requests& requests);
    void writeHeader(const jms::Message& message, const SendHeaders& headers, const Requests& requests);
    void writeJmsFolder(const api::MessageData& data, const SendHeaders& headers, const Requests& requests);

    std::string anchor_;
    bool withRfh2_;
    bool writesDescriptor_;
    bool toTemporary_;
    api::MessageContext context_;
    std::int32_t ccsid_;
    std::int32_t encoding_;
    std::string destinationElement_;

    jms::Destination replyTo_;
    std::string replyToElement_;
    wire::Chars<48> replyQueue_;
    wire::Chars<48> replyQueueManager_;
    /// The descriptor that each message starts from. Its put time is that of `blankTime_`.
    wire::Descriptor blank_;
    std::int64_t blankTime_ = -1;

    Charsets charsets_;
    std::string header_;
    /// Set while `header_` can serve the next message that is alike.
    std::optional<PlainHeader> plainHeader_;
    std::string markup_;
    std::string converted_;
    EncodedMessage encoded_;
};

} // namespace orchard::mq
