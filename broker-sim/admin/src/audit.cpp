#include "audit.hpp"

#include "pcf/commands.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::admin {
namespace {

namespace id = wire::pcf::id;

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

bool isSecret(core::Kinds kinds, std::int32_t selector) {
    const core::Attribute* row = core::findSelector(kinds, selector);
    return row != nullptr && row->effect == core::Effect::Discarded;
}

wire::pcf::Group dataOf(const Request& request, std::string_view text, const std::optional<wire::pcf::Message>& pcf) {
    const std::optional<core::ObjectKind> kind = request.form->sets;
    if (pcf) {
        wire::pcf::Group parameters = pcf->parameters;
        std::erase_if(parameters, [&](const auto& each) { return kind && isSecret(core::kindsOf(*kind), each.id); });
        return parameters;
    }
    const bool hasSecret = std::ranges::any_of(request.attributes, [&](const auto& each) {
        return core::findAttribute(kind.value(), each.first)->effect == core::Effect::Discarded && !each.second.empty();
    });
    return {{id::mqscText, hasSecret ? std::string(text.substr(0, startOfSecret(text).value_or(0))) + "..."
                                     : withoutHash(std::string(text), request.option("PWHASH"))}};
}

} // namespace

std::optional<std::size_t> startOfSecret(std::string_view text) {
    const std::string upper = api::upperCased(text);
    std::size_t first = upper.find("PWHASH");
    for (const std::string_view word : {"PASSWORD", "KEYRPWD", "LDAPPWD", "INITKEY"}) {
        for (std::size_t at = upper.find(word); at < first; at = upper.find(word, at + 1)) {
            const std::size_t next = upper.find_first_not_of(" \t", at + word.size());
            first = next != std::string::npos && (upper[next] == '(' || upper[next] == '+') ? at : first;
        }
    }
    return first != std::string::npos ? std::optional(first) : std::nullopt;
}

void raiseCommandEvent(core::QueueManager& manager, const core::Principal& principal, const Request& request,
                       std::string_view text, const std::optional<wire::pcf::Message>& pcf) {
    wire::pcf::Group context = manager.events().contextOf(manager.env(), principal);
    context.emplace_back(id::command, pcf ? pcf->command : codeOf(*request.form));
    manager.events().raise({core::eventQueue::command,
                            wire::pcf::command::commandEvent,
                            pcf ? wire::pcf::event::pcfCommand : wire::pcf::event::mqscCommand,
                            {{id::commandContext, std::move(context)}, {id::commandData, dataOf(request, text, pcf)}}});
}

void raiseCommandRefused(core::Events& events, const core::Principal& principal, const Request& request,
                         const core::Refusal& refusal) {
    if (refusal.reason() == wire::Reason::NotAuthorized && events.enabled().authority) {
        events.raise({core::eventQueue::queueManager,
                      wire::pcf::command::queueManagerEvent,
                      static_cast<std::int32_t>(refusal.reason()),
                      {{id::reasonQualifier, wire::pcf::qualifier::commandNotAuthorized},
                       {id::command, codeOf(*request.form)},
                       {id::user, principal.user},
                       {id::errorText, std::string(refusal.what())}}});
    }
}

} // namespace orchard::admin
