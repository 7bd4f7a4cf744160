#pragma once

#include <api/settings.hpp>
#include <match/name_pattern.hpp>
#include <net/tls.hpp>

namespace orchard::common {

/// A factory's TLS settings, with their files freshly read. Methods throw JMSException, or net::NetworkError for a
/// fault of the connection itself.
class ClientTls {
public:
    /// Empty if there is no TLS setting. The channel's cipher and peer name apply unless the factory has its own.
    static std::optional<ClientTls> of(const api::Settings& factory, const std::string& channelCipher = {},
                                       const std::string& channelPeerName = {});

    /// Makes the handshake, and checks the broker's certificate. `serverName` is as in net::Stream::connectTls().
    void secure(net::Stream& stream, const net::Address& address, net::Deadline deadline,
                const std::string& serverName = {}) const;

private:
    ClientTls(const net::TlsSettings& settings, std::string peerName);

    std::string peerName_;
    match::NamePattern peerPattern_;
    net::TlsContext context_;
};

} // namespace orchard::common
