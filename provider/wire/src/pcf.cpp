#include "wire/pcf.hpp"

#include "wire/options.hpp"

#include <fmt/core.h>

namespace orchard::wire::pcf {
namespace {

constexpr std::int32_t headerLength = 36;
constexpr std::int32_t integerStructure = 3, stringStructure = 4, groupStructure = 20, longStructure = 23;
constexpr int deepestGroup = 8;
/// Type, length and id, which every parameter starts with.
constexpr std::int32_t parameterStart = 12;

void write(Writer& writer, const Parameter& parameter) {
    const auto* text = std::get_if<std::string>(&parameter.value);
    const auto* wide = std::get_if<std::int64_t>(&parameter.value);
    const auto* group = std::get_if<Group>(&parameter.value);
    const std::size_t start = writer.position();
    writer.int32(text != nullptr    ? stringStructure
                 : wide != nullptr  ? longStructure
                 : group != nullptr ? groupStructure
                                    : integerStructure);
    const std::size_t lengthAt = writer.position();
    writer.int32(0);
    writer.int32(parameter.id);
    if (text != nullptr) {
        writer.int32(utf8);
        writer.counted(*text);
        writer.align(start);
    } else if (wide != nullptr) {
        writer.int32(0);
        writer.int64(*wide);
    } else if (group != nullptr) {
        writer.int32(static_cast<std::int32_t>(group->size()));
    } else {
        writer.int32(std::get<std::int32_t>(parameter.value));
    }
    writer.patch(lengthAt, writer.position() - start, writer.order());
    // A group's members follow it, outside its length.
    if (group != nullptr) {
        for (const Parameter& member : *group) {
            write(writer, member);
        }
    }
}

Parameter readParameter(Reader& reader, int depth) {
    const std::int32_t structure = reader.int32();
    const std::int32_t length = reader.int32();
    if (length < parameterStart) {
        throw WireError(fmt::format("a PCF parameter gives its length as {}", length));
    }
    Parameter parameter{.id = reader.int32()};
    Reader body(reader.bytes(static_cast<std::size_t>(length - parameterStart)), reader.order());
    if (structure == integerStructure) {
        parameter.value = body.int32();
    } else if (structure == stringStructure) {
        body.int32(); // its character set
        parameter.value = std::string(body.counted());
    } else if (structure == longStructure) {
        body.int32(); // reserved
        parameter.value = body.int64();
    } else if (structure == groupStructure) {
        if (depth == deepestGroup) {
            throw WireError(fmt::format("PCF groups are nested more than {} deep", deepestGroup));
        }
        Group members;
        for (auto left = static_cast<std::uint32_t>(body.int32()); left > 0; --left) {
            members.push_back(readParameter(reader, depth + 1));
        }
        parameter.value = std::move(members);
    }
    return parameter;
}

ByteOrder orderOf(std::string_view bytes) {
    for (const ByteOrder order : {ByteOrder::Big, ByteOrder::Little}) {
        if (bytes.size() >= headerLength && Reader(bytes.substr(4), order).int32() == headerLength) {
            return order;
        }
    }
    throw WireError("the message does not start with a PCF header");
}

} // namespace

std::string encode(const Message& message, ByteOrder order) {
    const auto isOfVersion3 = [](const Parameter& parameter) {
        return std::holds_alternative<std::int64_t>(parameter.value) || std::holds_alternative<Group>(parameter.value);
    };
    const std::int32_t version = std::ranges::any_of(message.parameters, isOfVersion3) ? 3 : 1;
    std::string bytes;
    Writer writer(bytes, order);
    for (const std::int32_t word :
         {message.type, headerLength, version, message.command, message.sequence, message.last ? 1 : 0,
          message.completion, message.reason, static_cast<std::int32_t>(message.parameters.size())}) {
        writer.int32(word);
    }
    for (const Parameter& parameter : message.parameters) {
        write(writer, parameter);
    }
    return bytes;
}

Message decode(std::string_view bytes) {
    Reader reader(bytes, orderOf(bytes));
    Message message;
    message.type = reader.int32();
    reader.int64(); // length and version
    message.command = reader.int32();
    message.sequence = reader.int32();
    message.last = reader.int32() != 0;
    message.completion = reader.int32();
    message.reason = reader.int32();
    for (auto left = static_cast<std::uint32_t>(reader.int32()); left > 0; --left) {
        message.parameters.push_back(readParameter(reader, 0));
    }
    return message;
}

} // namespace orchard::wire::pcf
