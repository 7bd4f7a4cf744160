#pragma once

#include "http/exchange.hpp"
#include "http/socket.hpp"

namespace orchard::console::http {

/// Answers the requests on one socket, with or without TLS. Throws net::NetworkError once it has ended or timed out.
[[noreturn]] void serveConnection(Socket& socket, const net::Address& peer, Handler& handler);

} // namespace orchard::console::http
