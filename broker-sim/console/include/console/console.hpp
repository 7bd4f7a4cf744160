#pragma once

#include "server/server.hpp"

namespace orchard::console {

struct ConsoleOptions {
    /// Port 0 picks a free one.
    net::Address address;
    /// The names that a request's Host may have, beside `localhost` and numeric addresses.
    std::vector<std::string> hostNames;
};

/// The web console, /metrics and /healthz of a server. Its sockets have threads of their own.
/// Make it before Server::run(), and destroy it after that has returned, on the same thread.
class Console {
public:
    /// Throws std::runtime_error.
    Console(server::Server& server, const ConsoleOptions& options);
    ~Console();

    /// With its real port.
    const net::Address& address() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace orchard::console
