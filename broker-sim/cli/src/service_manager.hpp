#pragma once

#include <core/base/environment.hpp>

#include <string_view>

namespace orchard::cli {

/// Sends a state such as "READY=1" to the socket that NOTIFY_SOCKET names, if it is set, as sd_notify(3) describes.
/// A failure is only logged.
void notifyServiceManager(std::string_view state, const core::Log& log);

} // namespace orchard::cli
