#pragma once

#include <common/polling.hpp>

namespace orchard::common {

/// net::reachHost, from a `localAddress` that is empty or in LOCALADDRESS's form. Throws IllegalArgumentException too.
void reachHost(const net::Address& address, const std::string& localAddress, Deadline deadline,
               const net::Greeting& greet);

} // namespace orchard::common
