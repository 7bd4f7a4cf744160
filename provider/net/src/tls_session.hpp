#pragma once

#include "net/tls.hpp"

#include <openssl/ssl.h>

#include <mutex>

namespace orchard::net {

/// The oldest reason in this thread's error queue, which it empties.
std::string takeOpenSslError();

/// TLS on one socket, which it does not own. Reads and writes as Stream does.
class TlsSession {
public:
    static constexpr std::size_t recordSize = SSL3_RT_MAX_PLAIN_LENGTH;

    TlsSession(const TlsContext& context, int socket);

    void connect(const std::string& host, Deadline deadline);
    void accept();
    std::size_t read(std::span<char> into);
    std::size_t write(std::string_view bytes);
    TlsFacts facts() const;

private:
    /// For a call that returned `result`: the poll() event that it waits for. Throws if it failed.
    short awaitedEvent(int result);
    [[noreturn]] void throwFailure(int kind, int systemError);
    std::string explainCertificate(long verdict) const;

    int socket_;
    std::string host_;
    mutable std::mutex mutex_;
    std::unique_ptr<SSL, decltype(&SSL_free)> ssl_;
    /// OpenSSL must not be called after a failure, and what was read before it is handed over first.
    std::exception_ptr failure_;
};

} // namespace orchard::net
