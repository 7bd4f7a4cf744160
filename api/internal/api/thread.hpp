#pragma once

#include <functional>
#include <thread>

namespace orchard::api {

/// startQuietThread for the client, whose every error is a JMSException: here ResourceAllocationException.
std::thread startThread(const char* name, std::function<void()> work);

} // namespace orchard::api
