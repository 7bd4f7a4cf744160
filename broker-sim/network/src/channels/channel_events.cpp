#include "channels/channel_events.hpp"

namespace orchard::network {
namespace {

namespace pcf = wire::pcf;

void raiseEvent(core::Context& context, const core::Definition& channel, std::int32_t reason, pcf::Group facts,
                std::string_view address) {
    facts.insert(facts.begin(), {pcf::id::channelName, channel.name});
    for (const auto& [id, text] :
         {std::pair(pcf::id::transmissionQueue, channel.text("XMITQ")),
          std::pair(pcf::id::connectionName, address.empty() ? channel.text("CONNAME") : address)}) {
        if (!text.empty()) {
            facts.push_back({id, std::string(text)});
        }
    }
    context.events.raise({core::eventQueue::channel, pcf::command::channelEvent, reason, std::move(facts)});
}

} // namespace

void raiseChannelStarted(core::Context& context, const core::Definition& channel, std::string_view address) {
    if (context.events.enabled().channelRoutine) {
        raiseEvent(context, channel, pcf::event::channelStarted, {}, address);
    }
}

void raiseChannelStopped(core::Context& context, const core::Definition& channel, std::int32_t qualifier,
                         const std::string& cause, std::string_view address) {
    const core::EventSwitches enabled = context.events.enabled();
    if (qualifier == pcf::qualifier::stoppedOk ? enabled.channelRoutine : enabled.channelExceptions) {
        pcf::Group facts{{pcf::id::reasonQualifier, qualifier}};
        if (!cause.empty()) {
            facts.push_back({pcf::id::errorText, cause});
        }
        raiseEvent(context, channel, pcf::event::channelStopped, std::move(facts), address);
    }
}

void raiseChannelStoppedByUser(core::Context& context, const core::Definition& channel) {
    if (context.events.enabled().channelExceptions) {
        raiseEvent(context, channel, pcf::event::channelStoppedByUser,
                   {{pcf::id::reasonQualifier, pcf::qualifier::stoppedDisabled}}, {});
    }
}

} // namespace orchard::network
