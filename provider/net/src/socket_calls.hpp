#pragma once

#include "net/socket.hpp"

#include <netdb.h>

namespace orchard::net {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

/// Never empty. Throws NetworkError.
AddressList resolve(const Address& address);
/// Empty on failure, with errno set.
Descriptor makeSocket(int family);
void enable(const Descriptor& socket, int level, int option);

} // namespace orchard::net
