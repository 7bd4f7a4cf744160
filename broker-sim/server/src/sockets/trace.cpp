#include "sockets/trace.hpp"

#include "core/base/limits.hpp"

namespace orchard::server {
namespace {

constexpr std::size_t mostBytesShown = 2048;
constexpr std::size_t bytesInLine = 32;

/// It can hold a login, a multicast key, or a message, which may be a command with a password's hash.
bool isPrivate(wire::SegmentType type) {
    using enum wire::SegmentType;
    return type == Credentials || type == UserId || type == Put || type == Put1 || type == Spi || type == Message ||
           type == AsyncMessage || type == replyTo(Get) || type == replyTo(Spi);
}

std::string dumpLine(std::size_t offset, std::string_view bytes) {
    std::string line = fmt::format("{:6}", offset);
    for (std::size_t word = 0; word < bytes.size(); word += 4) {
        line.append(" ").append(wire::toHex(bytes.substr(word, 4), false));
    }
    line.resize(8 + bytesInLine / 4 * 9, ' ');
    for (const char byte : bytes) {
        line += byte >= ' ' && byte <= '~' ? byte : '.';
    }
    return line;
}

} // namespace

Trace::Trace(core::Log log, std::uint64_t socketNumber)
    : log_(std::move(log)), socketNumber_(socketNumber), outgoing_(2 * core::limits::messageLength) {}

void Trace::sent(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::span<char> space = outgoing_.space();
        const std::size_t count = bytes.copy(space.data(), space.size());
        outgoing_.filled(count);
        bytes.remove_prefix(count);
        while (const std::optional<wire::Segment> segment = outgoing_.next()) {
            write("->", *segment);
        }
    }
}

void Trace::write(std::string_view arrow, const wire::Segment& segment) const {
    const wire::SegmentHeader& header = segment.header;
    log_(core::Severity::Info, fmt::format("socket {} {} {} conversation {} request {} flags {:02X} length {}",
                                           socketNumber_, arrow, wire::nameOf(header.type), header.conversation,
                                           header.request, header.flags, segment.body.size()));
    const std::string_view shown = segment.body.substr(0, isPrivate(header.type) ? 0 : mostBytesShown);
    for (std::size_t offset = 0; offset < shown.size(); offset += bytesInLine) {
        log_(core::Severity::Info, dumpLine(offset, shown.substr(offset, bytesInLine)));
    }
}

} // namespace orchard::server
