#include "wire/segment.hpp"

#include "wire/delivery.hpp"

#include <zlib.h>

namespace orchard::wire {
namespace {

constexpr std::size_t lengthOffset = 4;
constexpr std::size_t compressionFlagFromEnd = 17;
constexpr std::size_t smallestWorthCompressing = 256;

bool carriesMessage(SegmentType type) {
    return type == SegmentType::Put || type == SegmentType::Put1 || type == SegmentType::AsyncMessage ||
           type == replyTo(SegmentType::Get) || type == SegmentType::Spi || type == replyTo(SegmentType::Spi);
}

} // namespace

std::string nameOf(SegmentType type) {
    static constexpr std::array controls{"INITIAL_DATA",  "RESYNC_DATA",   "RESET_DATA",       "MESSAGE_DATA",
                                         "STATUS_DATA",   "SECURITY_DATA", "PING_DATA",        "USERID_DATA",
                                         "HEARTBEAT",     "CONAUTH_INFO",  "RENEGOTIATE_DATA", "SOCKET_ACTION",
                                         "ASYNC_MESSAGE", "REQUEST_MSGS",  "NOTIFICATION"};
    static constexpr std::array calls{"MQCONN", "MQDISC", "MQOPEN", "MQCLOSE", "MQGET",  "MQPUT", "MQPUT1", "MQSET",
                                      "MQINQ",  "MQCMIT", "MQBACK", "SPI",     "MQSTAT", "MQSUB", "MQSUBRQ"};
    const auto code = static_cast<std::uint8_t>(type);
    const std::size_t index = code & 0xFU;
    if (index != 0 && code < 0x10) {
        return controls[index - 1];
    }
    if (index != 0 && code > 0x80 && code < 0xA0) {
        return std::string(calls[index - 1]) + (code > 0x90 ? "_REPLY" : "");
    }
    return "TYPE_" + toHex(std::string(1, static_cast<char>(code)));
}

void reserveForParts(std::string& out, std::size_t length) {
    // The headers of the shortest segments add less than an eighth.
    out.reserve(out.size() + length + length / 8);
}

CallHeader readCallHeader(Reader& reader) {
    reader.bytes(4); // a length in replies, but only a hint in calls
    return {static_cast<Completion>(reader.int32()), static_cast<Reason>(reader.int32()), reader.int32()};
}

SegmentWriter::SegmentWriter(std::string& out, const Framing& framing, const SegmentHeader& header)
    : Writer(out, framing.order, framing.ebcdic), framing_(framing), header_(header), start_(out.size()) {
    if (!framing.isShared) {
        header_.kind = HeaderKind::Plain;
    }
    writeHeader(header.flags);
}

SegmentWriter::SegmentWriter(std::string& out, const Framing& framing, const SegmentHeader& header,
                             const CallHeader& call)
    : SegmentWriter(out, framing, header) {
    hasCallHeader_ = true;
    int32(0);
    int32(static_cast<std::int32_t>(call.completion));
    int32(static_cast<std::int32_t>(call.reason));
    int32(call.handle);
}

SegmentWriter::~SegmentWriter() {
    if (!finished_) {
        buffer().resize(start_);
    }
}

void SegmentWriter::writeHeader(std::uint8_t flags) {
    // Built aside and appended once: this runs for every message.
    std::array<char, headerSize(HeaderKind::Conversation)> raw{'T', 'S', 'H', " CM"[static_cast<int>(header_.kind)]};
    char* next = raw.data() + 8;
    const auto put = [&next](auto value, ByteOrder valueOrder) {
        value = valueOrder == nativeOrder ? value : swapped(value);
        std::memcpy(next, &value, sizeof value);
        next += sizeof value;
    };
    if (header_.kind == HeaderKind::Conversation) {
        put(header_.conversation, ByteOrder::Big);
        put(header_.request, ByteOrder::Big);
    }
    *next++ = static_cast<char>(order());
    *next++ = static_cast<char>(header_.type);
    *next++ = static_cast<char>(flags);
    next += 1 + 8; // second flags, unit of work id
    put(std::int32_t{order() == ByteOrder::Little && !framing_.isStandardClient ? 0x222 : 0x111}, order());
    put(framing_.ccsid, order());
    bytes({raw.data(), headerSize(header_.kind)});
}

void SegmentWriter::endPart(std::size_t start) {
    const std::size_t bodyStart = start + headerSize(header_.kind);
    const std::size_t bodySize = position() - bodyStart;
    if (framing_.compression != 0 && carriesMessage(header_.type) && bodySize >= smallestWorthCompressing) {
        std::string packed(bodySize - 8, '\0');
        uLongf packedSize = packed.size();
        // Z_BUF_ERROR means that it would not get shorter, and then it travels as it is.
        if (compress2(reinterpret_cast<Bytef*>(packed.data()), &packedSize,
                      reinterpret_cast<const Bytef*>(buffer().data() + bodyStart), bodySize,
                      framing_.compression) == Z_OK) {
            buffer().resize(bodyStart);
            buffer()[bodyStart - compressionFlagFromEnd] = compressedFlag;
            integer(static_cast<std::uint32_t>(bodySize), ByteOrder::Big);
            bytes({packed.data(), packedSize});
        }
    }
    if (framing_.isStandardClient && framing_.isShared && (header_.flags & flag::last) != 0) {
        align(start);
    }
    patch(start + lengthOffset, position() - start, ByteOrder::Big);
}

void SegmentWriter::cutIntoParts() {
    // Each part of a delivery repeats its prefix, and counts the message data in that part.
    const bool isDelivery = header_.type == SegmentType::AsyncMessage;
    const std::size_t front = headerSize(header_.kind) + (isDelivery ? sizeof(DeliveryPrefix) : 0);
    const std::size_t room = framing_.maxSegment - front;

    // This works in place, because the segment may be huge. It is first moved back by the room that the parts' headers
    // need, so writing a part never overwrites what is still to be read.
    const std::size_t gap = ((position() - start_) / room + 1) * front;
    buffer().insert(start_, gap, '\0');
    Reader rest(std::string_view(buffer()).substr(start_ + gap + headerSize(header_.kind)), order());
    std::optional<DeliveryPrefix> prefix;
    std::size_t overhead = 0;
    if (isDelivery) {
        prefix = rest.read<DeliveryPrefix>();
        overhead = rest.rest().size() - static_cast<std::size_t>(prefix->partLength);
    }
    std::size_t end = start_;
    std::string segment;
    for (bool first = true; !rest.rest().empty(); first = false) {
        const std::string_view part = rest.bytes(std::min(rest.rest().size(), room));
        SegmentHeader header = header_;
        header.flags =
            (header_.flags & ~flag::whole) | (first ? flag::first : 0) | (rest.rest().empty() ? flag::last : 0);
        segment.clear();
        SegmentWriter writer(segment, framing_, header);
        if (prefix) {
            prefix->partLength = static_cast<std::int32_t>(part.size() - (first ? overhead : 0));
            writer.write(*prefix);
            ++prefix->partIndex;
        }
        writer.bytes(part);
        writer.finish();
        end += segment.copy(buffer().data() + end, segment.size());
    }
    buffer().resize(end);
}

void SegmentWriter::patchCallLength(std::size_t end) {
    if (const std::size_t bodyStart = start_ + headerSize(header_.kind); hasCallHeader_) {
        patch(bodyStart,
              framing_.isStandardClient ? end - start_ + replyGrowth()
                                        : headerSize(HeaderKind::Plain) + end - bodyStart,
              ByteOrder::Big);
    }
}

bool SegmentWriter::finishBefore(std::size_t length) {
    const std::size_t end = position() + length;
    finished_ = end - start_ <= framing_.maxSegment && framing_.compression == 0;
    if (finished_) {
        patchCallLength(end);
        patch(start_ + lengthOffset, end - start_, ByteOrder::Big);
    }
    return finished_;
}

void SegmentWriter::finish() {
    patchCallLength(position());
    if (position() - start_ > framing_.maxSegment) {
        cutIntoParts();
    } else {
        endPart(start_);
    }
    finished_ = true;
}

} // namespace orchard::wire
