#pragma once

#include "core/messages/outgoing.hpp"
#include "wire/delivery.hpp"
#include "wire/segment.hpp"

namespace orchard::server {

/// A delivery or reply that is written one part at a time. It refers to its message and has no copy of the body, so all
/// readers share one, which may go to disk meanwhile.
class LongSegment {
public:
    /// An ASYNC_MESSAGE with the first `length` bytes of the message.
    LongSegment(const wire::Framing& framing, const wire::SegmentHeader& header, const wire::Delivery& delivery,
                const core::Outgoing& message, std::size_t length);
    /// The reply to a call, with `structures` in front of those bytes.
    LongSegment(const wire::Framing& framing, const wire::SegmentHeader& call, const wire::CallHeader& result,
                std::string_view structures, const core::Outgoing& message, std::size_t length);

    const core::MessageRef& message() const { return message_; }
    std::size_t memory() const { return sizeof *this + front_.size(); }
    bool isWritten() const { return written_ == size_; }
    /// `body` is the message as it is stored.
    void writePart(std::string& out, std::string_view body);

private:
    void endFrontWith(const core::Outgoing& message, std::size_t length);

    wire::Framing framing_;
    wire::SegmentHeader header_;
    /// Each part of a delivery starts with it. It is not counted below.
    std::optional<wire::DeliveryPrefix> prefix_;
    /// All that is not taken from the body. The message's data starts at `dataStart_`.
    std::string front_;
    std::size_t dataStart_ = 0;
    core::MessageRef message_;
    std::size_t startInBody_ = 0;
    std::size_t size_ = 0;
    std::size_t written_ = 0;
};

} // namespace orchard::server
