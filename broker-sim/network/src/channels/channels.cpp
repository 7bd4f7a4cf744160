#include "channels/channels.hpp"

#include "packing.hpp"

namespace orchard::network {
namespace {

using core::Definition;
using core::ObjectKind;
using core::Reason;
using core::Refusal;

void requireComplete(const Definition& channel) {
    const std::string type(channel.text(Attr::CHLTYPE));
    const auto require = [&](Attr attribute) {
        if (channel.text(attribute).empty()) {
            throw Refusal(Reason::CommandFailed, "a channel with CHLTYPE({}) needs {}", type, nameOf(attribute));
        }
    };
    if (type == "SDR" || type == "CLUSSDR" || type == "CLUSRCVR") {
        require(Attr::CONNAME);
    }
    if (type == "SDR") {
        require(Attr::XMITQ);
    }
}

} // namespace

std::string_view dataAsPut(const Arrival& arrival) {
    wire::Reader reader(arrival.data, wire::ByteOrder::Little);
    if (arrival.destination.queue == core::networkQueue::publications) {
        reader.counted();
        reader.counted();
    }
    return reader.rest();
}

Channels::Channels(core::QueueManager& manager, Carrier& carrier, SystemQueues& systemQueues)
    : manager_(manager), carrier_(carrier), systemQueues_(systemQueues), inboxes_(manager) {
    for (const core::Record& record : manager.journal().takeRecovered(core::record::senderChannel)) {
        auto state = unpack<SenderState>(record.value);
        const Definition* defined = manager.objects().find(ObjectKind::Channel, record.key);
        // A cluster gives its senders their definitions before the first of them connects.
        const Definition forCluster{
            ObjectKind::Channel, record.key, {{Attr::CHLTYPE, "CLUSSDR"}, {Attr::XMITQ, state.queue}}};
        Sender& sender = provideSender(defined != nullptr && defined->is(Attr::CHLTYPE, "SDR") ? *defined : forCluster);
        sender.outbox().state = std::move(state);
        sender.wake();
    }
    std::vector<core::Record> batches = manager.journal().takeRecovered(core::record::batchInDoubt);
    std::ranges::sort(batches, {}, &core::Record::key);
    for (const core::Record& batch : batches) {
        requireSender(batch.key.substr(0, batch.key.find(' '))).outbox().restoreBatch(batch);
    }
}

Channels::~Channels() {
    senders_.clear();
}

const Definition* Channels::findReceiver(std::string_view name) const {
    const Definition* channel = manager_.objects().find(core::ObjectKind::Channel, name);
    return channel != nullptr && isReceiver(*channel) ? channel : nullptr;
}

Sender& Channels::requireSender(std::string_view name) {
    Sender* sender = findSender(name);
    if (sender == nullptr) {
        throw Refusal(Reason::ObjectTypeError, "channel {} is not a sender that is in use", name);
    }
    return *sender;
}

Sender& Channels::provideSender(const Definition& definition) {
    Sender& sender = senders_.try_emplace(definition.name, *this, definition).first->second;
    sender.redefine(definition);
    return sender;
}

void Channels::removeSender(const std::string& name) {
    if (Sender* sender = findSender(name)) {
        sender->stop(true, false);
        sender->outbox().erase();
        senders_.erase(senders_.find(name));
        noteChange();
    }
}

void Channels::wakeSendersTo(std::string_view partner) {
    for (auto& [name, sender] : senders_) {
        if (sender.partner() == partner || sender.expectedPartner() == partner ||
            (sender.partner().empty() && !sender.cause().empty())) {
            sender.onPartnerSeen();
        }
    }
}

void Channels::prepareChange(const Definition* before, const Definition* after) {
    const Definition& channel = after != nullptr ? *after : *before;
    Sender* sender = findSender(channel.name);
    if (after != nullptr && !isTemplate(*after)) {
        requireComplete(*after);
    }
    if (sender != nullptr && sender->isForCluster() && !channel.is(Attr::CHLTYPE, "CLUSSDR") && before == nullptr) {
        throw Refusal(Reason::ObjectAlreadyExists, "a cluster has defined a sender called " + channel.name);
    }
    const bool isOwnSender = sender != nullptr && before != nullptr && before->is(Attr::CHLTYPE, "SDR");
    if (isOwnSender && (after == nullptr || after->text(Attr::XMITQ) != before->text(Attr::XMITQ) ||
                        after->text(Attr::SEQWRAP) != before->text(Attr::SEQWRAP))) {
        sender->requireNothingInDoubt();
    }
    if (after == nullptr && isOwnSender) {
        removeSender(channel.name);
    } else if (after == nullptr && isReceiver(channel)) {
        closeReceivers(channel.name, fmt::format("channel {} was deleted", channel.name));
        inboxes_.erase(channel.name);
        receiverFaults_.erase(channel.name);
    }
}

void Channels::followDefinitions() {
    for (const Definition* channel : manager_.objects().list(ObjectKind::Channel)) {
        if (channel->is(Attr::CHLTYPE, "SDR") && !channel->text(Attr::CONNAME).empty() && !isTemplate(*channel)) {
            provideSender(*channel);
        }
    }
}

std::vector<ReceivingAgent*> Channels::receivers() const {
    std::vector<ReceivingAgent*> found;
    for (const std::unique_ptr<Agent>& agent : agents_) {
        if (auto* receiver = dynamic_cast<ReceivingAgent*>(agent.get()); receiver != nullptr && !receiver->hasEnded()) {
            found.push_back(receiver);
        }
    }
    return found;
}

void Channels::closeReceivers(std::string_view name, const std::string& why) {
    for (ReceivingAgent* receiver : receivers()) {
        if (receiver->channel() == name) {
            receiver->close({wire::StatusCode::ClosedByUser, why});
        }
    }
}

void Channels::noteReceiverFault(const std::string& channel, const std::string& text) {
    // All unknown channel names share one entry, so that a caller cannot make the map grow.
    if (std::exchange(receiverFaults_[findReceiver(channel) != nullptr ? channel : ""], text) != text) {
        manager_.env().warn("channel {} {}", channel, text);
    }
}

bool Channels::awaitsSync() const {
    return std::ranges::any_of(agents_, &Agent::awaitsSync);
}

void Channels::onSynced() {
    // By index, because a message that is read now can start another connection.
    for (std::size_t index = 0; index < agents_.size(); ++index) {
        agents_[index]->onSynced();
    }
}

void Channels::sweep() {
    std::erase_if(agents_, [](const std::unique_ptr<Agent>& agent) { return agent->isOver(); });
}

void Channels::closeAll(const wire::Status& status) {
    for (auto& [name, sender] : senders_) {
        sender.disconnect(status.text);
    }
    for (const std::unique_ptr<Agent>& agent : agents_) {
        agent->close(status);
    }
}

} // namespace orchard::network
