#pragma once

#include <functional>
#include <thread>

namespace orchard::api {

/// As startQuietThread, but throws ResourceAllocationException, because the client throws only JMSExceptions.
std::thread startThread(const char* name, std::function<void()> work);

} // namespace orchard::api
