#pragma once

#include "mapping/decoder.hpp"

#include <wire/frame.hpp>

namespace orchard::mq {

/// Maps the messages of a frame as a MessageDecoder would, but reads the headers that they share only once.
class FrameDecoder {
public:
    explicit FrameDecoder(MessageDecoder& decoder) : decoder_{decoder} {}

    /// The frame's bytes must last until the next call.
    void begin(const wire::Frame& frame);
    jms::Message decode(const wire::FrameItem& item);

private:
    std::optional<jms::Message> decodeHeaders() const;
    /// Nothing if the message needs all of the decoder.
    std::optional<jms::Message> copyPrototype(const wire::FrameItem& item);

    MessageDecoder& decoder_;
    wire::Frame frame_;
    /// A message with just the frame's headers. Absent if those change how an item is read.
    std::optional<jms::Message> prototype_;
    UserFolderCache userFolder_;
    std::string unpacked_;
};

} // namespace orchard::mq
