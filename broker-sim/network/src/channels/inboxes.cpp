#include "channels/inboxes.hpp"

#include "packing.hpp"

namespace orchard::network {

Inboxes::Inboxes(core::QueueManager& manager) : journal_(manager.journal()) {
    for (const core::Record& record : manager.journal().takeRecovered(core::record::receiverChannel)) {
        const std::size_t blank = record.key.find(' ');
        byChannel_[record.key.substr(0, blank)][record.key.substr(blank + 1)] = unpack<Inbox>(record.value);
    }
    for (const core::Record& record : manager.journal().takeRecovered(core::record::stoppedReceiver)) {
        stopped_.insert(record.key);
    }
}

const Inboxes::BySender& Inboxes::of(const std::string& channel) const {
    static const BySender* const none = new BySender;
    const auto found = byChannel_.find(channel);
    return found != byChannel_.end() ? found->second : *none;
}

std::int32_t Inboxes::last(const std::string& channel, const std::string& senderId) const {
    const BySender& inboxes = of(channel);
    const auto found = inboxes.contains(senderId) ? inboxes.find(senderId) : inboxes.find("");
    return found != inboxes.end() ? found->second.last : 0;
}

void Inboxes::store(const std::string& channel, const std::string& senderId, const Inbox& inbox) {
    byChannel_[channel][senderId] = inbox;
    journal_.write(core::record::receiverChannel, channel + ' ' + senderId, pack(inbox));
}

void Inboxes::reset(const std::string& channel, std::int32_t last) {
    byChannel_[channel].try_emplace("");
    for (const auto& [senderId, inbox] : of(channel)) {
        store(channel, senderId, {last, inbox.partner});
    }
}

void Inboxes::setStopped(const std::string& channel, bool stopped) {
    if (stopped && stopped_.insert(channel).second) {
        journal_.write(core::record::stoppedReceiver, channel);
    } else if (!stopped && stopped_.erase(channel) > 0) {
        journal_.erase(core::record::stoppedReceiver, channel);
    }
}

void Inboxes::erase(const std::string& channel) {
    for (const auto& [senderId, inbox] : of(channel)) {
        journal_.erase(core::record::receiverChannel, channel + ' ' + senderId);
    }
    byChannel_.erase(channel);
    setStopped(channel, false);
}

} // namespace orchard::network
