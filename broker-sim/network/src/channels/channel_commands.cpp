// The half of Channels that carries out commands.

#include "channels/channel_events.hpp"
#include "channels/channels.hpp"
#include "channels/ping_agent.hpp"

namespace orchard::network {

using core::Definition;
using core::Reason;
using core::Refusal;

const Definition* Channels::findReceiver(std::string_view name) const {
    const Definition* channel = manager_.objects().find(core::ObjectKind::Channel, name);
    return channel != nullptr && isReceiver(*channel) ? channel : nullptr;
}

bool Channels::has(std::string_view name) const {
    return senders_.contains(name) || findReceiver(name) != nullptr;
}

Sender& Channels::requireSender(std::string_view name) {
    Sender* sender = findSender(name);
    if (sender == nullptr) {
        throw Refusal(Reason::ObjectTypeError, "channel " + std::string(name) + " is not a sender that is in use");
    }
    return *sender;
}

void Channels::start(std::string_view name) {
    findReceiver(name) != nullptr ? inboxes_.setStopped(std::string(name), false) : requireSender(name).start();
}

void Channels::stop(std::string_view name, bool force, bool inactive) {
    if (const Definition* receiver = findReceiver(name)) {
        raiseChannelStoppedByUser(manager_.context(), *receiver);
        inboxes_.setStopped(receiver->name, !inactive);
        closeReceivers(name, "channel " + receiver->name + " on " + manager_.name() + " is stopped");
    } else {
        Sender& sender = requireSender(name);
        raiseChannelStoppedByUser(manager_.context(), sender.definition());
        sender.stop(force, inactive);
    }
}

void Channels::reset(std::string_view name, std::int32_t number) {
    if (const Definition* receiver = findReceiver(name)) {
        if (number > receiver->number("SEQWRAP")) {
            throw Refusal(Reason::CommandFailed, "SEQNUM is above the SEQWRAP of channel " + receiver->name);
        }
        closeReceivers(name, "channel " + receiver->name + " on " + manager_.name() + " was reset");
        inboxes_.reset(receiver->name, number - 1);
    } else {
        requireSender(name).reset(number);
    }
}

Sender& Channels::requireDoubt(std::string_view name) {
    Sender& sender = requireSender(name);
    if (sender.outbox().inDoubt() == 0) {
        throw Refusal(Reason::CommandFailed, "channel " + sender.name() + " has nothing in doubt");
    }
    return sender;
}

void Channels::commitDoubt(std::string_view name, std::optional<std::int32_t> lastArrived) {
    Sender& sender = requireDoubt(name);
    const Outbox& outbox = sender.outbox();
    const std::optional<std::size_t> arrived = outbox.arrivedUpTo(lastArrived.value_or(outbox.lastNumber()));
    if (!arrived) {
        throw Refusal(Reason::CommandFailed, "SEQNUM must lie between LSTSEQNO(" +
                                                 std::to_string(outbox.state.confirmed) + ") and CURSEQNO(" +
                                                 std::to_string(outbox.lastNumber()) + ")");
    }
    sender.resolve(*arrived);
}

void Channels::backOutDoubt(std::string_view name) {
    requireDoubt(name).resolve(0);
}

void Channels::ping(std::string_view name, std::size_t length, PingOutcome then) {
    add(std::make_unique<PingAgent>(manager_, carrier_, requireSender(name).definition(), length, std::move(then)));
}

/// One row for each sender that it has known and that is not connected now.
void Channels::addIdleReceiver(std::vector<ChannelStatus>& rows, const Definition& channel) const {
    const bool isStopped = inboxes_.isStopped(channel.name);
    Facts facts{{"CHANNEL", channel.name},
                {"CHLTYPE", std::string(channel.text("CHLTYPE"))},
                {"CONNAME", ""},
                {"STATUS", isStopped ? "STOPPED" : "INACTIVE"}};
    const auto fault = receiverFaults_.find(channel.name);
    if (fault != receiverFaults_.end()) {
        facts["CAUSE"] = "the connection " + fault->second;
    }
    const std::vector<ReceivingAgent*> connected = receivers();
    bool knowsSenders = false;
    for (const auto& [senderId, inbox] : inboxes_.of(channel.name)) {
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
    if (!knowsSenders && (isStopped || fault != receiverFaults_.end())) {
        rows.push_back({facts});
    }
}

std::vector<ChannelStatus> Channels::status() const {
    std::vector<ChannelStatus> rows;
    for (const auto& [name, sender] : senders_) {
        if (sender.hasBeenUsed()) {
            rows.push_back(sender.status());
        }
    }
    for (const ReceivingAgent* receiver : receivers()) {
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
