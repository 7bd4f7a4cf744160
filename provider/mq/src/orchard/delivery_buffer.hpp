#pragma once

#include "mapping/frame_decoder.hpp"
#include "transport/common.hpp"

#include <wire/delivery.hpp>
#include <wire/extension.hpp>

namespace orchard::mq {

/// Deliveries and frames end to end in one buffer, so that keeping one allocates nothing and handing many over is a
/// swap.
class DeliveryBuffer {
public:
    /// What is needed of a message to report on it.
    struct Head {
        wire::Octets<16> token;
        wire::Id messageId;
        std::uint32_t index;
        std::uint32_t length;
        Deadline expiry;
        bool isPersistent;
    };
    class Reader;

    bool empty() const { return bytes_.empty(); }
    void add(const wire::Delivery& delivery);
    void add(const wire::extension::DeliveryFrame& first, const wire::Frame& frame);
    void clear();

private:
    /// Its data follows: a message's, or a frame's header and items.
    struct Record {
        wire::Descriptor descriptor;
        Head first;
        /// 0 unless it is a frame.
        std::size_t headerLength;
    };

    void append(const Record& record) { bytes_.append(reinterpret_cast<const char*>(&record), sizeof record); }

    std::string bytes_;
};

/// Steps through the messages of a buffer of its own.
class DeliveryBuffer::Reader {
public:
    explicit Reader(MessageDecoder& decoder) : decoder_{decoder}, frames_{decoder} {}

    bool empty() const { return items_.empty() && read_ == buffer_.bytes_.size(); }
    /// Drops what is left, and returns the buffer to be filled again.
    DeliveryBuffer& clear();

    /// These two are of the message that next() has come to.
    const Head& head() const { return record_.first; }
    jms::Message decode();
    void next();

private:
    MessageDecoder& decoder_;
    FrameDecoder frames_;
    DeliveryBuffer buffer_;
    std::size_t read_ = 0;
    Record record_{};
    /// For a message that is in no frame, only the body, which is all of its data.
    wire::FrameItem item_;
    /// The rest of the frame.
    std::string_view items_;
};

} // namespace orchard::mq
