#pragma once

#include "wire/segment.hpp"

#include <tuple>

/// What opens a socket and its conversations, and what ends them.
namespace orchard::wire {

/// From level 13 a password must be obscured by an algorithm that is not published.
constexpr std::uint8_t protocolLevel = 12;
/// IBM MQ 7's, which brought shared sockets and the calls of publish/subscribe.
constexpr std::uint8_t lowestProtocolLevel = 9;
/// An end that starts its product id with this understands wire/extension.hpp.
constexpr std::string_view orchardProduct = "ORCH";
constexpr std::string_view orchardProductId = "ORCH01010000";
/// The oldest release whose client and queue manager speak as this one's do.
constexpr std::string_view oldestOrchardProductId = "ORCH01010000";

namespace compression {
constexpr std::uint8_t none = 0, zlibFast = 2, zlibHigh = 4, endOfList = 0xFF;
/// The value for Framing::compression.
constexpr int levelOf(std::uint8_t method) {
    return method == zlibFast ? 1 : method == zlibHigh ? 9 : 0;
}
} // namespace compression

/// Bits of InitialData::refused and refused2.
namespace refusal {
constexpr std::uint8_t ccsid = 0x01, encoding = 0x02, segmentSize = 0x04, level = 0x08, messageSize = 0x10,
                       heartbeat = 0x80;
constexpr std::uint8_t headerCompression = 0x01, messageCompression = 0x02;
} // namespace refusal

/// An offer, or the answer to it. An answer with flag::error is a counter-offer, which the client sends back.
struct InitialData {
    Chars<4> id{"ID"};
    std::uint8_t level = protocolLevel;
    std::uint8_t capabilities = 0x26;
    std::uint8_t refusedCapabilities = 0;
    std::uint8_t refused = 0;
    std::uint16_t reserved1 = 0;
    std::uint16_t batchSize = 0;
    std::int32_t maxSegment = defaultSegmentSize;
    std::int32_t maxMessage = 0;
    std::int32_t sequenceWrap = 0;
    Chars<20> channel;
    std::uint8_t capabilities2 = 0x41;
    std::uint8_t refusedCapabilities2 = 0;
    std::uint16_t ccsid = latin1;
    Chars<48> queueManager;
    std::int32_t heartbeatSeconds = 0;
    std::uint16_t extensionLength = 138;
    std::uint8_t refused2 = 0;
    std::uint8_t reserved2 = 0;
    std::array<std::uint8_t, 2> headerCompression{compression::none, compression::endOfList};
    std::array<std::uint8_t, 16> messageCompression = compressionList(compression::none);
    std::uint16_t reserved3 = 0;
    std::int32_t keyResetBytes = 0;
    std::int32_t conversations = 0;
    std::uint8_t capabilities3 = 0;
    std::uint8_t refusedCapabilities3 = 0;
    std::uint16_t reserved4 = 0;
    std::int32_t processId = 0;
    std::int32_t threadId = 0;
    std::int32_t traceId = 0;
    Chars<12> product{orchardProductId};
    Chars<48> queueManagerId;
    /// Only 0, none: a password is protected by TLS or not at all.
    std::array<std::int16_t, 10> passwordProtection{0, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    Octets<12> random;

    static constexpr std::array<std::uint8_t, 16> compressionList(std::uint8_t only) {
        std::array<std::uint8_t, 16> list{};
        list.fill(compression::endOfList);
        list[0] = only;
        return list;
    }
    /// Without the capability of a client, it opens a channel between queue managers.
    bool isFromQueueManager() const { return (capabilities & 0x20) == 0; }
    bool isOrchard() const { return product.view().starts_with(orchardProduct); }
    bool isOutdatedOrchard() const { return isOrchard() && product.view() < oldestOrchardProductId; }

    void integers(auto f) {
        f(batchSize, maxSegment, maxMessage, sequenceWrap, ccsid, heartbeatSeconds, extensionLength, keyResetBytes,
          conversations, processId, threadId, traceId);
        std::apply(f, passwordProtection);
    }
};
static_assert(sizeof(InitialData) == 240);

/// Takes the shorter forms of earlier levels too, and translates names from EBCDIC.
InitialData readInitialData(Reader& reader);
/// A client's offer, in the form that its level has.
void writeOffer(Writer& writer, const InitialData& offer);

/// The operating-system user, sent once on a socket and not answered.
struct UserIdData {
    Chars<4> id{"UID"};
    Chars<12> user;
    Chars<12> password;
    Chars<64> longUser;
    Octets<40> securityId;
    void integers(auto) {}
};
static_assert(sizeof(UserIdData) == 132);

/// Sent before a conversation's MQCONN. Answered by a Status segment with flag::accepted and no body.
struct Credentials {
    std::string user;
    std::string password;
};
void write(Writer& writer, const Credentials& credentials);
/// As a queue manager with this CCSID reads them. Throws CharsetError.
Credentials inCcsid(const Credentials& credentials, std::int32_t ccsid);
Credentials readCredentials(Reader& reader);

enum class StatusCode : std::int32_t {
    None = 0,
    NoSuchChannel = 1,
    WrongChannelType = 2,
    QueueManagerUnavailable = 3,
    MessageSequence = 4,
    QueueManagerEnding = 5,
    CannotStore = 6,
    ClosedByUser = 7,
    Timeout = 8,
    WrongSegmentType = 10,
    WrongLength = 11,
    InvalidData = 12,
    WrongSegment = 13,
    WrongInitialData = 14,
    ProtocolError = 16,
    WrongMessageLength = 18,
    Security = 20,
    WrapValue = 21,
    ChannelUnavailable = 22,
    ClosedByExit = 23,
    CipherSpec = 24,
    PeerName = 25,
    ClientCertificate = 26,
    RefreshingTls = 28,
    Standby = 32,
};

/// The body of a Status segment, which ends the socket when it has flag::closeChannel.
struct Status {
    StatusCode code = StatusCode::None;
    /// Sent to Orchard's client only.
    std::string text;
};
void write(Writer& writer, const Status& status);
Status readStatus(Reader& reader);

/// Starts or ends a conversation. Start and End travel in Control headers, Started in the new conversation.
struct SocketAction {
    static constexpr std::int32_t start = 1, end = 2, started = 8;
    std::uint32_t conversation = 0;
    std::int32_t request = 0;
    std::int32_t action = 0;
    std::int32_t parameter1 = 0;
    std::int32_t parameter2 = 0;
    void integers(auto f) { f(conversation, request, action, parameter1, parameter2); }
};

/// The body of MQCONN and of its reply.
struct ConnectCall {
    Chars<48> queueManager;
    Chars<28> application;
    std::int32_t applicationType = 6;
    Octets<32> accountingToken;
    std::int32_t callFlags = 3;
    std::int32_t options = 0;
    Chars<4> id{"FCNO"};
    std::int32_t version = 2;
    std::int32_t flags = 0;
    Id connectionId;
    Octets<52> reserved;
    /// Of a client that reconnects: the id of the connection that it has lost.
    Id formerId;
    Octets<100> rest;
    void integers(auto f) { f(applicationType, callFlags, options, version, flags); }
};
static_assert(sizeof(ConnectCall) == 332);
/// In the form that the agreed level has.
void write(Writer& writer, ConnectCall call, std::uint8_t level);

/// What a client sends by SNI to ask for a channel, as in `to2e-qmgr1.chl.mq.ibm.com` for TO.QMGR1.
std::string serverNameOf(std::string_view channel);

} // namespace orchard::wire
