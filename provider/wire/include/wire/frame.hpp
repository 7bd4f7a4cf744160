#pragma once

#include "wire/structures.hpp"

/// A frame holds consecutive messages that differ only in their ids, their user properties and their bodies.
namespace orchard::wire {

/// What one message of a frame has for itself.
struct FrameItem {
    Id messageId;
    /// The text of its usr folder, or nothing.
    std::string_view properties;
    std::string_view body;

    /// Its id and two lengths. They are little-endian on every socket, so that items can be passed on as they are.
    static constexpr std::size_t overhead = sizeof(Id) + 2 * sizeof(std::uint16_t);

    std::size_t size() const { return overhead + properties.size() + body.size(); }
    /// Only for an item that fits a frame.
    void write(std::string& out) const;
    /// Removes the first of `items`. Throws WireError.
    static FrameItem take(std::string_view& items) {
        Reader reader(items, ByteOrder::Little);
        const auto messageId = Id::from(reader.bytes(sizeof(Id)));
        const auto properties = reader.integer<std::uint16_t>(ByteOrder::Little);
        const auto body = reader.integer<std::uint16_t>(ByteOrder::Little);
        const FrameItem item{messageId, reader.bytes(properties), reader.bytes(body)};
        items = reader.rest();
        return item;
    }
};

/// The views are into a segment.
struct Frame {
    /// Of its header and items, and of its messages when each has the header.
    static constexpr std::size_t mostBytes = UINT16_MAX, mostUnpackedBytes = 256 << 10;

    /// Its messageId means nothing.
    Descriptor descriptor;
    /// A big-endian RFH2, to which each message adds its usr folder.
    std::string_view header;
    std::string_view items;

    /// Of a message's data, as MQPUT would have it.
    std::size_t dataSize(const FrameItem& item) const;
    /// Replaces `data` by that.
    void unpack(const FrameItem& item, std::string& data) const;
};

/// Writes all but the items, which must follow.
void writeFrameHead(Writer& writer, const Descriptor& descriptor, std::string_view header);
/// Checks all but the items. Throws WireError.
Frame readFrame(Reader& reader);

struct FrameSummary {
    std::size_t count = 0;
    /// These two are by Frame::dataSize().
    std::size_t bytes = 0;
    std::size_t largest = 0;
    std::size_t longestHeader = 0;
};
/// Checks the items. There must be one at least, and each must have an id. Throws WireError.
FrameSummary summarize(const Frame& frame);

} // namespace orchard::wire
