// The half of Link that answers the segments about the socket itself.

#include "conversation.hpp"
#include "engine.hpp"
#include "link.hpp"
#include "monitor/entrance_events.hpp"

namespace orchard::server {

using wire::SegmentType;

wire::HeaderKind Link::controlKind() const {
    return terms_.conversations > 0 ? wire::HeaderKind::Control : wire::HeaderKind::Plain;
}

void Link::handle(const wire::Segment& segment) {
    const wire::SegmentHeader& header = segment.header;
    if (header.type == SegmentType::InitialData) {
        answerOffer(segment);
        return;
    }
    if (terms_.channel.empty()) {
        throw wire::WireError(nameOf(header.type) + " came before the initial data");
    }
    switch (header.type) {
    case SegmentType::UserId:
        takeUser(segment);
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
        const auto found = conversations_.find(header.conversation);
        if (found == conversations_.end()) {
            throw wire::WireError(nameOf(header.type) + " names conversation " + std::to_string(header.conversation) +
                                  ", which is not open");
        }
        found->second->handle(segment);
        return;
    }
    if ((header.flags & wire::flag::closeChannel) != 0) {
        end(core::Ending::Stopped);
    }
}

std::optional<wire::Status> Link::obstacleTo(const std::string& name, const core::Definition* channel) const {
    using wire::StatusCode;
    const auto isFull = [&](std::string_view limit, const std::string& host) {
        return engine_.instancesOf(name, host) >= static_cast<std::size_t>(channel->number(limit));
    };
    if (channel == nullptr) {
        return {{StatusCode::NoSuchChannel, "there is no channel " + name + " on " + engine_.manager().name() +
                                                "; create it with DEFINE CHANNEL(name) CHLTYPE(SVRCONN)"}};
    }
    if (!channel->is("CHLTYPE", "SVRCONN")) {
        return {{StatusCode::WrongChannelType, "channel " + name + " is not for clients"}};
    }
    if (std::optional<wire::Status> obstacle = Admission::obstacleTo(*channel, applicant_)) {
        return obstacle;
    }
    if (std::optional<wire::Status> obstacle = engine_.admission().obstacleToLogin(applicant_)) {
        return obstacle;
    }
    if (engine_.isChannelStopped(name)) {
        return {{StatusCode::ChannelUnavailable, "channel " + name + " is stopped"}};
    }
    const bool isCounted = !terms_.channel.empty();
    if (!isCounted && engine_.socketCount() > engine_.mostSockets()) {
        return {{StatusCode::ChannelUnavailable, "queue manager " + engine_.manager().name() + " has reached the " +
                                                     std::to_string(engine_.mostSockets()) +
                                                     " sockets that its memory allows; raise serve --memory"}};
    }
    if (!isCounted && isFull("MAXINST", "")) {
        return {{StatusCode::ChannelUnavailable, "channel " + name + " has reached its MAXINST"}};
    }
    if (!isCounted && isFull("MAXINSTC", applicant_.address.host)) {
        return {{StatusCode::ChannelUnavailable, "channel " + name + " has reached its MAXINSTC for this address"}};
    }
    return std::nullopt;
}

void Link::answerOffer(const wire::Segment& segment) {
    wire::Reader reader = segment.reader();
    const wire::InitialData offer = wire::readInitialData(reader);
    const std::string name = offer.channel.str();
    const bool isFirst = terms_.channel.empty();
    if (connected_ || (!isFirst && name != terms_.channel)) {
        throw wire::WireError("the initial data came again after it was settled");
    }
    terms_.isOrchard = offer.isOrchard();
    if (const std::optional<net::TlsFacts> tls = stream_.tlsFacts()) {
        applicant_.protection = {tls->version, tls->suite, tls->subject, tls->issuer};
    }
    if (isFirst && offer.isFromQueueManager()) {
        engine_.loop().forget(stream_.descriptor());
        end(core::Ending::Stopped);
        engine_.lines().adopt(std::move(stream_), applicant_, offer);
        return;
    }
    const core::Objects& objects = engine_.manager().objects();
    const core::Definition* channel = objects.find(core::ObjectKind::Channel, name);
    if (const std::optional<wire::Status> obstacle = obstacleTo(name, channel)) {
        engine_.log(core::Severity::Warning,
                    "refused the client at " + applicant_.address.toString() + ": " + obstacle->text);
        raiseProtectionRefused(engine_.manager().context(), applicant_, name, *obstacle);
        close(*obstacle);
        return;
    }
    const Negotiated agreed =
        negotiate(offer, *channel, objects.queueManager(), engine_.manager().context().memory.longestMessage());
    terms_ = agreed.terms;
    if (isFirst) {
        applicant_.channel = name;
        engine_.countInstance(name, applicant_.address.host, 1);
        conversations_.emplace(1, std::make_unique<Conversation>(*this, 1));
    }
    wire::SegmentHeader header = segment.header;
    header.flags = agreed.isCounterOffer ? wire::flag::error : 0;
    wire::SegmentWriter writer(output(), terms_.framing, header);
    writer.write(agreed.answer);
    writer.finish();
}

void Link::takeUser(const wire::Segment& segment) {
    const auto data = segment.reader().prefixOf<wire::UserIdData>(segment.body.size());
    applicant_.assertedUser = data.longUser.view().empty() ? data.user.str() : data.longUser.str();
    if (!data.password.view().empty()) {
        applicant_.credentials = {applicant_.assertedUser, data.password.str()};
    }
}

void Link::takeSocketAction(const wire::Segment& segment) {
    wire::SocketAction action = segment.reader().read<wire::SocketAction>();
    if (action.action == wire::SocketAction::end) {
        conversations_.erase(action.conversation);
        return;
    }
    if (action.action != wire::SocketAction::start) {
        throw wire::WireError("socket action " + std::to_string(action.action) + " is unknown");
    }
    if (conversations_.contains(action.conversation) || conversations_.size() >= terms_.conversations) {
        throw wire::WireError("conversation " + std::to_string(action.conversation) + " is open already, or one more " +
                              "than the agreed " + std::to_string(terms_.conversations));
    }
    conversations_.emplace(action.conversation, std::make_unique<Conversation>(*this, action.conversation));
    action.action = wire::SocketAction::started;
    wire::SegmentWriter writer(output(), terms_.framing,
                               {.type = SegmentType::SocketAction, .conversation = action.conversation, .flags = 0});
    writer.write(action);
    writer.finish();
}

void Link::sendHeartbeat(std::uint8_t flags) {
    wire::SegmentWriter(output(), terms_.framing,
                        {.type = SegmentType::Heartbeat, .flags = flags, .kind = controlKind()})
        .finish();
}

} // namespace orchard::server
