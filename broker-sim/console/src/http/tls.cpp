#include "http/tls.hpp"

#include <QSslCipher>
#include <QSslDiffieHellmanParameters>
#include <QSslKey>

#include <openssl/ssl.h>

namespace orchard::console::http {
namespace {

QSslCertificate toQt(const X509* certificate) {
    QByteArray der(i2d_X509(certificate, nullptr), '\0');
    auto* into = reinterpret_cast<unsigned char*>(der.data());
    i2d_X509(certificate, &into);
    return QSslCertificate(der, QSsl::Der);
}

QList<QSslCertificate> toQt(const STACK_OF(X509) * certificates) {
    QList<QSslCertificate> list;
    for (int index = 0; index < sk_X509_num(certificates); ++index) {
        list << toQt(sk_X509_value(certificates, index));
    }
    return list;
}

/// The client's own certificate comes first.
bool isTrusted(const QList<QSslCertificate>& chain, const net::TlsContext& context) {
    const auto freeStack = [](STACK_OF(X509) * stack) { sk_X509_free(stack); };
    const std::unique_ptr<STACK_OF(X509), decltype(freeStack)> sent(sk_X509_new_null());
    for (const QSslCertificate& each : chain) {
        sk_X509_push(sent.get(), static_cast<X509*>(each.handle()));
    }
    const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                                &X509_STORE_CTX_free);
    if (X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context.get()), sk_X509_value(sent.get(), 0),
                            sent.get()) != 1) {
        return false;
    }
    X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(check.get()), SSL_CTX_get_security_level(context.get()));
    return X509_STORE_CTX_set_default(check.get(), "ssl_client") == 1 && X509_verify_cert(check.get()) == 1;
}

} // namespace

QSslConfiguration serverConfiguration(const net::TlsContext& context) {
    STACK_OF(X509)* issuers = nullptr;
    SSL_CTX_get0_chain_certs(context.get(), &issuers);
    EVP_PKEY* key = SSL_CTX_get0_privatekey(context.get());
    EVP_PKEY_up_ref(key); // QSslKey takes over one reference.

    QSslConfiguration configuration;
    configuration.setLocalCertificateChain(QList{toQt(SSL_CTX_get0_certificate(context.get()))} + toQt(issuers));
    // If our certificate came without its issuers, OpenSSL sends those that it finds among the trusted ones.
    STACK_OF(X509)* trusted = X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(context.get()));
    configuration.setCaCertificates(toQt(trusted));
    sk_X509_pop_free(trusted, X509_free);
    configuration.setPrivateKey(QSslKey(key));
    configuration.setProtocol(QSsl::TlsV1_2OrLater);
    configuration.setDiffieHellmanParameters({}); // Qt's own have only 1024 bits.
    configuration.setSslOption(QSsl::SslOptionDisableSessionTickets, true);
    // Qt only asks for a certificate. verifiedFacts() checks it, so that the system's issuers are never trusted.
    const bool hasIssuers = SSL_CTX_get_verify_mode(context.get()) != SSL_VERIFY_NONE;
    configuration.setPeerVerifyMode(hasIssuers ? QSslSocket::QueryPeer : QSslSocket::VerifyNone);
    return configuration;
}

net::TlsFacts verifiedFacts(const QSslSocket& socket, const net::TlsContext& context) {
    net::TlsFacts facts{.version = socket.sessionProtocol() == QSsl::TlsV1_3 ? net::tls13 : net::tls12};
    const auto* ciphers = SSL_CTX_get_ciphers(context.get());
    const QString used = socket.sessionCipher().name();
    for (int index = 0; index < sk_SSL_CIPHER_num(ciphers); ++index) {
        if (const SSL_CIPHER* cipher = sk_SSL_CIPHER_value(ciphers, index); used == SSL_CIPHER_get_name(cipher)) {
            facts.suite = SSL_CIPHER_standard_name(cipher);
        }
    }
    if (const QSslCertificate peer = socket.peerCertificate(); !peer.isNull()) {
        if (!isTrusted(QList{peer} + socket.peerCertificateChain(), context)) {
            throw net::TlsError("the client's certificate is not trusted");
        }
        facts.readNames(static_cast<const X509*>(peer.handle()));
    }
    return facts;
}

} // namespace orchard::console::http
