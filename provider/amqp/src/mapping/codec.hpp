#pragma once

#include <orchard/jms/types.hpp>
#include <wire/bytes.hpp>

/// AMQP's encoding of values, for the content of messages. Proton's own holds at most 65,535 values, which a map or
/// stream may pass, and follows nesting by recursion.
namespace orchard::amqp {

/// The numbers of the described types that Orchard reads or writes.
enum class Descriptor : std::uint8_t {
    None = 0,
    Accepted = 0x24,
    Declare = 0x31,
    Discharge = 0x32,
    Declared = 0x33,
    TransactionalState = 0x34,
    Header = 0x70,
    DeliveryAnnotations,
    MessageAnnotations,
    Properties,
    ApplicationProperties,
    Data,
    Sequence,
    Value,
    Footer,
    Other = 0xFF,
};

/// Appends values to a string.
class Writer {
public:
    explicit Writer(std::string& out) : out_{out, wire::ByteOrder::Big} {}

    /// Describes the value that follows.
    void describe(Descriptor descriptor);
    void null() { code(0x40); }
    void unsignedByte(std::uint8_t value) { number(0x50, value); }
    void unsignedInt(std::uint32_t value) { number(0x70, value); }
    void unsignedLong(std::uint64_t value) { number(0x80, value); }
    void timestamp(jms::Timestamp time) { number(0x83, std::int64_t{time.time_since_epoch().count()}); }
    /// Of 16 bytes.
    void uuid(std::string_view bytes);
    void binary(std::string_view bytes) { sized(0xA0, bytes); }
    void symbol(std::string_view name) { sized(0xA3, name); }
    /// These two throw MessageFormatException for text that is not Unicode, and call it `what`.
    void string(std::string_view text, std::string_view what);
    void value(const jms::Value& value, std::string_view what);

    /// What is written up to end() is the content. Neither may be nested in the other.
    void beginList() { begin(0xD0); }
    void beginMap() { begin(0xD1); }
    void end();

private:
    void code(std::uint8_t formatCode);
    void sized(std::uint8_t shortCode, std::string_view bytes);
    void begin(std::uint8_t formatCode);
    void number(std::uint8_t formatCode, std::integral auto value) {
        code(formatCode);
        out_.integer(value, wire::ByteOrder::Big);
    }

    wire::Writer out_;
    std::size_t opening_ = 0;
    std::uint32_t count_ = 0;
};

class Reader;

/// One encoded value. It refers to the bytes that it was read from.
struct Item {
    Descriptor descriptor = Descriptor::None;
    std::uint8_t code = 0x40;
    /// What follows the format code and the size.
    std::string_view bytes;

    bool isNull() const { return code == 0x40; }
    bool isUuid() const { return code == 0x98; }
    bool isUnsignedLong() const { return code == 0x44 || code == 0x53 || code == 0x80; }
    bool isBinary() const { return code == 0xA0 || code == 0xB0; }
    /// A string or a symbol.
    bool isText() const { return code == 0xA1 || code == 0xB1 || code == 0xA3 || code == 0xB3; }
    bool isList() const { return code == 0x45 || code == 0xC0 || code == 0xD0; }
    bool isMap() const { return code == 0xC1 || code == 0xD1; }

    /// Of any integer, boolean or timestamp. An unsigned long keeps its bits.
    std::optional<std::int64_t> integer() const;

    // These throw wire::WireError if the item is of no such kind.

    /// Valid UTF-8.
    std::string_view text() const;
    /// An unsigned number takes the next wider type, a timestamp is a long, and a symbol or UUID a string.
    jms::Value value() const;
    /// Of a list, or the keys and values of a map in turn.
    Reader elements() const;
};

/// Reads values one after another, without looking into them. Throws wire::WireError.
class Reader {
public:
    explicit Reader(std::string_view bytes) : input_{bytes, wire::ByteOrder::Big} {}

    bool atEnd() const { return input_.rest().empty(); }
    /// Null past the end, as the fields that a list leaves out are.
    Item next();

private:
    Item plain(std::uint8_t code);

    wire::Reader input_;
};

/// 16 bytes in the usual groups of hex digits.
std::string uuidText(std::string_view bytes);

} // namespace orchard::amqp
