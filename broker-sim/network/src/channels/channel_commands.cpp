#include "channels/channel_commands.hpp"

#include "channels/channel_events.hpp"
#include "channels/ping_agent.hpp"

#include <fmt/core.h>

namespace orchard::network {

using core::Definition;
using core::Reason;
using core::Refusal;

bool ChannelCommands::has(std::string_view name) const {
    return channels_.senders().contains(name) || channels_.findReceiver(name) != nullptr;
}

void ChannelCommands::start(std::string_view name) {
    channels_.findReceiver(name) != nullptr ? channels_.inboxes().setStopped(std::string(name), false)
                                            : channels_.requireSender(name).start();
}

void ChannelCommands::stop(std::string_view name, bool force, bool inactive) {
    if (const Definition* receiver = channels_.findReceiver(name)) {
        raiseChannelStoppedByUser(manager_.events(), *receiver);
        channels_.inboxes().setStopped(receiver->name, !inactive);
        channels_.closeReceivers(name, fmt::format("channel {} on {} is stopped", receiver->name, manager_.name()));
    } else {
        Sender& sender = channels_.requireSender(name);
        raiseChannelStoppedByUser(manager_.events(), sender.definition());
        sender.stop(force, inactive);
    }
}

void ChannelCommands::reset(std::string_view name, std::int32_t number) {
    if (const Definition* receiver = channels_.findReceiver(name)) {
        if (number > receiver->number(Attr::SEQWRAP)) {
            throw Refusal(Reason::CommandFailed, "SEQNUM is above the SEQWRAP of channel " + receiver->name);
        }
        channels_.closeReceivers(name, fmt::format("channel {} on {} was reset", receiver->name, manager_.name()));
        channels_.inboxes().reset(receiver->name, number - 1);
    } else {
        channels_.requireSender(name).reset(number);
    }
}

Sender& ChannelCommands::requireInDoubt(std::string_view name) {
    Sender& sender = channels_.requireSender(name);
    if (sender.outbox().inDoubt() == 0) {
        throw Refusal(Reason::CommandFailed, "channel {} has nothing in doubt", sender.name());
    }
    return sender;
}

void ChannelCommands::commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived) {
    Sender& sender = requireInDoubt(name);
    const Outbox& outbox = sender.outbox();
    const std::optional<std::size_t> arrived = outbox.arrivedUpTo(lastArrived.value_or(outbox.lastNumber()));
    if (!arrived) {
        throw Refusal(Reason::CommandFailed, "SEQNUM must lie between LSTSEQNO({}) and CURSEQNO({})",
                      outbox.state.confirmed, outbox.lastNumber());
    }
    sender.resolve(*arrived);
}

void ChannelCommands::backOutDoubt(std::string_view name) {
    requireInDoubt(name).resolve(0);
}

void ChannelCommands::ping(std::string_view name, std::size_t length, PingOutcome then) {
    channels_.add(std::make_unique<PingAgent>(manager_, channels_.carrier(), channels_.requireSender(name).definition(),
                                              length, std::move(then)));
}

/// One row for each sender that it has known and that is not connected now.
void ChannelCommands::addIdleReceiver(std::vector<ChannelStatus>& rows, const Definition& channel) const {
    const bool isStopped = channels_.inboxes().isStopped(channel.name);
    Facts facts{{"CHANNEL", channel.name},
                {"CHLTYPE", std::string(channel.text(Attr::CHLTYPE))},
                {"CONNAME", ""},
                {"STATUS", isStopped ? "STOPPED" : "INACTIVE"}};
    const auto fault = channels_.receiverFaults().find(channel.name);
    if (fault != channels_.receiverFaults().end()) {
        facts["CAUSE"] = "the connection " + fault->second;
    }
    const std::vector<ReceivingAgent*> connected = channels_.receivers();
    bool knowsSenders = false;
    for (const auto& [senderId, inbox] : channels_.inboxes().of(channel.name)) {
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
    if (!knowsSenders && (isStopped || fault != channels_.receiverFaults().end())) {
        rows.push_back({facts});
    }
}

std::vector<ChannelStatus> ChannelCommands::status() const {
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
    for (const Definition* channel : manager_.objects().list(core::ObjectKind::Channel)) {
        if (isReceiver(*channel)) {
            addIdleReceiver(rows, *channel);
        }
    }
    return rows;
}

} // namespace orchard::network
