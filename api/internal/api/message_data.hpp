#pragma once

#include <orchard/jms/message_kinds.hpp>

#include <array>

namespace orchard::api {

using RawId = std::array<std::uint8_t, 24>;

/// A message or correlation id: absent, MQ's 24 bytes (shown as `ID:` and 48 hex digits), or any other text.
class Identifier {
public:
    Identifier() = default;
    Identifier(const RawId& raw) : value_{raw} {}
    /// `ID:` and 48 lower-case hex digits is kept as bytes, so that text() always returns what was given.
    explicit Identifier(std::string_view text);

    bool isSet() const noexcept { return value_.index() != 0; }
    /// Null unless the id is 24 bytes.
    const RawId* raw() const noexcept { return std::get_if<RawId>(&value_); }
    /// Empty if the id is absent.
    std::string text() const;

private:
    std::variant<std::monostate, RawId, std::string> value_;
};

enum class Settlement { Acknowledged, Rejected };

/// In IndividualAcknowledge mode, what a provider knows a delivery by. The copies of a message share it.
struct DeliveryTag {
    virtual ~DeliveryTag() = default;
    /// Guarded by the session's lock.
    std::optional<Settlement> settlement;
};

/// Carries out Message::acknowledge() and reject(). Once the acknowledger is gone, they throw IllegalStateException.
class Acknowledger {
public:
    virtual ~Acknowledger() = default;
    virtual void acknowledge() = 0;
    virtual void settle(DeliveryTag& tag, Settlement settlement) = 0;
};

struct NamedValue {
    std::string name;
    jms::Value value;
};

/// How the numbers of a bytes body are stored, from MQ's encoding word.
struct NumberEncoding {
    static constexpr std::int32_t normal = 273;

    std::int32_t word = normal;

    bool reverses(bool floating) const noexcept { return ((floating ? word >> 8 : word) & 0xF) == 2; }
    /// Throws MessageFormatException if floating-point numbers are System/390's.
    void requireIeee() const;
};

/// Where a number was written, so that a send can give it the destination's byte order.
struct NumberPlace {
    std::size_t offset;
    std::uint8_t size;
    bool floating;
};

/// What a message holds. The kind of its body is Message::getBodyType().
struct MessageData {
    Identifier messageId;
    Identifier correlationId;
    std::optional<jms::Destination> destination;
    std::optional<jms::Destination> replyTo;
    std::optional<std::string> type;
    jms::Timestamp timestamp;
    jms::Timestamp expiration;
    jms::Timestamp deliveryTime;
    jms::DeliveryMode deliveryMode = jms::Message::defaultDeliveryMode;
    int priority = jms::Message::defaultPriority;
    bool redelivered = false;
    /// Above 0 it shows as the property JMSXDeliveryCount, so `properties` needs no entry for that.
    std::int32_t deliveryCount = 0;
    /// Each name occurs once.
    std::vector<NamedValue> properties;
    /// Properties that many received messages share, such as JMSXUserID. None of them is also in `properties`.
    std::shared_ptr<const std::vector<NamedValue>> providerProperties;

    /// The body of a text (UTF-8), bytes or object message.
    std::string body;
    /// A text or object body is null, not empty, while `body` is empty and this is false.
    bool bodySet = false;
    /// The byte order of a bytes body. A body that is being written is always big-endian.
    NumberEncoding encoding;
    std::vector<NumberPlace> numbers;
    std::map<std::string, jms::Value, std::less<>> map;
    std::vector<jms::Value> stream;

    /// Empty unless the message was received.
    std::weak_ptr<Acknowledger> acknowledger;
    /// Null unless it was received in IndividualAcknowledge mode.
    std::shared_ptr<DeliveryTag> tag;

    const jms::Value* findProperty(std::string_view name) const noexcept;
    /// Adds or replaces a property, with no check of its name or type.
    void setProperty(std::string_view name, jms::Value value);
};

/// Gives the library access to a message's private data.
struct MessageAccess {
    static const MessageData& data(const jms::Message& message) noexcept;
    /// Copies the content first if another message shares it. Read-only states do not apply.
    static MessageData& edit(jms::Message& message);

    /// An empty message whose body and properties are read-only to the application. Fill it through edit().
    /// One that cannot be decoded is given as BodyType::Bytes, holding all that arrived.
    static jms::Message received(jms::BodyType type) noexcept;
    /// Makes a bytes or stream body readable from its start, as reset() does. Other kinds stay as they are.
    static void resetBody(jms::Message& message) noexcept;

    /// Returns whether they were.
    static bool setPropertiesReadOnly(jms::Message& message, bool readOnly) noexcept;

    /// These throw unless the message has this kind of body, and it may be written or read.
    static MessageData& writableBody(jms::Message& message, jms::BodyType type);
    static const MessageData& readableBody(const jms::Message& message, jms::BodyType type);

    struct Cursor {
        std::size_t& position;
        std::size_t& fieldOffset;
        bool& insideField;
    };
    static Cursor cursor(jms::Message& message) noexcept;
};

} // namespace orchard::api
