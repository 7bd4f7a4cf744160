#pragma once

#include "core/queue_manager.hpp"
#include "net/tls.hpp"

namespace orchard::server {

/// The queue manager's certificate and key, and the issuers that it trusts: the folder or key store SSLKEYR.
class Certificates {
public:
    explicit Certificates(core::QueueManager& manager) : manager_(manager) {}

    /// Reads the files when they are first needed, and when other ones are named. Throws net::TlsError.
    const net::TlsContext& context();
    /// Throws net::TlsError, and then keeps what it had.
    void reload();
    /// The files, for connecting to another queue manager. Those that do not exist are left out.
    net::TlsSettings forDialing() const;

private:
    /// The certificate's and the key's path, less the extension.
    std::string stem() const;

    core::QueueManager& manager_;
    std::string loadedStem_;
    std::optional<net::TlsContext> context_;
};

} // namespace orchard::server
