#include "key_file.hpp"
#include "system.hpp"
#include "tls_session.hpp"

#include <api/text.hpp>

#include <fmt/core.h>
#include <openssl/err.h>

namespace orchard::net {
namespace {

void require(int result, const std::string& what) {
    if (result != 1) {
        throw TlsError(fmt::format("{}: {}", what, takeOpenSslError()));
    }
}

void chooseCiphers(SSL_CTX* context, const TlsSettings& settings) {
    require(static_cast<int>(SSL_CTX_set_min_proto_version(context, settings.lowestVersion)), "cannot use TLS");
    require(static_cast<int>(SSL_CTX_set_max_proto_version(context, settings.highestVersion)), "cannot use TLS");
    if (!settings.suite.empty()) {
        const char* suite = settings.suite.c_str();
        require(settings.lowestVersion == tls13 ? SSL_CTX_set_ciphersuites(context, suite)
                                                : SSL_CTX_set_cipher_list(context, OPENSSL_cipher_name(suite)),
                "cannot use the cipher suite " + settings.suite);
    }
}

KeyFile open(const std::string& path, const TlsSettings& settings) {
    return {path, settings.password, settings.passwordSource};
}

void requireLabel(X509* certificate, const TlsSettings& settings) {
    int size = 0;
    const auto* alias = reinterpret_cast<const char*>(X509_alias_get0(certificate, &size));
    const std::string_view label(alias, static_cast<std::size_t>(size));
    if (!api::equalsIgnoringCase(label, settings.label)) {
        throw TlsError(fmt::format("only the first key in {} is used, and its label is {}, not {}",
                                   settings.certificateFile, api::quote(label), api::quote(settings.label)));
    }
}

void loadIdentity(SSL_CTX* context, const TlsSettings& settings) {
    if (settings.certificateFile.empty()) {
        throw TlsError(fmt::format("the private key {} needs its certificate", settings.keyFile));
    }
    const KeyFile file = open(settings.certificateFile, settings);
    const std::vector<KeyFile::Certificate> chain = file.certificates();
    const KeyFile::Key key = settings.keyFile.empty() ? file.key() : open(settings.keyFile, settings).key();
    if (!settings.label.empty()) {
        requireLabel(chain.front().get(), settings);
    }
    const std::string what = "cannot use the certificate in " + settings.certificateFile;
    require(SSL_CTX_use_certificate(context, chain.front().get()), what);
    for (const KeyFile::Certificate& issuer : std::span(chain).subspan(1)) {
        require(static_cast<int>(SSL_CTX_add1_chain_cert(context, issuer.get())), what);
    }
    if (file.isPkcs12()) { // A key store has its certificates in any order, and those of other issuers too.
        SSL_CTX_build_cert_chain(context, SSL_BUILD_CHAIN_FLAG_CHECK | SSL_BUILD_CHAIN_FLAG_IGNORE_ERROR);
        ERR_clear_error();
    }
    const std::string withKey =
        fmt::format("{} with the private key in {}", what, settings.keyFile.empty() ? "that file" : settings.keyFile);
    require(SSL_CTX_use_PrivateKey(context, key.get()), withKey);
    require(SSL_CTX_check_private_key(context), withKey);
}

void loadTrusted(SSL_CTX* context, const TlsSettings& settings) {
    for (const KeyFile::Certificate& issuer : open(settings.trustedFile, settings).certificates()) {
        require(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), issuer.get()),
                "cannot trust a certificate in " + settings.trustedFile);
    }
}

} // namespace

std::string takeOpenSslError() {
    const unsigned long error = ERR_get_error();
    ERR_clear_error();
    if (ERR_SYSTEM_ERROR(error)) {
        return textOf(ERR_GET_REASON(error));
    }
    const char* reason = ERR_reason_error_string(error);
    return reason != nullptr ? reason : "OpenSSL gives no reason";
}

TlsContext::TlsContext(Role role, const TlsSettings& settings) {
    // OpenSSL must not free itself at exit, while threads of the library may still be using it.
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_LOAD_SSL_STRINGS, nullptr);
    ERR_clear_error();
    context_.reset(SSL_CTX_new(role == Role::Client ? TLS_client_method() : TLS_server_method()), &SSL_CTX_free);
    SSL_CTX* context = context_.get();
    require(context != nullptr ? 1 : 0, "cannot start OpenSSL");

    // Segments carry their length, so a stream that is cut short is noticed without a closing alert.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    // Reading ahead needs each record to be at least as long as its text, whatever the system's configuration says.
    SSL_CTX_set_options(context, SSL_OP_NO_COMPRESSION);
    SSL_CTX_set_mode(context,
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    // Without resumption, every connection has its certificates checked anew.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    chooseCiphers(context, settings);

    if (!settings.certificateFile.empty() || !settings.keyFile.empty()) {
        loadIdentity(context, settings);
    }
    if (!settings.trustedFile.empty()) {
        loadTrusted(context, settings);
    } else if (role == Role::Client) {
        require(SSL_CTX_set_default_verify_paths(context), "cannot read the system's certificates");
    }
    if (role == Role::Client || !settings.trustedFile.empty()) {
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    }
}

} // namespace orchard::net
