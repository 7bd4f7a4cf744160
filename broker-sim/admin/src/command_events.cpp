#include "command_events.hpp"

#include "wire/pcf_ids.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

namespace pcf = wire::pcf;

/// Hides only the hash, since an audit needs the rest. Case is ignored, since the lexer upper-cases unquoted values.
std::string withoutHash(const std::string& command, std::string_view hash) {
    const std::string upper = api::upperCased(command);
    const std::string wanted = api::upperCased(hash);
    std::string shown;
    std::size_t from = 0;
    for (std::size_t at = 0; !hash.empty() && (at = upper.find(wanted, from)) != std::string::npos;) {
        shown += command.substr(from, at - from) + "...";
        from = at + hash.size();
    }
    return shown + command.substr(from);
}

} // namespace

void raiseCommandEvent(core::Events& events, const core::EventSwitches& before, const core::Principal& principal,
                       const Request& request, std::string_view text) {
    const bool isDisplay = request.form->verb == "DISPLAY";
    if (isDisplay ? !before.displayCommands : !before.commands && !events.enabled().commands) {
        return;
    }
    const std::string shown = withoutHash(std::string(text), request.option("PWHASH"));
    events.raise({core::eventQueue::command,
                  pcf::command::commandEvent,
                  pcf::event::mqscCommand,
                  {{pcf::id::commandContext, pcf::Group{{pcf::id::eventUser, principal.user}}},
                   {pcf::id::commandData, pcf::Group{{pcf::id::mqscText, shown}}}}});
}

void raiseCommandRefused(core::Events& events, const core::Principal& principal, const core::Refusal& refusal) {
    if (refusal.reason() == core::Reason::NotAuthorized && events.enabled().authority) {
        events.raise({core::eventQueue::queueManager,
                      pcf::command::queueManagerEvent,
                      static_cast<std::int32_t>(refusal.reason()),
                      {{pcf::id::reasonQualifier, pcf::qualifier::commandNotAuthorized},
                       {pcf::id::user, principal.user},
                       {pcf::id::errorText, std::string(refusal.what())}}});
    }
}

} // namespace orchard::admin
