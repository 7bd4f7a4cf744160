#pragma once

#include <core/queue_manager.hpp>

namespace orchard::cli {

/// What `serve --dev` adds: the objects of IBM's developer image, and the logins that its two variables ask for.
/// `run` carries out MQSC, and skips the definitions of objects that exist.
void addDeveloperObjects(core::QueueManager& manager, const std::function<void(std::string_view)>& run);

/// Warns that MQ_ADMIN_PASSWORD protects only one channel, unless authentication is on for all.
void warnOfOpenAdministration(core::QueueManager& manager);

} // namespace orchard::cli
