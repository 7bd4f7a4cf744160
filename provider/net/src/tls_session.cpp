#include "tls_session.hpp"

#include "system.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cerrno>

#include <sys/socket.h>

namespace orchard::net {
namespace {

std::string textOfName(const X509_NAME* name) {
    const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()), &BIO_free);
    X509_NAME_print_ex(text.get(), name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(text.get(), &bytes);
    return size > 0 ? std::string(bytes, static_cast<std::size_t>(size)) : std::string();
}

std::string explainProtocolFailure(int reason) {
    switch (reason) {
    case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
        return "the other end says that our certificate has expired";
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
        return "the other end does not trust our certificate";
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
        return "the other end refuses our certificate";
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
        return "the other end has no certificate, or none of our cipher suites";
    case SSL_R_WRONG_VERSION_NUMBER:
        return "the other end does not speak TLS";
    default:
        return takeOpenSslError();
    }
}

} // namespace

void TlsFacts::readNames(const X509* certificate) {
    const ASN1_INTEGER* serial = X509_get0_serialNumber(certificate);
    const std::unique_ptr<char, void (*)(char*)> digits(
        OPENSSL_buf2hexstr(ASN1_STRING_get0_data(serial), ASN1_STRING_length(serial)),
        [](char* text) { OPENSSL_free(text); });
    const std::string name = textOfName(X509_get_subject_name(certificate));
    subject = name + (name.empty() ? "" : ",") + "SERIALNUMBER=" + (digits ? digits.get() : "");
    issuer = textOfName(X509_get_issuer_name(certificate));
}

TlsSession::TlsSession(const TlsContext& context, int socket) : state_(State{RecordSocket(socket)}) {
    const auto state = state_.lock();
    state->ssl.reset(SSL_new(context.get()));
    BIO* bio = state->ssl ? state->socket.makeBio() : nullptr;
    if (bio == nullptr) {
        throw NetworkError("cannot start TLS: " + takeOpenSslError());
    }
    SSL_set_bio(state->ssl.get(), bio, bio);
}

void TlsSession::connect(const std::string& host, std::string serverName, Deadline deadline) {
    const auto state = state_.lock();
    host_ = host;
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(state->ssl.get()), host.c_str()) != 1) {
        SSL_set_hostflags(state->ssl.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
        if (host.empty() || SSL_set1_host(state->ssl.get(), host.c_str()) != 1) {
            throw TlsError(fmt::format("no certificate can be checked against the host name '{}'", host));
        }
        serverName = serverName.empty() ? host : serverName;
    }
    if (!serverName.empty()) {
        SSL_set_tlsext_host_name(state->ssl.get(), serverName.c_str());
    }
    for (;;) {
        ERR_clear_error();
        errno = 0;
        const int result = SSL_connect(state->ssl.get());
        if (result == 1) {
            return;
        }
        pollfd wanted{state->socket.descriptor(), awaitedEvent(*state, result), 0};
        pollUntil({&wanted, 1}, deadline);
        if (Deadline::clock::now() >= deadline) {
            throw NetworkError(fmt::format("the TLS handshake with {} ran out of time", host));
        }
    }
}

std::size_t TlsSession::read(std::span<char> into) {
    const auto state = state_.lock();
    state->throwIfFailed();
    // Records are received into the same buffer, a record's length ahead of where their text goes. The text cannot
    // catch up: it is no longer than its records, of which OpenSSL may hold a part of one from the last time.
    const bool readsAhead = into.size() >= 2 * recordSize && SSL_is_init_finished(state->ssl.get()) == 1;
    if (readsAhead) {
        state->socket.readAheadInto(into.subspan(recordSize));
    }
    std::size_t total = 0;
    try {
        // Only whole records are taken, because the rest of one would wait where poll() cannot see it.
        do {
            ERR_clear_error();
            errno = 0;
            std::size_t count = 0;
            if (SSL_read_ex(state->ssl.get(), into.data() + total, into.size() - total, &count) != 1) {
                awaitedEvent(*state, 0);
                break;
            }
            total += count;
        } while (readsAhead ? total < into.size() : into.size() - total >= recordSize);
    } catch (const NetworkError&) {
        if (total == 0) {
            throw;
        }
        // Makes the socket readable, so that the caller comes back for the failure.
        ::shutdown(state->socket.descriptor(), SHUT_RD);
    }
    state->socket.stopReadingAhead();
    return total;
}

std::size_t TlsSession::write(std::string_view bytes) {
    const auto state = state_.lock();
    state->throwIfFailed();
    if (state->encrypted == 0) {
        // With more, malloc() would map the buffer afresh each time.
        constexpr std::size_t mostAtOnce = 7 * recordSize;
        encrypt(*state, bytes.substr(0, mostAtOnce));
    }
    if (!state->socket.flush(/*moreFollows=*/bytes.size() > state->encrypted)) {
        const int systemError = errno;
        // With TLS 1.3 a server refuses a certificate after the client's handshake, in an alert yet unread.
        char ignored = 0;
        ERR_clear_error();
        SSL_peek(state->ssl.get(), &ignored, 1);
        fail(*state, ERR_peek_error() != 0 ? SSL_ERROR_SSL : SSL_ERROR_SYSCALL, systemError);
    }
    // As many bytes as are unsent do not count as taken, so that the caller comes back until all have gone.
    const std::size_t taken =
        std::min(bytes.size(), state->encrypted - std::min(state->encrypted, state->socket.unsent()));
    state->encrypted -= taken;
    return taken;
}

void TlsSession::encrypt(State& state, std::string_view bytes) const {
    state.socket.gather(bytes.size() + (bytes.size() / recordSize + 1) * SSL3_RT_SEND_MAX_ENCRYPTED_OVERHEAD);
    for (std::size_t count = 0; state.encrypted < bytes.size(); state.encrypted += count) {
        ERR_clear_error();
        errno = 0;
        const std::string_view rest = bytes.substr(state.encrypted);
        if (SSL_write_ex(state.ssl.get(), rest.data(), rest.size(), &count) != 1) {
            awaitedEvent(state, 0);
            break;
        }
    }
    state.socket.stopGathering();
}

TlsFacts TlsSession::facts() const {
    const auto state = state_.lock();
    const SSL_CIPHER* cipher = SSL_get_current_cipher(state->ssl.get());
    TlsFacts facts{.version = SSL_version(state->ssl.get()),
                   .suite = cipher != nullptr ? SSL_CIPHER_standard_name(cipher) : ""};
    if (const X509* certificate = SSL_get0_peer_certificate(state->ssl.get())) {
        facts.readNames(certificate);
    }
    return facts;
}

short TlsSession::awaitedEvent(State& state, int result) const {
    const int systemError = errno;
    const int kind = SSL_get_error(state.ssl.get(), result);
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) {
        return kind == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    }
    fail(state, kind, systemError);
}

void TlsSession::fail(State& state, int kind, int systemError) const {
    try {
        throwFailure(state.ssl.get(), kind, systemError);
    } catch (const NetworkError&) {
        ERR_clear_error();
        state.failure = std::current_exception();
        throw;
    }
}

void TlsSession::throwFailure(const SSL* ssl, int kind, int systemError) const {
    if (const long verdict = SSL_get_verify_result(ssl); verdict != X509_V_OK) {
        throw TlsError(explainCertificate(verdict));
    }
    if (kind == SSL_ERROR_SSL) {
        const int reason = ERR_GET_REASON(ERR_peek_error());
        const std::string text = "TLS failed: " + explainProtocolFailure(reason);
        // A record that was damaged on its way is a fault of the link, which a new connection may cure.
        if (reason == SSL_R_DECRYPTION_FAILED_OR_BAD_RECORD_MAC || reason == SSL_R_SSLV3_ALERT_BAD_RECORD_MAC) {
            throw NetworkError(text);
        }
        throw TlsError(text);
    }
    const std::string text = kind == SSL_ERROR_SYSCALL && systemError != 0 ? textOf(systemError) : closedByPeer;
    throw NetworkError(SSL_is_init_finished(ssl) == 1 ? text : text + " during the TLS handshake");
}

std::string TlsSession::explainCertificate(long verdict) const {
    const std::string certificate = host_.empty() ? "the client's certificate" : "the certificate of " + host_;
    switch (verdict) {
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return certificate + " has expired";
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return certificate + " is not valid yet";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return "the certificate was issued for another host name than " + host_;
    default:
        return fmt::format("{} is not trusted: {}", certificate, X509_verify_cert_error_string(verdict));
    }
}

} // namespace orchard::net
