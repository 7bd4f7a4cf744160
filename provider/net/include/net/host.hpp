#pragma once

#include "net/socket.hpp"

#include <functional>

namespace orchard::net {

/// The first exchange on a new socket. It throws NetworkError if the other end has not answered by the deadline.
using Greeting = std::function<void(Descriptor socket, Deadline deadline)>;

/// Connects to the addresses of a host until `greet` succeeds on one. Each is tried before the deadline, even if
/// another never answers. Throws NetworkError; a TlsError from `greet` ends the search.
void reachHost(const Address& address, Deadline deadline, const std::optional<Address>& source, const Greeting& greet);

} // namespace orchard::net
