#include "clients/client_channels.hpp"

#include "core/objects/attributes.hpp"

namespace orchard::server {

ClientChannels::Instance::Instance(ClientChannels& channels, const Applicant& applicant)
    : channels_(channels), keys_{{{applicant.channel, applicant.address.host}, {applicant.channel, ""}}} {
    for (const auto& key : keys_) {
        ++channels_.instances_[key];
    }
}

ClientChannels::Instance::~Instance() {
    for (const auto& key : keys_) {
        if (--channels_.instances_[key] == 0) {
            channels_.instances_.erase(key);
        }
    }
}

// A client leaves after two silent heartbeats, and may then spend its CONNECTTIMEOUT on the same address.
ClientChannels::ClientChannels(core::QueueManager& manager, const Admission& admission, const BufferBudget& buffers,
                               std::optional<std::chrono::milliseconds> takeoverAfter)
    : manager_(manager), admission_(admission), buffers_(buffers),
      longestHeartbeat_(takeoverAfter ? std::max<std::int64_t>(*takeoverAfter / std::chrono::seconds(5), 1)
                                      : INT32_MAX) {
    for (const core::Record& record : manager_.journal().takeRecovered(core::record::stoppedClientChannel)) {
        stopped_.insert(record.key);
    }
}

std::variant<ChannelSettings, wire::Status> ClientChannels::admit(const Applicant& applicant, bool isCounted) const {
    using wire::StatusCode;
    const core::Definition* channel = manager_.objects().find(core::ObjectKind::Channel, applicant.channel);
    if (channel == nullptr) {
        return wire::Status{
            StatusCode::NoSuchChannel,
            fmt::format("there is no channel {} on {}; create it with DEFINE CHANNEL(name) CHLTYPE(SVRCONN)",
                        applicant.channel, manager_.name())};
    }
    const auto because = [&](std::string_view why, StatusCode code = StatusCode::ChannelUnavailable) {
        return wire::Status{code, fmt::format("channel {} {}", channel->name, why)};
    };
    const auto isFull = [&](Attr limit, const std::string& host) {
        return !isCounted && instancesOf(channel->name, host) >= static_cast<std::size_t>(channel->number(limit));
    };
    if (!channel->is(Attr::CHLTYPE, "SVRCONN")) {
        return because("is not for clients", StatusCode::WrongChannelType);
    }
    if (const std::string why = core::whyUnusable(*channel); !why.empty()) {
        return because("is only stored: " + why);
    }
    if (std::optional<wire::Status> obstacle = Admission::obstacleTo(*channel, applicant)) {
        return *obstacle;
    }
    if (std::optional<wire::Status> obstacle = admission_.obstacleToLogin(applicant)) {
        return *obstacle;
    }
    if (stopped_.contains(channel->name)) {
        return because("is stopped");
    }
    if (!isCounted && buffers_.sockets() > buffers_.mostSockets()) {
        return wire::Status{
            StatusCode::ChannelUnavailable,
            fmt::format("queue manager {} has reached the {} sockets that its memory allows; raise serve --memory",
                        manager_.name(), buffers_.mostSockets())};
    }
    if (isFull(Attr::MAXINST, "")) {
        return because("has reached its MAXINST");
    }
    if (isFull(Attr::MAXINSTC, applicant.address.host)) {
        return because("has reached its MAXINSTC for this address");
    }
    return ChannelSettings{*channel, manager_.objects().queueManager(), manager_.env().memory.longestMessage(),
                           longestHeartbeat_};
}

std::size_t ClientChannels::instancesOf(const std::string& channel, const std::string& host) const {
    const auto found = instances_.find({channel, host});
    return found != instances_.end() ? found->second : 0;
}

void ClientChannels::setStopped(const std::string& channel, bool stopped) {
    if (stopped && stopped_.insert(channel).second) {
        manager_.journal().write(core::record::stoppedClientChannel, channel);
    } else if (!stopped && stopped_.erase(channel) > 0) {
        manager_.journal().erase(core::record::stoppedClientChannel, channel);
    }
}

} // namespace orchard::server
