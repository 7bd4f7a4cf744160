#pragma once

#include <orchard/jms/destination.hpp>

#include <optional>
#include <utility>

namespace orchard::api {
struct MessageAccess;
struct SharedMessage;
} // namespace orchard::api

namespace orchard::jms {

/// Which kind a message is. None is a plain Message, which has only headers and properties.
enum class BodyType : std::uint8_t { None, Text, Bytes, Map, Stream, Object };

/// Headers, properties and perhaps a body. A value: copies share their content until one of them is changed,
/// and each has its own read position. Different copies may be used on different threads.
class ORCHARD_API Message {
public:
    static constexpr DeliveryMode defaultDeliveryMode = DeliveryMode::Persistent;
    static constexpr int defaultPriority = 4;

    /// A message without a body.
    Message() noexcept = default;
    Message(const Message& other) noexcept;
    Message(Message&& other) noexcept;
    Message& operator=(Message other) noexcept;
    ~Message();

    BodyType getBodyType() const noexcept { return state_.type; }

    template <std::derived_from<Message> T>
    bool is() const noexcept {
        if constexpr (std::same_as<T, Message>) {
            return true;
        } else {
            return state_.type == T::bodyType;
        }
    }

    /// This very message as its own kind, so reading through the result moves this message's position.
    /// Throws MessageFormatException unless is<T>().
    template <std::derived_from<Message> T>
    T& as() & {
        return const_cast<T&>(std::as_const(*this).template as<T>());
    }
    template <std::derived_from<Message> T>
    const T& as() const& {
        static_assert(sizeof(T) == sizeof(Message), "the kinds of message add operations, never state");
        if constexpr (!std::same_as<T, Message>) {
            requireType(T::bodyType);
        }
        return static_cast<const T&>(*this);
    }
    template <std::derived_from<Message> T>
    T as() && {
        return std::move(as<T>());
    }

    /// The whole body: std::string for text, ValueMap for a map, and a vector of bytes for bytes or an object.
    /// No body gives an empty T; ask for std::optional<T> to tell that from an empty body.
    /// Throws MessageFormatException unless isBodyAssignableTo<T>().
    template <class T>
    T getBody() const;
    /// The same. It also leaves a BytesMessage reset.
    template <class T>
    T getBody() {
        T body = std::as_const(*this).template getBody<T>();
        if (state_.type == BodyType::Bytes) {
            rewind();
        }
        return body;
    }
    template <class T>
    bool isBodyAssignableTo() const noexcept;

    /// Empties the body and makes it writable.
    void clearBody();
    /// In ClientAcknowledge mode, acknowledges everything that the session has delivered so far.
    /// In IndividualAcknowledge mode, acknowledges this message alone, and is safe from any thread.
    void acknowledge() const;
    /// In IndividualAcknowledge mode, gives this message back as failed, so that it comes again.
    /// Throws IllegalStateException in any other mode.
    void reject() const;

    // A send sets every header but the correlation id, the reply address and the type, whatever was set before.

    /// Begins with `ID:`. Empty until the message is sent.
    std::string getJMSMessageID() const;
    void setJMSMessageID(std::string_view id);
    Timestamp getJMSTimestamp() const noexcept;
    void setJMSTimestamp(Timestamp time);
    std::optional<std::string> getJMSCorrelationID() const;
    void setJMSCorrelationID(std::optional<std::string_view> id);
    /// The bytes of an `ID:` followed by hex digits, else those of the text.
    std::optional<Bytes> getJMSCorrelationIDAsBytes() const;
    /// At most 24 bytes; fewer are padded with zeros.
    void setJMSCorrelationIDAsBytes(ByteView id);
    std::optional<Destination> getJMSReplyTo() const;
    void setJMSReplyTo(std::optional<Destination> destination);
    std::optional<Destination> getJMSDestination() const;
    void setJMSDestination(std::optional<Destination> destination);
    DeliveryMode getJMSDeliveryMode() const noexcept;
    void setJMSDeliveryMode(DeliveryMode mode);
    bool getJMSRedelivered() const noexcept;
    void setJMSRedelivered(bool redelivered);
    std::optional<std::string> getJMSType() const;
    void setJMSType(std::optional<std::string_view> type);
    /// Timestamp{} if the message never expires.
    Timestamp getJMSExpiration() const noexcept;
    void setJMSExpiration(Timestamp time);
    Timestamp getJMSDeliveryTime() const noexcept;
    void setJMSDeliveryTime(Timestamp time);
    int getJMSPriority() const noexcept;
    void setJMSPriority(int priority);

    /// Removes all properties and makes them writable.
    void clearProperties();
    bool propertyExists(std::string_view name) const;
    std::vector<std::string> getPropertyNames() const;

    /// These convert as JMS allows, else throw MessageFormatException. A missing property reads as false or nothing;
    /// as an integer it throws NumberFormatException, and as a float or double NullPointerException.
    bool getBooleanProperty(std::string_view name) const;
    std::int8_t getByteProperty(std::string_view name) const;
    std::int16_t getShortProperty(std::string_view name) const;
    std::int32_t getIntProperty(std::string_view name) const;
    std::int64_t getLongProperty(std::string_view name) const;
    float getFloatProperty(std::string_view name) const;
    double getDoubleProperty(std::string_view name) const;
    std::optional<std::string> getStringProperty(std::string_view name) const;
    Value getObjectProperty(std::string_view name) const;

    /// A received message's properties are read-only until clearProperties().
    void setBooleanProperty(std::string_view name, bool value);
    void setByteProperty(std::string_view name, std::int8_t value);
    void setShortProperty(std::string_view name, std::int16_t value);
    void setIntProperty(std::string_view name, std::int32_t value);
    void setLongProperty(std::string_view name, std::int64_t value);
    void setFloatProperty(std::string_view name, float value);
    void setDoubleProperty(std::string_view name, double value);
    void setStringProperty(std::string_view name, std::optional<std::string_view> value);
    void setObjectProperty(std::string_view name, Value value);

protected:
    explicit Message(BodyType type) noexcept : state_{.type = type} {}

private:
    friend struct api::MessageAccess;

    template <class T>
    struct IsOptional : std::false_type {};
    template <class T>
    struct IsOptional<std::optional<T>> : std::true_type {};

    /// The kind of body that a C++ type stands for; None if there is no such kind.
    template <class T>
    static constexpr BodyType typeFor() noexcept {
        if constexpr (IsOptional<T>::value) {
            return typeFor<typename T::value_type>();
        } else if constexpr (std::same_as<T, std::string>) {
            return BodyType::Text;
        } else if constexpr (std::same_as<T, ValueMap>) {
            return BodyType::Map;
        } else {
            return ByteRange<T> ? BodyType::Bytes : BodyType::None;
        }
    }

    // The templates above call these, so they are exported.
    void requireType(BodyType type) const;
    bool hasBody() const noexcept;
    bool bodyReadsAs(BodyType type) const noexcept;
    void requireBodyReadsAs(BodyType type) const;
    std::string_view bodyBytes() const noexcept;
    ValueMap bodyMap() const;
    void rewind() noexcept;

    /// What each copy has for itself.
    struct State {
        std::size_t position = 0;    // Bytes read, or stream values read.
        std::size_t fieldOffset = 0; // Bytes read of a stream value that is being read in pieces.
        BodyType type = BodyType::None;
        bool insideField = false;
        bool bodyReadOnly = false;
        bool propertiesReadOnly = false;
    };

    api::SharedMessage* shared_ = nullptr; // Null until something is set.
    State state_;
};

template <class T>
bool Message::isBodyAssignableTo() const noexcept {
    return bodyReadsAs(typeFor<T>());
}

template <class T>
T Message::getBody() const {
    static_assert(typeFor<T>() != BodyType::None, "a body is a std::string, a jms::ValueMap or a vector of bytes");
    static_assert(!std::is_trivially_copyable_v<T>, "ask for a type that owns its bytes");
    requireBodyReadsAs(typeFor<T>());
    if (!hasBody()) {
        return T{};
    }
    if constexpr (IsOptional<T>::value) {
        return getBody<typename T::value_type>();
    } else if constexpr (std::same_as<T, ValueMap>) {
        return bodyMap();
    } else {
        const std::string_view bytes = bodyBytes();
        const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
        return T(first, first + bytes.size());
    }
}

} // namespace orchard::jms
