#pragma once

#include "http/exchange.hpp"
#include "http/timed_socket.hpp"

namespace orchard::console::http {

/// Answers the requests on one socket, with or without TLS, until it ends or is too slow.
void serveConnection(TimedSocket& socket, Handler& handler);

} // namespace orchard::console::http
