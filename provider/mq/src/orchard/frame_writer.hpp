#pragma once

#include "mapping/encoder.hpp"
#include "transport/conversation.hpp"

namespace orchard::mq {

/// Writes a session's asynchronous puts as frames. Used under the connection's lock.
class FrameWriter {
public:
    explicit FrameWriter(Conversation& conversation) : conversation_{conversation} {}

    /// Adds the message to the frame that ends the link's output, or begins one. False if it needs an MQPUT.
    bool write(std::int32_t handle, const EncodedMessage& message, const wire::PutOptions& options);

private:
    Conversation& conversation_;
    /// These four are what the messages of the latest frame share.
    std::int32_t handle_ = 0;
    std::int32_t options_ = 0;
    wire::Descriptor descriptor_;
    std::string header_;
    /// Of its header and items.
    std::size_t size_ = 0;
    std::size_t unpackedSize_ = 0;
};

} // namespace orchard::mq
