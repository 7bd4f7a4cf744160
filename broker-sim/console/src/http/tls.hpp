#pragma once

#include <net/tls.hpp>

#include <QSslConfiguration>
#include <QSslSocket>

/// Gives Qt's TLS the key and the trusted issuers that the messaging ports have loaded, whatever their files' format.
namespace orchard::console::http {

QSslConfiguration serverConfiguration(const net::TlsContext& context);
/// For a finished handshake. Throws net::TlsError if the client sent a certificate that the context does not trust.
net::TlsFacts verifiedFacts(const QSslSocket& socket, const net::TlsContext& context);

} // namespace orchard::console::http
