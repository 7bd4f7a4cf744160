#include "clients/channel_protocol.hpp"

namespace orchard::server {
namespace {

using wire::SegmentType;

constexpr core::Millis timeToConnect = 10'000;
constexpr std::size_t longestCallBeforeLogin = 64 << 10;

} // namespace

ChannelProtocol::ChannelProtocol(Host& host, Applicant& applicant, core::Millis now, const wire::Trace* trace,
                                 bool isStandard)
    : host_(host), trace_(trace), handshake_(applicant, isStandard), reader_(longestCallBeforeLogin),
      connectDeadline_(now + timeToConnect), lastHeard_(now) {}

void ChannelProtocol::received(std::size_t count, core::Millis now) {
    reader_.filled(count);
    lastHeard_ = now;
    missed_ = 0;
}

bool ChannelProtocol::handleNext() try {
    const std::optional<wire::Segment> segment = ending_ ? std::nullopt : reader_.next();
    if (segment) {
        handle(*segment);
    }
    return segment.has_value();
} catch (const wire::WireError& error) {
    close({wire::StatusCode::ProtocolError, error.what()}, error.what());
    return false;
}

void ChannelProtocol::handleWhole(const wire::Segment& segment) try {
    if (!ending_) {
        handle(segment);
    }
} catch (const wire::WireError& error) {
    close({wire::StatusCode::ProtocolError, error.what()}, error.what());
}

void ChannelProtocol::handle(const wire::Segment& segment) {
    if (trace_ != nullptr && !segment.isTail) {
        trace_->received(segment);
    }
    const wire::SegmentHeader& header = segment.header;
    if (header.type == SegmentType::InitialData) {
        return takeOffer(segment);
    }
    if (!handshake_.hasAnswered()) {
        throw wire::WireError(nameOf(header.type) + " came before the initial data");
    }
    switch (header.type) {
    case SegmentType::UserId:
        handshake_.takeUser(segment);
        break;
    case SegmentType::Heartbeat:
        if ((header.flags & wire::flag::confirmRequest) != 0) {
            sendHeartbeat(0);
        }
        break;
    case SegmentType::SocketAction:
        takeSocketAction(segment);
        break;
    case SegmentType::Status:
        break;
    default:
        if (!conversations_.contains(header.conversation)) {
            throw wire::WireError(
                fmt::format("{} names conversation {}, which is not open", nameOf(header.type), header.conversation));
        }
        return host_.handle(segment);
    }
    if ((header.flags & wire::flag::closeChannel) != 0) {
        end(core::Ending::Stopped);
    }
}

void ChannelProtocol::takeOffer(const wire::Segment& segment) {
    const bool isFirst = !handshake_.hasAnswered();
    const wire::InitialData offer = handshake_.takeOffer(segment);
    if (isFirst && offer.isFromQueueManager()) {
        end(core::Ending::Stopped);
        return host_.handOver(offer);
    }
    if (offer.isOutdatedOrchard()) {
        return close(
            {wire::StatusCode::ProtocolError, "this program has too old a release of Orchard's library; upgrade it"});
    }
    const std::variant<ChannelSettings, wire::Status> verdict = host_.admit();
    if (const auto* refusal = std::get_if<wire::Status>(&verdict)) {
        return close(*refusal);
    }
    handshake_.answer(offer, segment.header, std::get<ChannelSettings>(verdict), host_.output());
    if (isFirst) {
        open(1);
    }
}

void ChannelProtocol::takeSocketAction(const wire::Segment& segment) {
    wire::SocketAction action = segment.reader().read<wire::SocketAction>();
    if (action.action == wire::SocketAction::end) {
        conversations_.erase(action.conversation);
        return host_.closeConversation(action.conversation);
    }
    if (action.action != wire::SocketAction::start) {
        throw wire::WireError(fmt::format("socket action {} is unknown", action.action));
    }
    if (conversations_.contains(action.conversation) || conversations_.size() >= terms().conversations) {
        throw wire::WireError(fmt::format("conversation {} is open already, or one more than the agreed {}",
                                          action.conversation, terms().conversations));
    }
    open(action.conversation);
    action.action = wire::SocketAction::started;
    wire::SegmentWriter writer(host_.output(), terms().framing,
                               {.type = SegmentType::SocketAction, .conversation = action.conversation, .flags = 0});
    writer.write(action);
    writer.finish();
}

void ChannelProtocol::open(std::uint32_t conversation) {
    conversations_.insert(conversation);
    host_.openConversation(conversation);
}

void ChannelProtocol::noteConnected() {
    constexpr std::size_t roomForStructures = 64 << 10;
    reader_.setMaxCall(terms().maxMessage + roomForStructures);
    handshake_.complete();
}

void ChannelProtocol::noteRefused() {
    constexpr int mostTries = 3;
    if (++refusals_ >= mostTries && !handshake_.isComplete()) {
        close({wire::StatusCode::Security, "too many logins were refused"});
    }
}

std::optional<core::Millis> ChannelProtocol::keepTime(core::Millis now, bool isPaused) {
    if (!handshake_.isComplete()) {
        if (now >= connectDeadline_ && isPaused) {
            connectDeadline_ = now + timeToConnect;
        } else if (now >= connectDeadline_) {
            close({wire::StatusCode::Timeout, "no connection was made within 10 seconds"});
        }
        return ending_ ? std::nullopt : std::optional(connectDeadline_);
    }
    const core::Millis interval = core::Millis{terms().heartbeatSeconds} * 1000;
    if (interval == 0 || ending_) {
        return std::nullopt;
    }
    if (now - lastHeard_ >= 2 * interval && !isPaused && ++missed_ >= terms().heartbeatsToMiss) {
        end(core::Ending::Lost, fmt::format("it was silent for {} seconds", (missed_ + 1) * terms().heartbeatSeconds));
        return std::nullopt;
    }
    if (now - lastHeard_ < interval) {
        return lastHeard_ + interval;
    }
    sendHeartbeat(wire::flag::confirmRequest);
    // The client gets a whole interval to answer, even if this call came late.
    lastHeard_ = now - interval;
    return now + interval;
}

bool ChannelProtocol::ping() {
    const bool isAnswered = !ending_ && terms().conversations > 0;
    if (isAnswered) {
        sendHeartbeat(wire::flag::confirmRequest);
    }
    return isAnswered;
}

void ChannelProtocol::sendHeartbeat(std::uint8_t flags) {
    wire::SegmentWriter(host_.output(), terms().framing,
                        {.type = SegmentType::Heartbeat, .flags = flags, .kind = controlKind()})
        .finish();
}

wire::HeaderKind ChannelProtocol::controlKind() const {
    return terms().conversations > 0 ? wire::HeaderKind::Control : wire::HeaderKind::Plain;
}

void ChannelProtocol::close(const wire::Status& status, const std::string& fault) {
    if (ending_) {
        return;
    }
    wire::SegmentWriter writer(
        host_.output(), terms().framing,
        {.type = SegmentType::Status, .flags = wire::flag::error | wire::flag::closeChannel, .kind = controlKind()});
    write(writer, terms().isOrchard ? status : wire::Status{status.code});
    writer.finish();
    end(core::Ending::Stopped, fault);
}

void ChannelProtocol::end(core::Ending ending, const std::string& fault) {
    if (!ending_) {
        ending_ = ending;
        host_.onEnd(fault);
    }
}

} // namespace orchard::server
