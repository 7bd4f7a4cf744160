#include "channels/channel_events.hpp"

namespace orchard::network {
namespace {

namespace pcf = wire::pcf;

void raiseEvent(core::Events& events, const core::Definition& channel, std::int32_t reason, pcf::Group facts,
                std::string_view address) {
    facts.insert(facts.begin(), {pcf::id::channelName, channel.name});
    for (const auto& [id, text] :
         {std::pair(pcf::id::transmissionQueue, channel.text(Attr::XMITQ)),
          std::pair(pcf::id::connectionName, address.empty() ? channel.text(Attr::CONNAME) : address)}) {
        if (!text.empty()) {
            facts.emplace_back(id, std::string(text));
        }
    }
    events.raise({core::eventQueue::channel, pcf::command::channelEvent, reason, std::move(facts)});
}

} // namespace

void raiseChannelStarted(core::Events& events, const core::Definition& channel, std::string_view address) {
    if (events.enabled().channelRoutine) {
        raiseEvent(events, channel, pcf::event::channelStarted, {}, address);
    }
}

void raiseChannelStopped(core::Events& events, const core::Definition& channel, std::int32_t qualifier,
                         const std::string& cause, std::string_view address) {
    const core::EventSwitches enabled = events.enabled();
    if (qualifier == pcf::qualifier::stoppedOk ? enabled.channelRoutine : enabled.channelExceptions) {
        pcf::Group facts{{pcf::id::reasonQualifier, qualifier}};
        if (!cause.empty()) {
            facts.emplace_back(pcf::id::errorText, cause);
        }
        raiseEvent(events, channel, pcf::event::channelStopped, std::move(facts), address);
    }
}

void raiseChannelStoppedByUser(core::Events& events, const core::Definition& channel) {
    if (events.enabled().channelExceptions) {
        raiseEvent(events, channel, pcf::event::channelStoppedByUser,
                   {{pcf::id::reasonQualifier, pcf::qualifier::stoppedDisabled}}, {});
    }
}

} // namespace orchard::network
