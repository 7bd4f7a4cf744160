#pragma once

#include <functional>
#include <thread>

namespace orchard::api {

/// Starts a thread that takes no signals, so that they reach the application's own.
/// The name has at most 15 characters. Throws std::system_error.
std::thread startQuietThread(const char* name, std::function<void()> work);

} // namespace orchard::api
