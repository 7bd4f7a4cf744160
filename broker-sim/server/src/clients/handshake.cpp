#include "clients/handshake.hpp"

namespace orchard::server {
namespace {

constexpr std::int32_t smallestSegment = 1024;
constexpr std::uint8_t sharedSynchronousGet = 0x08;
/// IBM's client chooses its features by this.
constexpr std::string_view foreignProductId = "MQMM09000000";

std::uint8_t chooseCompression(const wire::InitialData& offer, const core::Definition& channel) {
    const auto allows = [allowed = channel.text(Attr::COMPMSG)](std::string_view method) {
        return allowed.find("ANY") != std::string_view::npos || allowed.find(method) != std::string_view::npos;
    };
    for (const std::uint8_t method : offer.messageCompression) {
        // How other clients frame a compressed segment is not known.
        if (method == wire::compression::none || method == wire::compression::endOfList || !offer.isOrchard()) {
            break;
        }
        if ((method == wire::compression::zlibFast && allows("ZLIBFAST")) ||
            (method == wire::compression::zlibHigh && allows("ZLIBHIGH"))) {
            return method;
        }
    }
    return wire::compression::none;
}

std::int32_t chooseHeartbeat(const wire::InitialData& offer, std::int64_t interval) {
    const auto own = static_cast<std::int32_t>(interval);
    const std::int32_t offered = std::clamp(offer.heartbeatSeconds, 0, 999'999);
    if (offer.isOrchard()) {
        return own != 0 && offered != 0 ? std::min(own, offered) : std::max(own, offered);
    }
    return own != 0 && offered != 0 ? std::max(own, offered) : 0;
}

} // namespace

wire::InitialData Handshake::takeOffer(const wire::Segment& segment) {
    wire::Reader reader = segment.reader();
    wire::InitialData offer = wire::readInitialData(reader);
    if (isStandard_ && !offer.isFromQueueManager()) {
        offer.product = {};
    }
    if (isComplete_ || (hasAnswered() && offer.channel.view() != terms_.channel)) {
        throw wire::WireError("the initial data came again after it was settled");
    }
    terms_.isOrchard = offer.isOrchard();
    applicant_.channel = offer.channel.str();
    return offer;
}

void Handshake::answer(const wire::InitialData& offer, wire::SegmentHeader header, const ChannelSettings& own,
                       std::string& output) {
    const auto& [channel, queueManager, longestMessage, longestHeartbeat] = own;
    if (offer.maxSegment < smallestSegment) {
        throw wire::WireError(fmt::format("segments of {} bytes are too short", offer.maxSegment));
    }
    wire::InitialData answer;
    const auto settle = [&answer](auto& field, auto offered, auto value, std::uint8_t refusal) {
        field = value;
        answer.refused |= value != offered ? refusal : 0;
    };
    const auto lower = [](std::int32_t offered, std::int64_t limit) {
        return static_cast<std::int32_t>(offered > 0 ? std::min<std::int64_t>(offered, limit) : limit);
    };
    // A channel's MAXMSGL(0) leaves the limit to the queue manager.
    const std::int64_t maxMessage =
        std::min((channel.number(Attr::MAXMSGL) > 0 ? channel : queueManager).number(Attr::MAXMSGL),
                 static_cast<std::int64_t>(longestMessage));
    settle(answer.level, offer.level, std::min(offer.level, wire::protocolLevel), wire::refusal::level);
    settle(answer.maxSegment, offer.maxSegment, lower(offer.maxSegment, wire::defaultSegmentSize),
           wire::refusal::segmentSize);
    settle(answer.maxMessage, offer.maxMessage, lower(offer.maxMessage, maxMessage), wire::refusal::messageSize);
    const std::int64_t heartbeat = channel.number(Attr::HBINT);
    settle(answer.heartbeatSeconds, offer.heartbeatSeconds,
           chooseHeartbeat(offer, std::min(heartbeat, longestHeartbeat)), wire::refusal::heartbeat);
    // Shorter heartbeats do not shorten the silence that HBINT allows a client. A second offer only repeats them.
    if (!hasAnswered()) {
        allowedSilence_ = 2 * chooseHeartbeat(offer, heartbeat);
    }
    // The client then starts again in the answer's CCSID.
    answer.refused |= wire::writesAscii(offer.ccsid) ? 0 : wire::refusal::ccsid;
    answer.conversations = offer.conversations > 0 ? lower(offer.conversations, channel.number(Attr::SHARECNV)) : 0;

    const std::uint8_t compression = chooseCompression(offer, channel);
    answer.messageCompression = wire::InitialData::compressionList(compression);
    answer.refused2 |= offer.messageCompression[0] != compression ? wire::refusal::messageCompression : 0;
    answer.refused2 |= offer.headerCompression[0] != wire::compression::none ? wire::refusal::headerCompression : 0;
    answer.capabilities2 = offer.capabilities2;
    answer.refusedCapabilities3 = offer.capabilities3 & sharedSynchronousGet;

    answer.channel = offer.channel;
    answer.queueManager = queueManager.name;
    answer.queueManagerId = queueManager.text(Attr::QMID);
    answer.product = offer.isOrchard() ? wire::orchardProductId : foreignProductId;
    terms_ = {.channel = channel.name,
              .framing = {.maxSegment = static_cast<std::size_t>(answer.maxSegment),
                          .compression = wire::compression::levelOf(compression)},
              .isOrchard = offer.isOrchard(),
              .maxMessage = static_cast<std::size_t>(answer.maxMessage),
              .conversations = static_cast<std::size_t>(answer.conversations),
              .heartbeatSeconds = answer.heartbeatSeconds,
              .heartbeatsToMiss = std::max(allowedSilence_ / std::max(answer.heartbeatSeconds, 1) - 1, 1),
              .processId = offer.processId};

    const bool isCounterOffer = answer.refused != 0 || answer.refused2 != 0 || answer.refusedCapabilities3 != 0;
    header.flags = isCounterOffer ? wire::flag::error : 0;
    wire::SegmentWriter writer(output, terms_.framing, header);
    writer.write(answer);
    writer.finish();
}

void Handshake::takeUser(const wire::Segment& segment) {
    const auto data = segment.reader().prefixOf<wire::UserIdData>(segment.body.size());
    applicant_.assertedUser = data.longUser.view().empty() ? data.user.str() : data.longUser.str();
    if (!data.password.view().empty()) {
        applicant_.credentials = {applicant_.assertedUser, data.password.str()};
    }
}

} // namespace orchard::server
