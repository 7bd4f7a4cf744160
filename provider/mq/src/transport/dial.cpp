#include "transport/dial.hpp"

#include "transport/common.hpp"

#include <common/connecting.hpp>
#include <common/tls.hpp>

#include <pwd.h>
#include <unistd.h>

namespace orchard::mq {
namespace {

using api::Property;
using wire::SegmentType;

/// Beside its data, a delivery holds a descriptor and what the queue manager adds to a publication.
constexpr std::size_t roomForHeaders = 1 << 20;
constexpr std::int32_t smallestSegment = 1024;
/// IBM's client makes three.
constexpr int mostOffers = 8;

wire::InitialData offerFor(const Route& route) {
    // The capabilities are those of IBM's client, but for one that would change how gets are made.
    wire::InitialData offer{.maxMessage = route.maxMessage,
                            .channel = route.channel,
                            .capabilities2 = 0x51,
                            .queueManager = route.queueManager,
                            .heartbeatSeconds = route.heartbeatSeconds,
                            .conversations = route.conversations,
                            .capabilities3 = 0x20,
                            .processId = getpid(),
                            .threadId = 1,
                            .traceId = 1,
                            .queueManagerId = "CANNED_DATA"};
    using namespace wire::compression;
    std::size_t count = 0;
    for (const std::string& method : route.compression) {
        if (method != "RLE" && count + 1 < offer.messageCompression.size()) {
            offer.messageCompression[count++] = method == "ZLIBHIGH"                            ? zlibHigh
                                                : method.starts_with("ZLIB") || method == "ANY" ? zlibFast
                                                                                                : none;
        }
    }
    if (count == 0 || offer.messageCompression[count - 1] != none) {
        offer.messageCompression[count] = none;
    }
    return offer;
}

/// What a status that refuses a channel means. The reasons are those that IBM's client gives, except that it has
/// 2059 for a refusal by security, and a code of Java's own for those about TLS.
std::pair<Reason, std::string_view> meaningOf(wire::StatusCode code) {
    switch (code) {
        using enum wire::StatusCode;
    case NoSuchChannel:
        return {Reason::UnknownChannelName, "it is not defined"};
    case WrongChannelType:
        return {Reason::ChannelConfigError, "it is not a server-connection channel"};
    case WrongSegmentType:
    case WrongLength:
    case InvalidData:
    case WrongSegment:
    case WrongInitialData:
    case ProtocolError:
    case WrongMessageLength:
        return {Reason::ChannelConfigError, "it found a protocol error"};
    case QueueManagerUnavailable:
    case QueueManagerEnding:
        return {Reason::QMgrNotAvailable, "the queue manager is stopped or stopping"};
    case ChannelUnavailable:
        return {Reason::ChannelNotAvailable, "it is stopped or full"};
    case ClosedByExit:
        return {Reason::ChannelNotAvailable, "an exit closed it"};
    case Security:
        return {Reason::NotAuthorized, "this client is not allowed"};
    case CipherSpec:
        return {Reason::UnsupportedCipherSuite, "SSLCIPHERSUITE does not match its SSLCIPH"};
    case PeerName:
        return {Reason::SslPeerNameError, "the client's certificate does not match its SSLPEER"};
    case ClientCertificate:
        return {Reason::SslInitializationError, "it needs a client certificate"};
    case RefreshingTls:
        return {Reason::SslInitializationError, "its TLS settings are being refreshed"};
    case Standby:
        return {Reason::StandbyQMgr, "this instance is a standby"};
    default:
        return {Reason::QMgrNotAvailable, "the negotiation failed"};
    }
}

wire::UserIdData systemUser() {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> strings{};
    getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
    const std::string name = found != nullptr ? found->pw_name : std::to_string(geteuid());
    return {.user = api::upperCased(name), .longUser = name};
}

class Negotiation {
public:
    Negotiation(Dialled& socket, const Route& route, Deadline deadline)
        : socket_{socket}, route_{route}, deadline_{deadline}, offer_{offerFor(route)} {}

    void run() {
        // The first offer must suit either kind of queue manager.
        socket_.framing = {.order = wire::ByteOrder::Big, .isStandardClient = true, .isShared = false};
        for (int count = 1; !isAccepted(); ++count) {
            if (count == mostOffers) {
                throw wire::WireError("it refused its own counter-offers");
            }
            takeCounterOffer();
        }
        settle();
        send({.type = SegmentType::UserId}, [](wire::Writer& writer) { writer.write(systemUser()); });
    }

private:
    /// Makes the offer, and reads the answer. False for a counter-offer.
    bool isAccepted() {
        send({.type = SegmentType::InitialData, .flags = wire::flag::whole | wire::flag::confirmRequest},
             [this](wire::Writer& writer) { writeOffer(writer, offer_); });
        const wire::Segment segment = receive();
        wire::Reader reader = segment.reader();
        if (segment.header.type == SegmentType::Status) {
            refuse(wire::readStatus(reader));
        }
        if (segment.header.type != SegmentType::InitialData) {
            throw wire::WireError("it answered the offer with " + wire::nameOf(segment.header.type));
        }
        const wire::InitialData& answer = socket_.agreed = wire::readInitialData(reader);
        if (answer.level < wire::lowestProtocolLevel) {
            fail(Reason::FunctionNotSupported,
                 "the queue manager at {} speaks protocol level {}, and this client needs {}, as from IBM MQ 7",
                 route_.describe(), answer.level, wire::lowestProtocolLevel);
        }
        if (answer.isOutdatedOrchard()) {
            fail(Reason::FunctionNotSupported, "the queue manager at {} is too old a release of Orchard; upgrade it",
                 route_.describe());
        }
        if (answer.isOrchard()) {
            socket_.framing = {};
        } else {
            speakLikeIt(segment.order);
        }
        return (segment.header.flags & wire::flag::error) == 0;
    }

    void speakLikeIt(wire::ByteOrder order) try {
        const wire::InitialData& answer = socket_.agreed;
        if (answer.ccsid != 0 && answer.ccsid != offer_.ccsid) {
            socket_.ebcdic = wire::Ebcdic::of(answer.ccsid);
            offer_.ccsid = answer.ccsid;
        }
        socket_.framing = {.order = order,
                           .isStandardClient = true,
                           .isShared = answer.conversations > 0,
                           .ccsid = offer_.ccsid,
                           .ebcdic = socket_.ebcdic.get()};
    } catch (const wire::CharsetError&) {
        fail(Reason::TargetCcsidError,
             "the queue manager at {} has the CCSID {}, in which this client cannot write names", route_.describe(),
             socket_.agreed.ccsid);
    }

    void takeCounterOffer() {
        const wire::InitialData& answer = socket_.agreed;
        if ((answer.refused & (wire::refusal::ccsid | wire::refusal::encoding)) != 0) {
            // It could not read the offer, so the rest of its answer means nothing.
            socket_.framing.isShared = false;
            return;
        }
        offer_.level = std::min(offer_.level, answer.level);
        offer_.capabilities &= ~answer.refusedCapabilities;
        offer_.capabilities2 &= ~answer.refusedCapabilities2;
        offer_.capabilities3 &= ~answer.refusedCapabilities3;
        offer_.maxSegment = std::min(offer_.maxSegment, answer.maxSegment);
        offer_.maxMessage = answer.maxMessage > 0 ? std::min(offer_.maxMessage, answer.maxMessage) : offer_.maxMessage;
        offer_.heartbeatSeconds = answer.heartbeatSeconds;
        offer_.conversations = std::min(offer_.conversations, answer.conversations);
        offer_.queueManagerId = answer.queueManagerId;
        offer_.messageCompression = answer.isOrchard() ? answer.messageCompression
                                                       : wire::InitialData::compressionList(wire::compression::none);
    }

    void settle() {
        wire::InitialData& agreed = socket_.agreed;
        agreed.level = std::min(agreed.level, offer_.level);
        agreed.maxMessage = std::min(agreed.maxMessage > 0 ? agreed.maxMessage : longestMessage, route_.maxMessage);
        agreed.maxSegment = std::min(agreed.maxSegment, offer_.maxSegment);
        if (agreed.maxSegment < smallestSegment) {
            throw wire::WireError(fmt::format("it wants segments of {} bytes", agreed.maxSegment));
        }
        agreed.conversations = std::clamp(agreed.conversations, agreed.isOrchard() ? 1 : 0, route_.conversations);
        if (agreed.isOrchard()) {
            if (agreed.heartbeatSeconds <= 0 || agreed.heartbeatSeconds > route_.heartbeatSeconds) {
                agreed.heartbeatSeconds = route_.heartbeatSeconds;
            }
            socket_.framing.compression = wire::compression::levelOf(agreed.messageCompression.front());
        } else {
            requireNoCompression();
            agreed.heartbeatSeconds = std::clamp(agreed.heartbeatSeconds, 0, 999'999);
            agreed.maxSegment -= agreed.maxSegment % 4; // Padding must not make a segment too long.
            // Its heartbeats may be minutes apart, or none.
            net::keepAlive(socket_.stream.descriptor());
        }
        socket_.framing.maxSegment = static_cast<std::size_t>(agreed.maxSegment);
    }

    /// How another queue manager frames a compressed segment is not known.
    void requireNoCompression() const {
        using wire::compression::none;
        const bool isAgreed =
            offer_.messageCompression.front() != none && socket_.agreed.messageCompression.front() != none;
        const bool isInsistedOn =
            !route_.compression.empty() &&
            std::ranges::none_of(route_.compression, [](auto& method) { return method == "NONE" || method == "ANY"; });
        if (isAgreed || isInsistedOn) {
            fail(Reason::FunctionNotSupported,
                 "COMPMSG needs Orchard's queue manager, and the one at {} is another; set COMPMSG to NONE",
                 route_.describe());
        }
    }

    void await(short events) const {
        pollfd wanted{socket_.stream.descriptor(), events, 0};
        if (Clock::now() >= deadline_) {
            throw net::NetworkError("it did not answer within CONNECTTIMEOUT");
        }
        pollUntil({&wanted, 1}, deadline_);
    }

    void send(const wire::SegmentHeader& header, const auto& writeBody) {
        std::string bytes;
        wire::SegmentWriter writer(bytes, socket_.framing, header);
        writeBody(writer);
        writer.finish();
        if (socket_.trace) {
            socket_.trace->sent(bytes);
        }
        for (std::string_view rest = bytes; rest.remove_prefix(socket_.stream.write(rest)), !rest.empty();) {
            await(POLLOUT);
        }
    }

    wire::Segment receive() {
        while (true) {
            if (const std::optional<wire::Segment> segment = socket_.input.next()) {
                if (socket_.trace) {
                    socket_.trace->received(*segment);
                }
                return *segment;
            }
            const std::size_t count = socket_.stream.read(socket_.input.space(socket_.stream.smallestRead()));
            socket_.input.filled(count);
            if (count == 0) {
                await(POLLIN);
            }
        }
    }

    [[noreturn]] void refuse(const wire::Status& status) const {
        const auto [reason, meaning] = meaningOf(status.code);
        fail(reason, "{} refused the channel {}: {}", route_.describe(), route_.channel,
             status.text.empty() ? fmt::format("{} (status {})", meaning, static_cast<int>(status.code)) : status.text);
    }

    Dialled& socket_;
    const Route& route_;
    const Deadline deadline_;
    wire::InitialData offer_;
};

} // namespace

Dialled dial(const Route& route, const api::Settings& factory) {
    const Deadline deadline = Clock::now() + std::chrono::seconds{factory.number(Property::ConnectTimeout)};
    const std::optional<ClientTls> tls =
        route.address ? ClientTls::of(factory, route.cipherSpecification, route.peerName) : std::nullopt;
    std::optional<Dialled> socket;
    const auto greet = [&](net::Descriptor connected, Deadline limit) {
        socket.emplace(net::Stream(std::move(connected)), wire::SegmentReader(longestMessage + roomForHeaders));
        socket->trace = openTrace(factory);
        try {
            if (tls) {
                const bool namesChannel = factory.text(Property::OutboundSni) == "CHANNEL";
                tls->secure(socket->stream, *route.address, limit,
                            namesChannel ? wire::serverNameOf(route.channel) : "");
            }
            Negotiation(*socket, route, limit).run();
        } catch (const net::NetworkError&) {
            socket->stream = net::Stream(net::Descriptor()); // The next address may need its port.
            throw;
        }
    };
    try {
        if (route.address) {
            reachHost(*route.address, route.localAddress, deadline, greet);
        } else {
            greet(net::connectLocal(route.localName()), deadline);
        }
        return std::move(*socket);
    } catch (const net::TlsError& error) {
        fail(Reason::SslInitializationError, "cannot connect to {}: {}", route.describe(), error.what());
    } catch (const net::NetworkError& error) {
        if (socket) {
            fail(Reason::QMgrNotAvailable, "cannot connect to {}: {}", route.describe(), error.what());
        }
        fail(route.address ? Reason::HostNotAvailable : Reason::QMgrNotAvailable,
             "{}; check that the queue manager is running there", error.what());
    } catch (const wire::WireError& error) {
        fail(Reason::QMgrNotAvailable, "{} is not a queue manager's listener: {}", route.describe(), error.what());
    }
}

} // namespace orchard::mq
