#pragma once

#include "admin/reply.hpp"
#include "core/storage/store.hpp"

namespace orchard::server {

/// Carries out a command about users, authority records or channel rules on a data folder whose queue manager is
/// stopped, or has never run. The folder is made if need be, and stays free to take any name.
/// Throws core::StoreError, also while a queue manager holds the folder.
admin::Reply runSecurityCommand(const std::string& dataFolder, std::string_view command);

} // namespace orchard::server
