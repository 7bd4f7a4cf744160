#pragma once

#include "server/server.hpp"

namespace orchard::console {

struct ConsoleOptions {
    /// Port 0 picks a free one.
    net::Address address;
    /// The names that a request's Host may have, beside `localhost` and numeric addresses.
    std::vector<std::string> hostNames;
};

/// The web console, /metrics and /healthz of a process. Its sockets have threads of their own.
/// While it shows no server, it answers as a standby.
class Console {
public:
    /// Make it before Server::run(), and destroy it after that has returned, on the same thread.
    class Showing {
    public:
        /// Throws core::Refusal if the server's rules do not allow the console's address.
        Showing(Console& console, server::Server& server);
        ~Showing();

    private:
        struct Parts;
        std::unique_ptr<Parts> parts_;
    };

    /// Throws std::runtime_error.
    Console(const ConsoleOptions& options, const server::ServerOptions& server);
    ~Console();

    /// With its real port.
    const net::Address& address() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace orchard::console
