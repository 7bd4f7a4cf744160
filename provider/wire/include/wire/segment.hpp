#pragma once

#include "wire/charset.hpp"
#include "wire/reason.hpp"

namespace orchard::wire {

enum class HeaderKind : std::uint8_t {
    Plain,        ///< `TSH `: the first exchange, and sockets that are not shared
    Control,      ///< `TSHC`: about the socket
    Conversation, ///< `TSHM`: within one conversation
};

enum class SegmentType : std::uint8_t {
    InitialData = 0x01,
    Resync = 0x02,
    Reset = 0x03,
    Message = 0x04,
    Status = 0x05,
    Ping = 0x07,
    UserId = 0x08,
    Heartbeat = 0x09,
    Credentials = 0x0A,
    SocketAction = 0x0C,
    AsyncMessage = 0x0D,
    RequestMessages = 0x0E,
    Notification = 0x0F,
    Connect = 0x81,
    Disconnect = 0x82,
    Open = 0x83,
    Close = 0x84,
    Get = 0x85,
    Put = 0x86,
    Put1 = 0x87,
    Set = 0x88,
    Inquire = 0x89,
    Commit = 0x8A,
    Backout = 0x8B,
    Spi = 0x8C,
    Stat = 0x8D,
    Subscribe = 0x8E,
    RequestPublications = 0x8F,
    XaStart = 0xA1,
    XaEnd = 0xA2,
    XaOpen = 0xA3,
    XaClose = 0xA4,
    XaPrepare = 0xA5,
    XaCommit = 0xA6,
    XaRollback = 0xA7,
    XaForget = 0xA8,
    XaRecover = 0xA9,
    XaComplete = 0xAA,
};

constexpr SegmentType replyTo(SegmentType call) {
    return static_cast<SegmentType>(static_cast<std::uint8_t>(call) + 0x10);
}
/// A call or its reply.
constexpr bool isCall(SegmentType type) {
    return type >= SegmentType::Connect;
}
/// As in "MQPUT" or "MQPUT_REPLY".
std::string nameOf(SegmentType type);

namespace flag {
constexpr std::uint8_t confirmRequest = 0x01, error = 0x02, closeChannel = 0x08, first = 0x10, last = 0x20,
                       whole = first | last, accepted = 0x40;
}

/// Request id of what flows beside the calls of a conversation: credit, deliveries and notices.
constexpr std::uint32_t flowRequest = 1;

struct SegmentHeader {
    SegmentType type{};
    std::uint32_t conversation = 1;
    std::uint32_t request = 0;
    std::uint8_t flags = flag::whole;
    HeaderKind kind = HeaderKind::Conversation;
};

/// A control segment, or a call or delivery put together from its parts.
struct Segment {
    SegmentHeader header;
    ByteOrder order = nativeOrder;
    std::string_view body;
    /// The body is only what came after SegmentReader::takeUnfinished().
    bool isTail = false;
    const Ebcdic* ebcdic = nullptr;

    Reader reader() const { return {body, order, ebcdic}; }
};

constexpr std::size_t defaultSegmentSize = 32748;

/// What the two ends of a socket have agreed on.
struct Framing {
    ByteOrder order = nativeOrder;
    std::size_t maxSegment = defaultSegmentSize;
    /// A zlib level from 1 to 9 for segments that carry messages; 0 for none.
    int compression = 0;
    /// A client's, towards a queue manager that is not Orchard's: headers, lengths and padding are as IBM's client's.
    bool isStandardClient = false;
    /// If not, every header is plain.
    bool isShared = true;
    /// Of the character fields. `ebcdic` must be set if it is such a page.
    std::uint16_t ccsid = latin1;
    const Ebcdic* ebcdic = nullptr;
};

enum class Completion : std::int32_t { Ok = 0, Warning = 1, Failed = 2 };

/// Starts every call and reply.
struct CallHeader {
    Completion completion = Completion::Ok;
    Reason reason = Reason::None;
    std::int32_t handle = 0;
};

CallHeader readCallHeader(Reader& reader);

/// Makes room for a body of this length and the headers of its parts, so that a huge one is never copied to grow.
void reserveForParts(std::string& out, std::size_t length);

/// Writes one segment at the end of `out`. Nothing else may touch `out` until finish(), which fills in the lengths
/// and cuts the segment into parts if it is too long. Without finish(), `out` is left as it was.
class SegmentWriter : public Writer {
public:
    SegmentWriter(std::string& out, const Framing& framing, const SegmentHeader& header);
    SegmentWriter(std::string& out, const Framing& framing, const SegmentHeader& header, const CallHeader& call);
    SegmentWriter(const SegmentWriter&) = delete;
    SegmentWriter& operator=(const SegmentWriter&) = delete;
    ~SegmentWriter();

    void finish();
    /// Finishes a segment whose last `length` bytes the caller will send behind `out`. False, and it is not finished,
    /// if it needs them here, to be cut or compressed.
    bool finishBefore(std::size_t length);

private:
    void writeHeader(std::uint8_t flags);
    void patchCallLength(std::size_t end);
    void endPart(std::size_t start);
    void cutIntoParts();

    Framing framing_;
    SegmentHeader header_;
    std::size_t start_;
    bool hasCallHeader_ = false;
    bool finished_ = false;
};

constexpr std::size_t headerSize(HeaderKind kind) {
    return kind == HeaderKind::Conversation ? 36 : 28;
}

/// In the second flags byte of a header.
constexpr std::uint8_t compressedFlag = 0x02;

} // namespace orchard::wire
