#pragma once

#include "core/queue_manager.hpp"
#include "language/parser.hpp"

/// What events and logs say of commands.
namespace orchard::admin {

/// Where a password, a key or a password's hash may start in a command.
std::optional<std::size_t> startOfSecret(std::string_view text);

/// `pcf` is the command as it came, unless that was as MQSC.
void raiseCommandEvent(core::QueueManager& manager, const core::Principal& principal, const Request& request,
                       std::string_view text, const std::optional<wire::pcf::Message>& pcf);
/// Does nothing unless authority was lacking.
void raiseCommandRefused(core::Events& events, const core::Principal& principal, const Request& request,
                         const core::Refusal& refusal);

} // namespace orchard::admin
