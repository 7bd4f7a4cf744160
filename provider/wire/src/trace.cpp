#include "wire/trace.hpp"

#include "wire/spi.hpp"

#include <fmt/core.h>

namespace orchard::wire {
namespace {

constexpr std::size_t mostBytesShown = 2048;
constexpr std::size_t bytesInLine = 32;
constexpr std::size_t callHeaderSize = 16;
constexpr std::size_t longestTracedCall = 200 << 20;

bool isPlainVerb(const Segment& segment) {
    if (segment.body.size() < callHeaderSize + sizeof(spi::Verb)) {
        return false;
    }
    const auto verb = static_cast<spi::Verb>(Reader(segment.body.substr(callHeaderSize), segment.order).int32());
    return verb == spi::Verb::Query || verb == spi::Verb::Open || verb == spi::Verb::Subscribe;
}

/// What is left out can be a login, a user's name, a multicast key, or a message, which may be a command with a
/// password's hash.
std::size_t bytesToShow(const Segment& segment) {
    constexpr std::size_t frontOfDelivery = 54;
    using enum SegmentType;
    const SegmentType type = segment.header.type;
    const auto isEitherWay = [type](SegmentType call) { return type == call || type == replyTo(call); };
    if (type == Credentials || type == UserId || type == Message) {
        return 0;
    }
    if (isEitherWay(Put) || isEitherWay(Put1) || type == replyTo(Get) || (isEitherWay(Spi) && !isPlainVerb(segment))) {
        return callHeaderSize;
    }
    return type == AsyncMessage ? frontOfDelivery : mostBytesShown;
}

std::string dumpLine(std::size_t offset, std::string_view bytes) {
    std::string line = fmt::format("{:6}", offset);
    for (std::size_t word = 0; word < bytes.size(); word += 4) {
        line += ' ';
        line += toHex(bytes.substr(word, 4), false);
    }
    line.resize(8 + bytesInLine / 4 * 9, ' ');
    for (const char byte : bytes) {
        line += byte >= ' ' && byte <= '~' ? byte : '.';
    }
    return line;
}

} // namespace

Trace::Trace(Sink sink, std::uint64_t socketNumber)
    : sink_(std::move(sink)), socketNumber_(socketNumber), outgoing_(longestTracedCall) {}

void Trace::sent(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::span<char> space = outgoing_.space();
        const std::size_t count = bytes.copy(space.data(), space.size());
        outgoing_.filled(count);
        bytes.remove_prefix(count);
        while (const std::optional<Segment> segment = outgoing_.next()) {
            write("->", *segment);
        }
    }
}

void Trace::write(std::string_view arrow, const Segment& segment) const {
    const SegmentHeader& header = segment.header;
    std::string line =
        fmt::format("socket {} {} {} conversation {} request {} flags {:02X} length {}", socketNumber_, arrow,
                    nameOf(header.type), header.conversation, header.request, header.flags, segment.body.size());
    if (Reader reader = segment.reader(); isCall(header.type) && segment.body.size() >= callHeaderSize) {
        const CallHeader call = readCallHeader(reader);
        line += fmt::format(" handle {}", call.handle);
        line += call.reason != Reason::None ? " reason " + describe(call.reason) : "";
    }
    sink_(line);
    const std::string_view shown = segment.body.substr(0, bytesToShow(segment));
    for (std::size_t offset = 0; offset < shown.size(); offset += bytesInLine) {
        sink_(dumpLine(offset, shown.substr(offset, bytesInLine)));
    }
}

} // namespace orchard::wire
