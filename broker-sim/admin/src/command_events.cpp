#include "command_events.hpp"

#include "wire/pcf_ids.hpp"

namespace orchard::admin {

namespace pcf = wire::pcf;

void raiseCommandEvent(core::Context& context, const core::EventSwitches& before, const core::Principal& principal,
                       const Request& request, std::string_view text) {
    const bool isDisplay = request.form->verb == "DISPLAY";
    if (isDisplay ? !before.displayCommands : !before.commands && !context.events.enabled().commands) {
        return;
    }
    const std::string shown = request.options.contains("PWHASH")
                                  ? request.form->title() + "('" + request.name.value_or("") + "') PWHASH(...)"
                                  : std::string(text);
    context.events.raise({core::eventQueue::command,
                          pcf::command::commandEvent,
                          pcf::event::mqscCommand,
                          {{pcf::id::commandContext, pcf::Group{{pcf::id::eventUser, principal.user}}},
                           {pcf::id::commandData, pcf::Group{{pcf::id::mqscText, shown}}}}});
}

void raiseCommandRefused(core::Context& context, const core::Principal& principal, const core::Refusal& refusal) {
    if (refusal.reason() == core::Reason::NotAuthorized && context.events.enabled().authority) {
        context.events.raise({core::eventQueue::queueManager,
                              pcf::command::queueManagerEvent,
                              static_cast<std::int32_t>(refusal.reason()),
                              {{pcf::id::reasonQualifier, pcf::qualifier::commandNotAuthorized},
                               {pcf::id::user, principal.user},
                               {pcf::id::errorText, std::string(refusal.what())}}});
    }
}

} // namespace orchard::admin
