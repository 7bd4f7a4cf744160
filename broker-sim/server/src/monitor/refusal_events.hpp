#pragma once

#include "core/context.hpp"
#include "security/applicant.hpp"

/// The events for clients and queue managers that are turned away. AUTHOREV and SSLEV switch them on.
namespace orchard::server {

void raiseConnectRefused(core::Context& context, const Applicant& applicant, const std::string& cause);
void raiseHandshakeFailed(core::Context& context, const Applicant& applicant, const std::string& cause);
/// Does nothing unless the obstacle has to do with TLS.
void raiseProtectionRefused(core::Context& context, const Applicant& applicant, const wire::Status& obstacle);

} // namespace orchard::server
