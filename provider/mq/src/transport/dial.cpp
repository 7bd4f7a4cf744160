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

wire::InitialData offerFor(const Route& route) {
    wire::InitialData offer{.maxMessage = route.maxMessage,
                            .channel = route.channel,
                            .queueManager = route.queueManager,
                            .heartbeatSeconds = route.heartbeatSeconds,
                            .conversations = route.conversations,
                            .processId = getpid()};
    using namespace wire::compression;
    std::size_t count = 0;
    for (const std::string& method : route.compression) {
        if (method != "RLE" && count + 1 < offer.messageCompression.size()) {
            offer.messageCompression[count++] = method == "ZLIBHIGH"                            ? zlibHigh
                                                : method.starts_with("ZLIB") || method == "ANY" ? zlibFast
                                                                                                : none;
        }
    }
    offer.messageCompression[count] = none;
    return offer;
}

void acceptCounterOffer(wire::InitialData& offer, const wire::InitialData& answer) {
    offer.level = answer.level;
    offer.capabilities &= ~answer.refusedCapabilities;
    offer.capabilities2 &= ~answer.refusedCapabilities2;
    offer.capabilities3 &= ~answer.refusedCapabilities3;
    offer.maxSegment = answer.maxSegment;
    offer.maxMessage = answer.maxMessage;
    offer.heartbeatSeconds = answer.heartbeatSeconds;
    offer.conversations = answer.conversations;
    offer.headerCompression = answer.headerCompression;
    offer.messageCompression = answer.messageCompression;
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
        : socket_{socket}, route_{route}, deadline_{deadline} {}

    void run() {
        wire::InitialData offer = offerFor(route_);
        constexpr std::uint8_t asking = wire::flag::whole | wire::flag::confirmRequest;
        send({.type = SegmentType::InitialData, .flags = asking, .kind = wire::HeaderKind::Plain}, offer);
        if (!readAnswer()) {
            acceptCounterOffer(offer, socket_.agreed);
            send({.type = SegmentType::InitialData, .flags = asking}, offer);
            if (!readAnswer()) {
                throw wire::WireError("it refused its own counter-offer");
            }
        }
        wire::InitialData& agreed = socket_.agreed;
        agreed.conversations = std::clamp(agreed.conversations, 1, route_.conversations);
        agreed.maxMessage = std::min(agreed.maxMessage > 0 ? agreed.maxMessage : longestMessage, route_.maxMessage);
        if (agreed.heartbeatSeconds <= 0 || agreed.heartbeatSeconds > route_.heartbeatSeconds) {
            agreed.heartbeatSeconds = route_.heartbeatSeconds;
        }
        if (agreed.maxSegment < smallestSegment || agreed.maxSegment > offerFor(route_).maxSegment) {
            throw wire::WireError(fmt::format("it wants segments of {} bytes", agreed.maxSegment));
        }
        send({.type = SegmentType::UserId}, systemUser());
    }

private:
    void await(short events) const {
        pollfd wanted{socket_.stream.descriptor(), events, 0};
        if (Clock::now() >= deadline_) {
            throw net::NetworkError("it did not answer within CONNECTTIMEOUT");
        }
        pollUntil({&wanted, 1}, deadline_);
    }

    void send(const wire::SegmentHeader& header, const auto& body) {
        std::string bytes;
        wire::SegmentWriter writer(bytes, {}, header);
        writer.write(body);
        writer.finish();
        for (std::string_view rest = bytes; rest.remove_prefix(socket_.stream.write(rest)), !rest.empty();) {
            await(POLLOUT);
        }
    }

    wire::Segment receive() {
        while (true) {
            if (const std::optional<wire::Segment> segment = socket_.input.next()) {
                return *segment;
            }
            const std::size_t count = socket_.stream.read(socket_.input.space(socket_.stream.smallestRead()));
            socket_.input.filled(count);
            if (count == 0) {
                await(POLLIN);
            }
        }
    }

    /// False for a counter-offer.
    bool readAnswer() {
        const wire::Segment segment = receive();
        wire::Reader reader = segment.reader();
        if (segment.header.type == SegmentType::Status) {
            refuse(wire::readStatus(reader));
        }
        if (segment.header.type != SegmentType::InitialData) {
            throw wire::WireError("it answered the offer with " + wire::nameOf(segment.header.type));
        }
        socket_.agreed = wire::readInitialData(reader);
        if (!socket_.agreed.isOrchard()) {
            fail(Reason::FunctionNotSupported,
                 "the queue manager at {} is not Orchard's, and lacks what this client's promises need",
                 route_.describe());
        }
        return (segment.header.flags & wire::flag::error) == 0;
    }

    [[noreturn]] void refuse(const wire::Status& status) const {
        using enum wire::StatusCode;
        const Reason reason = status.code == NoSuchChannel || status.code == WrongChannelType
                                  ? Reason::UnknownChannelName
                              : status.code == ChannelUnavailable ? Reason::ChannelNotAvailable
                              : status.code == CipherSpec         ? Reason::UnsupportedCipherSuite
                              : status.code == PeerName           ? Reason::SslPeerNameError
                              : status.code == ClientCertificate  ? Reason::SslInitializationError
                              : status.code == Security           ? Reason::NotAuthorized
                                                                  : Reason::QMgrNotAvailable;
        fail(reason, "{} refused the channel {}: {}", route_.describe(), route_.channel,
             status.text.empty() ? fmt::format("status {}", static_cast<int>(status.code)) : status.text);
    }

    Dialled& socket_;
    const Route& route_;
    const Deadline deadline_;
};

} // namespace

Dialled dial(const Route& route, const api::Settings& factory) {
    const Deadline deadline = Clock::now() + std::chrono::seconds{factory.number(Property::ConnectTimeout)};
    const std::optional<ClientTls> tls =
        route.address ? ClientTls::of(factory, route.cipherSpecification, route.peerName) : std::nullopt;
    std::optional<Dialled> socket;
    const auto greet = [&](net::Descriptor connected, Deadline limit) {
        socket.emplace(net::Stream(std::move(connected)), wire::SegmentReader(longestMessage + roomForHeaders));
        try {
            if (tls) {
                tls->secure(socket->stream, *route.address, limit);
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
