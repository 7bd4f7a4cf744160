#pragma once

#include <functional>
#include <thread>

namespace orchard::server {

/// Starts a thread that leaves signals to the application's own threads.
std::thread startQuietThread(const char* name, std::function<void()> work);

} // namespace orchard::server
