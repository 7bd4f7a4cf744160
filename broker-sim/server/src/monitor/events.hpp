#pragma once

#include "core/objects/events.hpp"
#include "security/applicant.hpp"

/// The event messages that the server raises. STRSTPEV, AUTHOREV and SSLEV switch them on.
namespace orchard::server {

void raiseStart(core::Events& events);
void raiseStop(core::Events& events, bool wasQuiesced);

void raiseConnectRefused(core::Events& events, const Applicant& applicant, const std::string& cause);
void raiseHandshakeFailed(core::Events& events, const Applicant& applicant, const std::string& cause);
/// Does nothing unless the obstacle has to do with TLS.
void raiseProtectionRefused(core::Events& events, const Applicant& applicant, const wire::Status& obstacle);

} // namespace orchard::server
