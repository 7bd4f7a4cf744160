#include "wire/frame.hpp"

#include "wire/rfh2.hpp"

namespace orchard::wire {

void FrameItem::write(std::string& out) const {
    std::array<char, overhead> front;
    char* next = std::ranges::copy(messageId.raw, front.begin()).out;
    for (const std::size_t length : {properties.size(), body.size()}) {
        *next++ = static_cast<char>(length & 0xFF);
        *next++ = static_cast<char>(length >> 8);
    }
    out.append(front.data(), front.size()).append(properties).append(body);
}

std::size_t Frame::dataSize(const FrameItem& item) const {
    return header.size() + folderSize(item.properties) + item.body.size();
}

void Frame::unpack(const FrameItem& item, std::string& data) const {
    data.clear();
    appendRfh2(data, header, item.properties);
    data += item.body;
}

void writeFrameHead(Writer& writer, const Descriptor& descriptor, std::string_view header) {
    writer.write(descriptor);
    writer.counted(header);
}

Frame readFrame(Reader& reader) {
    static constexpr Chars<8> rfh2 = format::rfh2;
    const Frame frame{reader.read<Descriptor>(), reader.counted(), reader.rest()};
    const auto header = Reader(frame.header, ByteOrder::Big).read<Rfh2Header>();
    if (frame.descriptor.format != rfh2 || frame.descriptor.encoding != bigEndianEncoding || header.version != 2 ||
        static_cast<std::size_t>(header.length) != frame.header.size() || header.folderCcsid != utf8) {
        throw WireError("a frame's header is not one RFH2, big-endian and in UTF-8");
    }
    for (Folders folders(frame.header.substr(sizeof header), ByteOrder::Big); folders.next();) {
        // It throws if a length is wrong, by which an item's bytes could become another folder.
    }
    if (frame.header.size() + frame.items.size() > Frame::mostBytes) {
        throw WireError("a frame is longer than 64 KiB");
    }
    return frame;
}

FrameSummary summarize(const Frame& frame) {
    FrameSummary summary;
    std::string_view items = frame.items;
    do {
        const FrameItem item = FrameItem::take(items);
        if (item.messageId.isZero() || !(item.properties.empty() || item.properties.starts_with("<usr>"))) {
            throw WireError("a message of a frame has no id, or another folder than usr");
        }
        const std::size_t size = frame.dataSize(item);
        ++summary.count;
        summary.bytes += size;
        summary.largest = std::max(summary.largest, size);
        summary.longestHeader = std::max(summary.longestHeader, size - item.body.size());
    } while (!items.empty());
    if (summary.bytes > Frame::mostUnpackedBytes) {
        throw WireError("the messages of a frame have more than 256 KiB");
    }
    return summary;
}

} // namespace orchard::wire
