#pragma once

#include <core/queue_manager.hpp>

/// What `orchard serve` does besides running the server.
namespace orchard::cli {

/// What `serve --dev` adds: the objects of IBM's developer image, and the logins that its two variables ask for.
/// `run` carries out MQSC, and skips the definitions of objects that exist.
void addDeveloperObjects(core::QueueManager& manager, const std::function<void(std::string_view)>& run);

/// Warns that MQ_ADMIN_PASSWORD protects only one channel, unless authentication is on for all.
void warnOfOpenAdministration(core::QueueManager& manager);

/// Sends a state such as "READY=1" to the socket that NOTIFY_SOCKET names, if it is set, as sd_notify(3) describes.
/// A failure is only logged.
void notifyServiceManager(std::string_view state, const core::Log& log);

} // namespace orchard::cli
