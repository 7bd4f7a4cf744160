#include <common/tls.hpp>

#include <common/errors.hpp>

#include <wire/cipher_spec.hpp>

namespace orchard::common {
namespace {

using api::Property;

void restrictCiphers(net::TlsSettings& settings, const std::string& name) try {
    const wire::CipherSpec& spec = wire::cipherSpecNamed(name);
    settings.lowestVersion = spec.lowestVersion;
    settings.highestVersion = spec.highestVersion;
    settings.suite = spec.suite();
} catch (const std::invalid_argument& error) {
    fail(Reason::UnsupportedCipherSuite, "SSLCIPHERSUITE: {}", error.what());
}

} // namespace

ClientTls::ClientTls(const net::TlsSettings& settings, std::string peerName)
    : peerName_(std::move(peerName)), peerPattern_(peerName_), context_(net::TlsContext::Role::Client, settings) {
    peerPattern_.requireSatisfiable();
}

std::optional<ClientTls> ClientTls::of(const api::Settings& factory, const std::string& channelCipher,
                                       const std::string& channelPeerName) {
    const auto setting = [&factory](Property property, const std::string& ofChannel) {
        return factory.text(property).empty() ? ofChannel : factory.text(property);
    };
    net::TlsSettings settings{.trustedFile = factory.text(Property::SslCaFile),
                              .certificateFile = factory.text(Property::SslCertFile),
                              .keyFile = factory.text(Property::SslKeyFile),
                              .password = factory.text(Property::SslKeyPassword),
                              .passwordSource = "SSLKEYPASSWORD"};
    const std::string cipher = setting(Property::SslCipherSuite, channelCipher);
    const std::string peerName = setting(Property::SslPeerName, channelPeerName);
    if ((settings.trustedFile + settings.certificateFile + settings.keyFile + settings.password + cipher + peerName)
            .empty()) {
        return std::nullopt;
    }
    if (!cipher.empty()) {
        restrictCiphers(settings, cipher);
    }
    try {
        return ClientTls(settings, peerName);
    } catch (const std::invalid_argument& error) {
        fail(Reason::SslPeerNameError, "SSLPEERNAME: {}", error.what());
    } catch (const net::TlsError& error) {
        fail(Reason::SslInitializationError, error.what());
    }
}

void ClientTls::secure(net::Stream& stream, const net::Address& address, net::Deadline deadline,
                       const std::string& serverName) const {
    stream.connectTls(context_, address.host, deadline, serverName);
    if (const std::string subject = stream.tlsFacts()->subject; !peerPattern_.matches(subject)) {
        fail(Reason::SslPeerNameError, "the certificate of {} is for {}, but SSLPEERNAME is {}", address.toString(),
             subject, peerName_);
    }
}

} // namespace orchard::common
