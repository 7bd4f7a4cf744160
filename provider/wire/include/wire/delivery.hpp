#pragma once

#include "wire/reason.hpp"
#include "wire/structures.hpp"

/// Asking for messages and getting them: REQUEST_MSGS, ASYNC_MESSAGE and NOTIFICATION. None has a call header.
namespace orchard::wire {

struct MessageRequest {
    /// Flags. `byListener` and `byGet` say who wants a message now; with neither, the request only renews credit.
    static constexpr std::int32_t byListener = 0x1, noWait = 0x2, withdraw = 0x4, byGet = 0x8, selectionFollows = 0x10;
    /// Orchard's own flag: the client asks while its application may still work on an earlier message.
    static constexpr std::int32_t asksAhead = 0x4000;
    /// The queue status: `bytesRequested` is credit for a stream; the handle could stream, but must not.
    static constexpr std::int32_t readsAhead = 0x1, readAheadInhibited = 0x4;
    std::int32_t version = 1;
    std::int32_t handle = 0;
    std::int32_t bytesReceived = 0;
    std::int32_t bytesRequested = 1;
    std::int32_t maxMessageLength = unlimited;
    std::int32_t getOptions = 0;
    std::int32_t waitMillis = unlimited;
    std::int32_t queueStatus = 0;
    std::int32_t flags = 0;
    std::uint32_t lastIndex = 0;
    void integers(auto f) {
        f(version, handle, bytesReceived, bytesRequested, maxMessageLength, getOptions, waitMillis, queueStatus, flags,
          lastIndex);
    }
};
static_assert(sizeof(MessageRequest) == 40);

/// Follows a MessageRequest with `selectionFollows`, and holds for the handle until the next one.
struct Selection {
    std::uint16_t index = 0;
    std::int32_t descriptorVersion = 2;
    std::int32_t ccsid = utf8;
    std::int32_t encoding = bigEndianEncoding;
    std::int32_t sequenceNumber = 0;
    std::int32_t offset = 0;
    std::int32_t matchOptions = 0;
    Id messageId;
    Id correlationId;
    Id groupId;
    Octets<16> token;
};
void write(Writer& writer, const Selection& selection);
Selection readSelection(Reader& reader);

/// Orchard's token for a message holds the key that orders it on its queue.
inline Octets<16> tokenOf(std::uint64_t key) {
    return std::bit_cast<Octets<16>>(
        std::array<std::uint64_t, 2>{nativeOrder == ByteOrder::Little ? key : swapped(key)});
}
inline std::uint64_t keyInToken(const Octets<16>& token) {
    return static_cast<std::uint64_t>(Reader(token.view(), ByteOrder::Little).int64());
}

/// Starts every part of an ASYNC_MESSAGE.
struct DeliveryPrefix {
    std::int32_t version = 1;
    std::int32_t handle = 0;
    /// Counts a handle's deliveries from 1, and wraps.
    std::uint32_t index = 0;
    /// Counts a conversation's deliveries.
    std::uint32_t globalIndex = 0;
    std::int32_t partLength = 0;
    std::uint16_t partIndex = 0;
    std::uint16_t selectionIndex = 0;
    void integers(auto f) { f(version, handle, index, globalIndex, partLength, partIndex, selectionIndex); }
};
static_assert(sizeof(DeliveryPrefix) == 24);

/// An ASYNC_MESSAGE. The views are into the segment.
struct Delivery {
    DeliveryPrefix prefix;
    Reason reason = Reason::None;
    /// More than the data when the message was truncated.
    std::int32_t totalLength = 0;
    Octets<16> token;
    /// Given with a handle's first delivery only.
    std::string_view queue;
    Descriptor descriptor;
    std::string_view data;
};
/// Writes all but the data, of which `dataLength` bytes must follow.
void writeDeliveryHead(Writer& writer, const Delivery& delivery, std::size_t dataLength);
Delivery readDelivery(Reader& reader);

/// A notification that asks for confirmation is answered with its code plus one.
struct Notification {
    /// Codes.
    static constexpr std::int32_t getInhibited = 1, getAllowed = 2, connectionState = 3, queueState = 5,
                                  listenersReady = 8, requestDone = 11, tooLong = 13, streamFailed = 14,
                                  streamPaused = 16, reconnected = 17;
    /// The value of getInhibited is a reason code, and this is that of getAllowed. With 0, IBM's client hangs.
    static constexpr std::int32_t getEnabled = 2494;
    /// Values of the two states.
    static constexpr std::int32_t started = 0x2, hasListener = 0x10;
    std::int32_t version = 1;
    std::int32_t handle = 0;
    std::int32_t code = 0;
    std::int32_t value = 0;
    void integers(auto f) { f(version, handle, code, value); }
};

} // namespace orchard::wire
