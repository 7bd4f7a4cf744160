#include "wire/pcf.hpp"

#include "wire/charset.hpp"

#include <fmt/core.h>

namespace orchard::wire::pcf {
namespace {

constexpr std::int32_t headerLength = 36;
constexpr int deepestGroup = 8;
/// Type, length and id, which every parameter starts with.
constexpr std::int32_t parameterStart = 12;

enum Structure : std::int32_t {
    Integer = 3,
    String = 4,
    IntegerList = 5,
    StringList = 6,
    ByteString = 9,
    IntegerFilter = 13,
    StringFilter = 14,
    BytesFilter = 15,
    Grouping = 20,
    Long = 23,
    LongList = 25,
};

/// In the order of the alternatives of a parameter, and then of a filter.
constexpr std::array structures{Integer,  String,     Long,          Grouping,     IntegerList, StringList,
                                LongList, ByteString, IntegerFilter, StringFilter, BytesFilter};

class ParameterWriter {
public:
    ParameterWriter(Writer& writer, std::int32_t ccsid) : writer_(writer), ccsid_(ccsid) {}

    void write(const Parameter& parameter) {
        const auto* filter = std::get_if<Filter>(&parameter.value);
        const std::size_t start = writer_.position();
        writer_.int32(structures.at(parameter.value.index() + (filter != nullptr ? filter->value.index() : 0)));
        writer_.int32(0);
        writer_.int32(parameter.id);
        std::visit([this](const auto& value) { this->writeValue(value); }, parameter.value);
        writer_.align(start);
        writer_.patch(start + sizeof(std::int32_t), writer_.position() - start, writer_.order());
        // A group's members follow it, outside its length.
        if (const auto* group = std::get_if<Group>(&parameter.value)) {
            std::ranges::for_each(*group, [this](const Parameter& member) { write(member); });
        }
    }

private:
    std::string converted(std::string_view text) {
        std::string bytes(text);
        if (ccsid_ != utf8) {
            transcoder_.fromUtf8(text, ccsid_, bigEndianEncoding, bytes);
        }
        return bytes;
    }

    void writeCount(std::size_t count) { writer_.int32(static_cast<std::int32_t>(count)); }
    void writeValue(std::int32_t number) { writer_.int32(number); }
    void writeValue(std::int64_t number) {
        writer_.int32(0);
        writer_.int64(number);
    }
    void writeValue(const std::string& text) {
        writer_.int32(ccsid_);
        writer_.counted(converted(text));
    }
    void writeValue(const Bytes& value) { writer_.counted(value.bytes); }
    void writeValue(const Group& group) { writeCount(group.size()); }
    template <std::integral Number>
    void writeValue(const std::vector<Number>& numbers) {
        writeCount(numbers.size());
        std::ranges::for_each(numbers, [this](Number each) { writer_.integer(each, writer_.order()); });
    }
    void writeValue(Strings items) {
        std::size_t longest = 0;
        for (std::string& item : items) {
            item = converted(item);
            longest = std::max(longest, item.size());
        }
        writer_.int32(ccsid_);
        writeCount(items.size());
        writeCount(longest);
        const char blank = converted(" ").back();
        for (const std::string& item : items) {
            writer_.bytes(item);
            writer_.fill(longest - item.size(), blank);
        }
    }
    void writeValue(const Filter& filter) {
        writer_.int32(filter.comparison);
        std::visit([this](const auto& value) { this->writeValue(value); }, filter.value);
    }

    Writer& writer_;
    std::int32_t ccsid_;
    Transcoder transcoder_;
};

Reason lengthErrorOf(std::int32_t structure) {
    switch (structure) {
    case Integer:
    case Long:
        return Reason::CfinLengthError;
    case String:
        return Reason::CfstLengthError;
    case IntegerList:
    case LongList:
        return Reason::CfilLengthError;
    case StringList:
        return Reason::CfslLengthError;
    case ByteString:
        return Reason::CfbsLengthError;
    case IntegerFilter:
        return Reason::CfifLengthError;
    case StringFilter:
        return Reason::CfsfLengthError;
    case BytesFilter:
        return Reason::CfbfLengthError;
    case Grouping:
        return Reason::CfgrLengthError;
    default:
        throw FormatError(Reason::StructureTypeError, fmt::format("PCF has no structure of type {}", structure));
    }
}

class ParameterReader {
public:
    ParameterReader(Reader& reader, std::int32_t ccsid) : reader_(reader), ccsid_(ccsid) {}

    Group read(std::int32_t count, int depth = 0) {
        if (count < 0 || depth > deepestGroup) {
            throw FormatError(Reason::CfhParmCountError,
                              count < 0 ? fmt::format("the PCF gives {} as a number of parameters", count)
                                        : fmt::format("PCF groups are nested more than {} deep", deepestGroup));
        }
        Group parameters;
        for (; count > 0; --count) {
            parameters.push_back(readOne(depth));
        }
        return parameters;
    }

private:
    Parameter readOne(int depth) {
        if (reader_.rest().size() < parameterStart) {
            throw FormatError(Reason::MsgLengthError, "the PCF ends before its last parameter");
        }
        const std::int32_t structure = reader_.int32();
        const std::int32_t length = reader_.int32();
        const std::int32_t id = reader_.int32();
        const Reason ifWrong = lengthErrorOf(structure);
        try {
            if (length >= parameterStart) {
                Reader body(reader_.bytes(static_cast<std::size_t>(length - parameterStart)), reader_.order());
                return {id, readValue(structure, body, depth)};
            }
        } catch (const FormatError&) {
            throw;
        } catch (const CharsetError& error) {
            throw FormatError(Reason::CcsidError, fmt::format("PCF parameter {}: {}", id, error.what()));
        } catch (const WireError&) {
            // Its content does not fit into it, or it does not fit into the message.
        }
        throw FormatError(ifWrong, fmt::format("PCF parameter {} gives its length as {}", id, length));
    }

    decltype(Parameter::value) readValue(std::int32_t structure, Reader& body, int depth) {
        switch (structure) {
        case Integer:
            return body.int32();
        case Long:
            body.int32(); // reserved
            return body.int64();
        case String:
            return readString(body);
        case IntegerList:
            return readNumbers<std::int32_t>(body);
        case LongList:
            return readNumbers<std::int64_t>(body);
        case StringList:
            return readStrings(body);
        case ByteString:
            return Bytes{std::string(body.counted())};
        case IntegerFilter:
            return Filter{body.int32(), body.int32()};
        case StringFilter:
            return Filter{body.int32(), readString(body)};
        case BytesFilter:
            return Filter{body.int32(), Bytes{std::string(body.counted())}};
        default:
            return read(body.int32(), depth + 1);
        }
    }

    std::string inUtf8(std::string_view bytes, std::int32_t ccsid) {
        ccsid = ccsid > 0 ? ccsid : ccsid_;
        std::string text(bytes);
        if (ccsid > 0 && ccsid != utf8) {
            transcoder_.toUtf8(bytes, ccsid, bigEndianEncoding, text);
        }
        return text;
    }

    std::string readString(Reader& body) {
        const std::int32_t ccsid = body.int32();
        const std::int32_t length = body.int32();
        if (length < 0 || std::cmp_greater(length, body.rest().size())) {
            throw FormatError(Reason::CfstStringLengthErr, fmt::format("a PCF string gives its length as {}", length));
        }
        return inUtf8(body.bytes(static_cast<std::size_t>(length)), ccsid);
    }

    template <class Number>
    static std::vector<Number> readNumbers(Reader& body) {
        const std::int32_t count = body.int32();
        if (count < 0 || std::cmp_greater(count, body.rest().size() / sizeof(Number))) {
            throw FormatError(Reason::CfilCountError, fmt::format("a PCF list gives its count as {}", count));
        }
        std::vector<Number> numbers(static_cast<std::size_t>(count));
        std::ranges::generate(numbers, [&body] { return body.integer<Number>(body.order()); });
        return numbers;
    }

    Strings readStrings(Reader& body) {
        const std::int32_t ccsid = body.int32();
        const std::int32_t count = body.int32();
        const auto length = body.integer<std::uint32_t>(body.order());
        // Empty strings take no room, so there may be only a few of them.
        if (count < 0 || std::cmp_greater(count, length > 0 ? body.rest().size() / length : parameterStart)) {
            throw FormatError(Reason::CfslCountError, fmt::format("a PCF list gives its count as {}", count));
        }
        Strings items(static_cast<std::size_t>(count));
        std::ranges::generate(items, [&] { return inUtf8(body.bytes(length), ccsid); });
        return items;
    }

    Reader& reader_;
    std::int32_t ccsid_;
    Transcoder transcoder_;
};

ByteOrder orderOf(std::string_view bytes) {
    for (const ByteOrder order : {ByteOrder::Big, ByteOrder::Little}) {
        if (bytes.size() >= headerLength && Reader(bytes.substr(4), order).int32() == headerLength) {
            return order;
        }
    }
    throw FormatError(bytes.size() < headerLength ? Reason::MsgLengthError : Reason::CfhLengthError,
                      "the message does not start with a PCF header");
}

} // namespace

std::string encode(const Message& message, ByteOrder order, std::int32_t ccsid) {
    const auto isOfVersion1 = [](const Parameter& parameter) {
        const Structure structure = structures.at(parameter.value.index());
        return structure >= Integer && structure <= StringList;
    };
    const std::int32_t version = std::ranges::all_of(message.parameters, isOfVersion1) ? 1 : 3;
    std::string bytes;
    Writer writer(bytes, order);
    for (const std::int32_t word :
         {message.type, headerLength, version, message.command, message.sequence, message.last ? 1 : 0,
          message.completion, message.reason, static_cast<std::int32_t>(message.parameters.size())}) {
        writer.int32(word);
    }
    ParameterWriter parameters(writer, ccsid);
    std::ranges::for_each(message.parameters, [&parameters](const Parameter& each) { parameters.write(each); });
    return bytes;
}

Message decode(std::string_view bytes, std::int32_t ccsid) {
    Reader reader(bytes, orderOf(bytes));
    Message message;
    message.type = reader.int32();
    reader.int32(); // its length
    if (const std::int32_t version = reader.int32(); version < 1 || version > 3) {
        throw FormatError(Reason::CfhVersionError, fmt::format("the PCF header has version {}", version));
    }
    message.command = reader.int32();
    message.sequence = reader.int32();
    const std::int32_t control = reader.int32();
    if (control != 0 && control != 1) {
        throw FormatError(Reason::CfhControlError, fmt::format("the PCF header has the control value {}", control));
    }
    message.last = control == 1;
    message.completion = reader.int32();
    message.reason = reader.int32();
    message.parameters = ParameterReader(reader, ccsid).read(reader.int32());
    return message;
}

bool isFormat(std::string_view name) {
    return name == format::pcf || name == format::admin || name == format::event;
}

} // namespace orchard::wire::pcf
