#include "wire/segment_reader.hpp"

#include "wire/delivery.hpp"

#include <fmt/core.h>
#include <zlib.h>

namespace orchard::wire {
namespace {

// The buffer grows only while reads fill it, so that idle sockets stay small.
constexpr std::size_t smallestBuffer = 4 << 10;
constexpr std::size_t largestSegment = 64 << 10;

HeaderKind kindOf(std::string_view eyeCatcher) {
    static constexpr const char* eyeCatchers[] = {"TSH ", "TSHC", "TSHM"};
    for (const int kind : {2, 1, 0}) {
        if (std::memcmp(eyeCatcher.data(), eyeCatchers[kind], 4) == 0) {
            return static_cast<HeaderKind>(kind);
        }
    }
    if (constexpr std::string_view inEbcdic = "\xE3\xE2\xC8"; eyeCatcher.starts_with(inEbcdic)) {
        return kindOf({eyeCatcherOf(eyeCatcher).data(), 4});
    }
    throw WireError("not an MQ segment: it starts with the bytes " + toHex(eyeCatcher));
}

WireError tooLong(SegmentType type, std::size_t limit) {
    return WireError(fmt::format("a {} is longer than the limit of {} bytes", nameOf(type), limit));
}

} // namespace

std::span<char> SegmentReader::space(std::size_t least) {
    // TLS reads whole records, and so fills the buffer without reaching its end.
    const bool wasFull = end_ >= least && buffer_.size() - end_ < 2 * least;
    if (begin_ != 0) {
        std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        end_ -= begin_;
        begin_ = 0;
    }
    if (buffer_.size() - end_ < least || (wasFull && buffer_.size() < largestBuffer_)) {
        buffer_.resize(std::max({smallestBuffer, buffer_.size() * 2, end_ + least}));
    }
    return {buffer_.data() + end_, buffer_.size() - end_};
}

void SegmentReader::filled(std::size_t count) {
    end_ += count;
}

std::optional<Segment> SegmentReader::next() {
    if (!assembled_.empty()) {
        std::string().swap(assembled_);
    }
    while (const std::optional<Segment> part = nextPart()) {
        const SegmentHeader& header = part->header;
        const bool canBeCut = isCall(header.type) || header.type == SegmentType::AsyncMessage;
        if (canBeCut && part->body.size() > maxCall_) {
            throw tooLong(header.type, maxCall_);
        }
        if (!canBeCut || (header.flags & flag::whole) == flag::whole) {
            return part;
        }
        if (std::optional<Segment> whole = assemble(*part)) {
            return whole;
        }
    }
    return std::nullopt;
}

std::size_t SegmentReader::expectedBytes() const {
    std::size_t bytes = 0;
    for (const auto& [conversation, call] : unfinished_) {
        bytes += std::max(call.announced, call.body.size());
    }
    return bytes;
}

void SegmentReader::takeUnfinished(const std::function<void(std::uint32_t, std::string_view)>& take) {
    for (auto& [conversation, call] : unfinished_) {
        take(conversation, call.body);
        call.taken += call.body.size();
        call.announced = 0;
        std::string().swap(call.body);
    }
}

std::optional<Segment> SegmentReader::nextPart() {
    const std::string_view waiting(buffer_.data() + begin_, end_ - begin_);
    if (waiting.size() < 8) {
        return std::nullopt;
    }
    Reader reader(waiting, ByteOrder::Big);
    Segment segment;
    SegmentHeader& header = segment.header;
    header.kind = kindOf(reader.bytes(4));
    const auto length = reader.integer<std::uint32_t>(ByteOrder::Big);
    if (length < headerSize(header.kind) || length > largestSegment) {
        throw WireError(fmt::format("a segment claims a length of {} bytes", length));
    }
    if (waiting.size() < length) {
        return std::nullopt;
    }
    if (header.kind == HeaderKind::Conversation) {
        header.conversation = reader.integer<std::uint32_t>(ByteOrder::Big);
        header.request = reader.integer<std::uint32_t>(ByteOrder::Big);
    }
    const std::string_view marks = reader.bytes(4);
    segment.order = static_cast<ByteOrder>(marks[0]);
    if (segment.order != ByteOrder::Big && segment.order != ByteOrder::Little) {
        throw WireError("a segment has the unknown byte order " + toHex(marks.substr(0, 1)));
    }
    header.type = static_cast<SegmentType>(marks[1]);
    header.flags = static_cast<std::uint8_t>(marks[2]);
    segment.body = waiting.substr(headerSize(header.kind), length - headerSize(header.kind));
    if ((marks[3] & compressedFlag) != 0) {
        segment.body = inflate(segment.body);
    }
    begin_ += length;
    return segment;
}

std::string_view SegmentReader::inflate(std::string_view packed) {
    Reader reader(packed, ByteOrder::Big);
    uLongf size = reader.integer<std::uint32_t>(ByteOrder::Big);
    if (size > largestSegment) {
        throw WireError(fmt::format("a compressed segment claims a length of {} bytes", size));
    }
    inflated_.resize(size);
    if (uncompress(reinterpret_cast<Bytef*>(inflated_.data()), &size,
                   reinterpret_cast<const Bytef*>(reader.rest().data()), reader.rest().size()) != Z_OK ||
        size != inflated_.size()) {
        throw WireError("a compressed segment does not inflate to its stated length");
    }
    return inflated_;
}

std::optional<Segment> SegmentReader::assemble(const Segment& part) {
    constexpr std::size_t mostUnfinished = 1024;
    const bool first = (part.header.flags & flag::first) != 0;
    const auto [place, isNew] = unfinished_.try_emplace(part.header.conversation, Unfinished{part.header, {}});
    Unfinished& call = place->second;
    if (first != isNew || call.header.type != part.header.type) {
        throw WireError(fmt::format("the parts of a {} arrived out of order", nameOf(part.header.type)));
    }
    Reader reader = part.reader();
    if (!first && part.header.type == SegmentType::AsyncMessage) {
        reader.read<DeliveryPrefix>();
    }
    unfinishedBytes_ += reader.rest().size();
    if (call.taken + call.body.size() + reader.rest().size() > maxCall_ || unfinishedBytes_ > 2 * maxCall_ ||
        unfinished_.size() > mostUnfinished) {
        throw tooLong(part.header.type, maxCall_);
    }
    if (first && isCall(part.header.type) && part.body.size() >= 4) {
        call.announced = std::min<std::size_t>(part.reader().integer<std::uint32_t>(ByteOrder::Big), maxCall_);
    } else if (call.body.capacity() < call.announced && call.body.size() >= largestSegment) {
        call.body.reserve(call.announced); // spares the copies of growing
    }
    call.body.append(reader.rest());
    if ((part.header.flags & flag::last) == 0) {
        return std::nullopt;
    }
    unfinishedBytes_ -= call.taken + call.body.size();
    assembled_ = std::move(call.body);
    const Segment whole{call.header, part.order, assembled_, call.taken > 0};
    unfinished_.erase(place);
    return whole;
}

} // namespace orchard::wire
