#include "system.hpp"
#include "tls_session.hpp"

#include <openssl/err.h>

namespace orchard::net {
namespace {

void require(int result, const std::string& what) {
    if (result != 1) {
        throw TlsError(what + ": " + takeOpenSslError());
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

void loadIdentity(SSL_CTX* context, const TlsSettings& settings) {
    if (settings.certificateFile.empty()) {
        throw TlsError("the private key " + settings.keyFile + " needs its certificate");
    }
    const std::string& keyFile = settings.keyFile.empty() ? settings.certificateFile : settings.keyFile;
    require(SSL_CTX_use_certificate_chain_file(context, settings.certificateFile.c_str()),
            "cannot read a PEM certificate from " + settings.certificateFile);
    // OpenSSL would otherwise ask for a pass phrase on the terminal.
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
    const std::string what =
        "cannot read the unencrypted PEM private key of " + settings.certificateFile + " from " + keyFile;
    require(SSL_CTX_use_PrivateKey_file(context, keyFile.c_str(), SSL_FILETYPE_PEM), what);
    require(SSL_CTX_check_private_key(context), what);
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
        require(SSL_CTX_load_verify_locations(context, settings.trustedFile.c_str(), nullptr),
                "cannot read PEM certificates from " + settings.trustedFile);
    } else if (role == Role::Client) {
        require(SSL_CTX_set_default_verify_paths(context), "cannot read the system's certificates");
    }
    if (role == Role::Client || !settings.trustedFile.empty()) {
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    }
}

} // namespace orchard::net
