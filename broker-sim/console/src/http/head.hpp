#pragma once

#include "http/exchange.hpp"
#include "http/timed_socket.hpp"

namespace orchard::console::http {

/// What comes before a request's body.
struct Head {
    std::string requestLine;
    /// As in Request.
    Fields fields;
};

/// Throws Error for a head that is too long, or has a line that a proxy in front could understand differently.
Head readHead(TimedSocket& socket);

} // namespace orchard::console::http
