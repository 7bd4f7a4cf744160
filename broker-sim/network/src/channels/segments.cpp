#include "channels/segments.hpp"

#include <fmt/core.h>

namespace orchard::network {
namespace {

constexpr std::uint8_t sequencesMessages = 0x01, splitsMessages = 0x04;
constexpr std::uint8_t fastMessages = 0x02;
constexpr std::size_t smallestSegment = 1024;
constexpr std::string_view extensionFormat = "MQHMDE";

/// MSH: starts each segment of a message.
struct PartHeader {
    wire::Chars<4> id{"MSH"};
    std::int32_t number = 0;
    std::int32_t partLength = 0;
    std::int32_t partIndex = 0;
    std::int32_t wholeLength = 0;
    void integers(auto f) { f(number, partLength, partIndex, wholeLength); }
};

/// MQXQH, up to the descriptor of version 1 that ends it.
struct TransmissionHeader {
    static constexpr std::array<std::size_t, 1> sizes{104};
    wire::Chars<4> id{"XQH"};
    std::int32_t version = 1;
    wire::Chars<48> queue;
    wire::Chars<48> queueManager;
    void integers(auto f) { f(version); }
};

/// MQMDE: what a descriptor of version 2 adds.
struct DescriptorExtension {
    static constexpr std::array<std::size_t, 2> sizes{72, 72};
    wire::Chars<4> id{"MDE"};
    std::int32_t version = 2;
    std::int32_t length = 72;
    std::int32_t encoding = 0;
    std::int32_t ccsid = 0;
    wire::Chars<8> format;
    std::int32_t flags = 0;
    wire::Id groupId;
    std::int32_t sequenceNumber = 1;
    std::int32_t offset = 0;
    std::int32_t messageFlags = 0;
    std::int32_t originalLength = -1;
    void integers(auto f) {
        f(version, length, encoding, ccsid, flags, sequenceNumber, offset, messageFlags, originalLength);
    }
};

wire::SegmentHeader plainHeader(wire::SegmentType type, std::uint8_t flags) {
    return {.type = type, .flags = flags, .kind = wire::HeaderKind::Plain};
}

bool needsExtension(const wire::Descriptor& descriptor) {
    return !descriptor.groupId.isZero() || descriptor.sequenceNumber != 1 || descriptor.offset != 0 ||
           descriptor.flags != 0 || descriptor.originalLength != -1 || descriptor.format.view() == extensionFormat;
}

std::string headersFor(const core::Remote& destination, const wire::Descriptor& descriptor) {
    std::string bytes;
    bytes.reserve(sizeof(TransmissionHeader) + sizeof descriptor + sizeof(DescriptorExtension));
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.write(TransmissionHeader{.queue = destination.queue, .queueManager = destination.manager});
    wire::Descriptor shorter = descriptor;
    shorter.version = 1;
    if (!needsExtension(descriptor)) {
        writer.write(shorter);
        return bytes;
    }
    shorter.format = extensionFormat;
    shorter.encoding = wire::littleEndianEncoding;
    writer.write(shorter);
    writer.write(DescriptorExtension{.encoding = descriptor.encoding,
                                     .ccsid = descriptor.ccsid,
                                     .format = descriptor.format,
                                     .groupId = descriptor.groupId,
                                     .sequenceNumber = descriptor.sequenceNumber,
                                     .offset = descriptor.offset,
                                     .messageFlags = descriptor.flags,
                                     .originalLength = descriptor.originalLength});
    return bytes;
}

Arrival readMessage(std::int32_t number, wire::Reader reader) {
    const auto header = reader.read<TransmissionHeader>();
    Arrival arrival{number, {header.queue.str(), header.queueManager.str()}, reader.read<wire::Descriptor>()};
    wire::Descriptor& descriptor = arrival.descriptor;
    if (descriptor.format.view() == extensionFormat) {
        const auto extension =
            wire::Reader(reader.bytes(sizeof(DescriptorExtension)), wire::orderOfEncoding(descriptor.encoding))
                .read<DescriptorExtension>();
        descriptor.encoding = extension.encoding;
        descriptor.ccsid = extension.ccsid;
        descriptor.format = extension.format;
        descriptor.groupId = extension.groupId;
        descriptor.sequenceNumber = extension.sequenceNumber;
        descriptor.offset = extension.offset;
        descriptor.flags = extension.messageFlags;
        descriptor.originalLength = extension.originalLength;
    }
    if ((descriptor.persistence != wire::persistence::yes && descriptor.persistence != wire::persistence::no) ||
        descriptor.priority < 0 || descriptor.priority > wire::priority::highest) {
        throw wire::WireError("a message has no valid persistence or priority");
    }
    descriptor.backoutCount = 0;
    arrival.data = reader.rest();
    return arrival;
}

} // namespace

Terms Terms::of(const wire::InitialData& data) {
    if (data.batchSize < 1 || data.sequenceWrap < 2 || data.maxMessage < 0 || data.heartbeatSeconds < 0 ||
        data.maxSegment < static_cast<std::int32_t>(smallestSegment)) {
        throw wire::WireError("the initial data has limits that cannot work");
    }
    // The numbers in doubt must not wrap round onto each other.
    return {.batchSize = std::min<std::int32_t>(data.batchSize, data.sequenceWrap / 2),
            .wrap = data.sequenceWrap,
            .heartbeatSeconds = data.heartbeatSeconds,
            .maxMessage = static_cast<std::size_t>(data.maxMessage),
            .maxSegment = std::min(static_cast<std::size_t>(data.maxSegment), wire::defaultSegmentSize),
            .fast = (data.capabilities2 & fastMessages) != 0};
}

wire::InitialData offerFor(const core::Definition& channel, const core::Definition& queueManager) {
    wire::InitialData offer;
    offer.capabilities = sequencesMessages | splitsMessages;
    offer.capabilities2 = channel.is(Attr::NPMSPEED, "FAST") ? fastMessages : 0;
    offer.batchSize = static_cast<std::uint16_t>(channel.number(Attr::BATCHSZ));
    offer.maxMessage =
        static_cast<std::int32_t>((channel.number(Attr::MAXMSGL) > 0 ? channel : queueManager).number(Attr::MAXMSGL));
    offer.sequenceWrap = static_cast<std::int32_t>(channel.number(Attr::SEQWRAP));
    offer.heartbeatSeconds = static_cast<std::int32_t>(channel.number(Attr::HBINT));
    offer.channel = channel.name;
    offer.queueManager = queueManager.name;
    offer.queueManagerId = queueManager.text(Attr::QMID);
    return offer;
}

wire::InitialData answerTo(const wire::InitialData& offer, wire::InitialData own) {
    own.batchSize = std::min(own.batchSize, offer.batchSize);
    own.maxMessage = std::min(own.maxMessage, offer.maxMessage);
    own.maxSegment = std::min(own.maxSegment, offer.maxSegment);
    own.capabilities2 &= offer.capabilities2;
    const auto [shorter, longer] = std::minmax(own.heartbeatSeconds, offer.heartbeatSeconds);
    own.heartbeatSeconds = shorter != 0 ? shorter : longer;
    return own;
}

std::string segmentOf(const wire::InitialData& data) {
    std::string out;
    wire::SegmentWriter writer(out, {}, plainHeader(wire::SegmentType::InitialData, wire::flag::whole));
    writer.write(data);
    writer.finish();
    return out;
}

std::string segmentOf(wire::SegmentType type, std::uint8_t flags, std::initializer_list<std::int32_t> words,
                      std::string_view text) {
    std::string out;
    wire::SegmentWriter writer(out, {}, plainHeader(type, flags));
    writer.int32(static_cast<std::int32_t>(4 + 4 * words.size()));
    for (const std::int32_t word : words) {
        writer.int32(word);
    }
    writer.bytes(text);
    writer.finish();
    return out;
}

std::string heartbeatSegment() {
    std::string out;
    wire::SegmentWriter(out, {}, plainHeader(wire::SegmentType::Heartbeat, 0)).finish();
    return out;
}

std::string segmentOf(const Report& report, std::uint8_t flags) {
    constexpr std::size_t longestText = 900;
    const auto code = static_cast<std::int32_t>(report.status.code);
    const std::string_view text = std::string_view(report.status.text).substr(0, longestText);
    return report.number ? segmentOf(wire::SegmentType::Status, flags, {code, *report.number}, text)
                         : segmentOf(wire::SegmentType::Status, flags, {code}, text);
}

Report readReport(const wire::Segment& segment) {
    wire::Reader reader = segment.reader();
    Report report{wire::readStatus(reader)};
    if (wire::Reader words = segment.reader(); !words.rest().empty() && words.int32() == 12) {
        words.int32();
        report.number = words.int32();
    }
    return report;
}

void writeMessage(std::string& out, const Terms& terms, std::int32_t number, const core::Remote& destination,
                  const wire::Descriptor& descriptor, std::string_view head, std::string_view rest) {
    const std::string headers = headersFor(destination, descriptor);
    std::array<std::string_view, 3> pieces{headers, head, rest};
    const std::size_t whole = headers.size() + head.size() + rest.size();
    const std::size_t room = terms.maxSegment - wire::headerSize(wire::HeaderKind::Plain) - sizeof(PartHeader);
    PartHeader part{.number = number, .wholeLength = static_cast<std::int32_t>(whole)};
    if (whole > room) {
        wire::reserveForParts(out, whole);
    }
    for (std::size_t left = whole; left > 0; ++part.partIndex) {
        std::size_t length = std::min(left, room);
        const auto flags = static_cast<std::uint8_t>((left == whole ? wire::flag::first : 0) |
                                                     (length == left ? wire::flag::last : 0));
        left -= length;
        part.partLength = static_cast<std::int32_t>(length);
        wire::SegmentWriter writer(out, {.order = wire::ByteOrder::Little},
                                   plainHeader(wire::SegmentType::Message, flags));
        writer.write(part);
        for (std::string_view& piece : pieces) {
            const std::size_t taken = std::min(length, piece.size());
            writer.bytes(piece.substr(0, taken));
            piece.remove_prefix(taken);
            length -= taken;
        }
        writer.finish();
    }
}

std::optional<Arrival> MessageAssembler::add(const wire::Segment& segment, std::size_t longest) {
    wire::Reader reader = segment.reader();
    const auto part = reader.read<PartHeader>();
    const bool isFirst = (segment.header.flags & wire::flag::first) != 0;
    if (part.id != PartHeader().id || isFirst == isOpen_) {
        throw wire::WireError("the segments of a message are malformed or out of order");
    }
    if (isFirst) {
        parts_.clear();
        announced_ = std::min<std::size_t>(std::max(part.wholeLength, 0), longest);
    } else if (parts_.capacity() < announced_) {
        parts_.reserve(announced_); // spares the copies of growing
    }
    if (parts_.size() + reader.rest().size() > longest) {
        throw wire::WireError(fmt::format("a message is longer than the limit of {} bytes", longest));
    }
    isOpen_ = (segment.header.flags & wire::flag::last) == 0;
    if (isFirst && !isOpen_) {
        return readMessage(part.number, reader);
    }
    parts_.append(reader.rest());
    return isOpen_ ? std::nullopt : std::optional(readMessage(part.number, {parts_, segment.order}));
}

} // namespace orchard::network
