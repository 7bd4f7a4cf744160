#pragma once

#include "transport/route.hpp"

#include <match/name_pattern.hpp>
#include <net/tls.hpp>

namespace orchard::mq {

/// A route's TLS settings, with their files freshly read. Methods throw JMSException, or net::NetworkError for a fault
/// of the connection itself.
class ClientTls {
public:
    /// Empty if neither the factory nor the route's channel has any TLS setting.
    static std::optional<ClientTls> of(const Route& route, const api::Settings& factory);

    /// Makes the handshake, and checks the queue manager's certificate.
    void secure(net::Stream& stream, const net::Address& address, net::Deadline deadline) const;

private:
    ClientTls(const net::TlsSettings& settings, std::string peerName);

    std::string peerName_;
    match::NamePattern peerPattern_;
    net::TlsContext context_;
};

} // namespace orchard::mq
