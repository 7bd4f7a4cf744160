#pragma once

#include "net/tls.hpp"
#include "record_socket.hpp"

#include <api/guarded.hpp>

#include <openssl/ssl.h>

namespace orchard::net {

/// The oldest reason in this thread's error queue, which it empties.
std::string takeOpenSslError();

/// TLS on one socket, which it does not own. Reads and writes as Stream does.
class TlsSession {
public:
    static constexpr std::size_t recordSize = SSL3_RT_MAX_PLAIN_LENGTH;

    TlsSession(const TlsContext& context, int socket);

    void connect(const std::string& host, std::string serverName, Deadline deadline);
    void accept() { SSL_set_accept_state(state_.lock()->ssl.get()); }
    std::size_t read(std::span<char> into);
    std::size_t write(std::string_view bytes);
    TlsFacts facts() const;

private:
    /// OpenSSL lets only one thread at a time use a session, so the reader and the writer take turns.
    struct State {
        RecordSocket socket;
        std::unique_ptr<SSL, decltype(&SSL_free)> ssl{nullptr, &SSL_free};
        /// How many of the bytes that the next write() begins with are already in records.
        std::size_t encrypted = 0;
        /// Kept and thrown again, because OpenSSL must not be called after a failure.
        std::exception_ptr failure = nullptr;

        void throwIfFailed() const { failure ? std::rethrow_exception(failure) : void(); }
    };

    void encrypt(State& state, std::string_view bytes) const;
    /// For a call that returned `result`: the poll() event that it waits for. Throws if it failed.
    short awaitedEvent(State& state, int result) const;
    [[noreturn]] void fail(State& state, int kind, int systemError) const;
    [[noreturn]] void throwFailure(const SSL* ssl, int kind, int systemError) const;
    std::string explainCertificate(long verdict) const;

    std::string host_;
    api::Guarded<State> state_;
};

} // namespace orchard::net
