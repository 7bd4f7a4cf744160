#pragma once

#include <orchard/jms/message.hpp>

namespace orchard::jms {

/// A body of UTF-8 text.
class ORCHARD_API TextMessage : public Message {
public:
    static constexpr BodyType bodyType = BodyType::Text;

    TextMessage() noexcept : Message{bodyType} {}
    explicit TextMessage(std::string text);

    /// Empty if no text was set, which hasText() tells from an empty text.
    std::string getText() const;
    bool hasText() const noexcept;
    void setText(std::string text);
};

/// A body that Java would deserialize. Here it is opaque bytes.
class ORCHARD_API ObjectMessage : public Message {
public:
    static constexpr BodyType bodyType = BodyType::Object;

    ObjectMessage() noexcept : Message{bodyType} {}
    explicit ObjectMessage(ByteView serialized);

    std::optional<Bytes> getObject() const;
    void setObject(ByteView serialized);
};

/// A body of untyped bytes; numbers are big-endian. It is write-only until reset(), and read-only after.
class ORCHARD_API BytesMessage : public Message {
public:
    static constexpr BodyType bodyType = BodyType::Bytes;

    BytesMessage() noexcept : Message{bodyType} {}
    explicit BytesMessage(ByteView bytes);

    /// Makes the body read-only and goes back to its start.
    void reset();
    std::int64_t getBodyLength() const;

    bool readBoolean();
    std::int8_t readByte();
    int readUnsignedByte();
    std::int16_t readShort();
    int readUnsignedShort();
    char16_t readChar();
    std::int32_t readInt();
    std::int64_t readLong();
    float readFloat();
    double readDouble();
    /// Reads what Java's writeUTF wrote: a 16-bit length, then modified UTF-8.
    std::string readUTF();
    /// Fills the buffer, or its first `length` bytes. Returns how many were copied, or -1 at the end.
    int readBytes(ByteBuffer buffer);
    int readBytes(ByteBuffer buffer, std::int64_t length);

    void writeBoolean(bool value);
    void writeByte(std::int8_t value);
    void writeShort(std::int16_t value);
    void writeChar(char16_t value);
    void writeInt(std::int32_t value);
    void writeLong(std::int64_t value);
    void writeFloat(float value);
    void writeDouble(double value);
    void writeUTF(std::string_view text);
    void writeBytes(ByteView bytes);
    void writeBytes(ByteView bytes, std::int64_t offset, std::int64_t length);
    void writeObject(const Value& value);
};

/// A body of named, typed values, which convert as properties do.
class ORCHARD_API MapMessage : public Message {
public:
    static constexpr BodyType bodyType = BodyType::Map;

    MapMessage() noexcept : Message{bodyType} {}
    explicit MapMessage(const ValueMap& entries);

    bool itemExists(std::string_view name) const;
    std::vector<std::string> getMapNames() const;

    bool getBoolean(std::string_view name) const;
    std::int8_t getByte(std::string_view name) const;
    std::int16_t getShort(std::string_view name) const;
    char16_t getChar(std::string_view name) const;
    std::int32_t getInt(std::string_view name) const;
    std::int64_t getLong(std::string_view name) const;
    float getFloat(std::string_view name) const;
    double getDouble(std::string_view name) const;
    std::optional<std::string> getString(std::string_view name) const;
    std::optional<Bytes> getBytes(std::string_view name) const;
    Value getObject(std::string_view name) const;

    void setBoolean(std::string_view name, bool value);
    void setByte(std::string_view name, std::int8_t value);
    void setShort(std::string_view name, std::int16_t value);
    void setChar(std::string_view name, char16_t value);
    void setInt(std::string_view name, std::int32_t value);
    void setLong(std::string_view name, std::int64_t value);
    void setFloat(std::string_view name, float value);
    void setDouble(std::string_view name, double value);
    void setString(std::string_view name, std::optional<std::string_view> value);
    void setBytes(std::string_view name, ByteView bytes);
    void setBytes(std::string_view name, ByteView bytes, std::int64_t offset, std::int64_t length);
    void setObject(std::string_view name, Value value);
};

/// A body of typed values in order, which convert as properties do. It is write-only until reset(), and
/// read-only after. A read that fails leaves the position where it was.
class ORCHARD_API StreamMessage : public Message {
public:
    static constexpr BodyType bodyType = BodyType::Stream;

    StreamMessage() noexcept : Message{bodyType} {}

    /// Makes the body read-only and goes back to its start.
    void reset();

    bool readBoolean();
    std::int8_t readByte();
    std::int16_t readShort();
    char16_t readChar();
    std::int32_t readInt();
    std::int64_t readLong();
    float readFloat();
    double readDouble();
    std::optional<std::string> readString();
    /// Reads a piece of a bytes field. Call it until it returns less than the buffer's size: -1 follows an exact
    /// fit and stands for null.
    int readBytes(ByteBuffer buffer);
    Value readObject();

    void writeBoolean(bool value);
    void writeByte(std::int8_t value);
    void writeShort(std::int16_t value);
    void writeChar(char16_t value);
    void writeInt(std::int32_t value);
    void writeLong(std::int64_t value);
    void writeFloat(float value);
    void writeDouble(double value);
    void writeString(std::optional<std::string_view> value);
    void writeBytes(ByteView bytes);
    void writeBytes(ByteView bytes, std::int64_t offset, std::int64_t length);
    void writeObject(Value value);
};

} // namespace orchard::jms
