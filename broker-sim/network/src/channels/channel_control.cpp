#include "network/channel_control.hpp"

#include "channels/channel_events.hpp"
#include "channels/channels.hpp"
#include "channels/ping_agent.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::Reason;
using core::Refusal;

Sender& requireInDoubt(Channels& channels, std::string_view name) {
    Sender& sender = channels.requireSender(name);
    if (sender.outbox().inDoubt() == 0) {
        throw Refusal(Reason::CommandFailed, "channel {} has nothing in doubt", sender.name());
    }
    return sender;
}

/// Adds one row for each sender that the receiver has known and that is not connected now.
void addIdleReceiver(Channels& channels, std::vector<ChannelStatus>& rows, const Definition& channel) {
    const bool isStopped = channels.inboxes().isStopped(channel.name);
    Facts facts{{"CHANNEL", channel.name},
                {"CHLTYPE", std::string(channel.text(Attr::CHLTYPE))},
                {"CONNAME", ""},
                {"STATUS", isStopped ? "STOPPED" : "INACTIVE"}};
    const auto fault = channels.receiverFaults().find(channel.name);
    if (fault != channels.receiverFaults().end()) {
        facts["CAUSE"] = "the connection " + fault->second;
    }
    const std::vector<ReceivingAgent*> connected = channels.receivers();
    bool knowsSenders = false;
    for (const auto& [senderId, inbox] : channels.inboxes().of(channel.name)) {
        const auto isIt = [&, &id = senderId](const ReceivingAgent* agent) {
            return agent->isRunning() && agent->channel() == channel.name && agent->senderId() == id;
        };
        knowsSenders = knowsSenders || !senderId.empty();
        if (!senderId.empty() && std::ranges::none_of(connected, isIt)) {
            Facts& row = rows.emplace_back(facts).facts;
            row["RQMNAME"] = inbox.partner;
            row["LSTSEQNO"] = std::to_string(inbox.last);
        }
    }
    if (!knowsSenders && (isStopped || fault != channels.receiverFaults().end())) {
        rows.push_back({facts});
    }
}

} // namespace

bool ChannelControl::has(std::string_view name) const {
    return channels_.senders().contains(name) || channels_.findReceiver(name) != nullptr;
}

void ChannelControl::start(std::string_view name) {
    channels_.findReceiver(name) != nullptr ? channels_.inboxes().setStopped(std::string(name), false)
                                            : channels_.requireSender(name).start();
}

void ChannelControl::stop(std::string_view name, bool force, bool inactive) {
    if (const Definition* receiver = channels_.findReceiver(name)) {
        raiseChannelStoppedByUser(channels_.manager().events(), *receiver);
        channels_.inboxes().setStopped(receiver->name, !inactive);
        channels_.closeReceivers(name, fmt::format("channel {} on {} is stopped", name, channels_.manager().name()));
    } else {
        Sender& sender = channels_.requireSender(name);
        raiseChannelStoppedByUser(channels_.manager().events(), sender.definition());
        sender.stop(force, inactive);
    }
}

void ChannelControl::reset(std::string_view name, std::int32_t number) {
    const Definition* receiver = channels_.findReceiver(name);
    const Definition& channel = receiver != nullptr ? *receiver : channels_.requireSender(name).definition();
    if (number > channel.number(Attr::SEQWRAP)) {
        throw Refusal(Reason::CommandFailed, "SEQNUM is above the SEQWRAP of channel " + channel.name);
    }
    if (receiver != nullptr) {
        channels_.closeReceivers(name, fmt::format("channel {} on {} was reset", name, channels_.manager().name()));
        channels_.inboxes().reset(receiver->name, number - 1);
    } else {
        channels_.requireSender(name).reset(number);
    }
}

void ChannelControl::commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived) {
    Sender& sender = requireInDoubt(channels_, name);
    const Outbox& outbox = sender.outbox();
    const std::optional<std::size_t> arrived = outbox.arrivedUpTo(lastArrived.value_or(outbox.lastNumber()));
    if (!arrived) {
        throw Refusal(Reason::CommandFailed, "SEQNUM must lie between LSTSEQNO({}) and CURSEQNO({})",
                      outbox.state.confirmed, outbox.lastNumber());
    }
    sender.resolve(*arrived);
}

void ChannelControl::backOutDoubt(std::string_view name) {
    requireInDoubt(channels_, name).resolve(0);
}

void ChannelControl::ping(std::string_view name, std::size_t length, PingOutcome then) {
    channels_.add(std::make_unique<PingAgent>(channels_.manager(), channels_.carrier(),
                                              channels_.requireSender(name).definition(), length, std::move(then)));
}

std::vector<ChannelStatus> ChannelControl::status() const {
    std::vector<ChannelStatus> rows;
    for (const auto& [name, sender] : channels_.senders()) {
        if (sender.hasBeenUsed()) {
            rows.push_back(sender.status());
        }
    }
    for (const ReceivingAgent* receiver : channels_.receivers()) {
        if (receiver->isRunning()) {
            rows.push_back(receiver->status());
        }
    }
    for (const Definition* channel : channels_.manager().objects().list(core::ObjectKind::Channel)) {
        if (isReceiver(*channel)) {
            addIdleReceiver(channels_, rows, *channel);
        }
    }
    return rows;
}

} // namespace orchard::network
