#pragma once

#include "net/socket.hpp"

#include <system_error>

#include <netdb.h>

namespace orchard::net {

inline std::string textOf(int error) {
    return std::generic_category().message(error);
}

constexpr const char* closedByPeer = "the other end closed the connection";

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

/// Never empty. Throws NetworkError.
AddressList resolve(const Address& address);
/// Empty on failure, with errno set.
Descriptor makeSocket(int family);
void enable(const Descriptor& socket, int level, int option);

} // namespace orchard::net
